"""A benchmark that needs no screen and no model loop of its own."""

from abc import abstractmethod
from collections.abc import Mapping

from humanbase.benchmark.interface import Benchmark
from humanbase.benchmark.run_data import ReplayError, Result, check_result
from humanbase.errors import is_explained, log_notice
from humanbase.turns.environment import AskRole, Environment
from humanbase.turns.record import NOT_RESUMED, check_steps
from humanbase.turns.roles import RecordedRoles
from sessions import Conditions, Event, Player, Run, Study
from sessions.people.rulings import fault_report
from sessions.protocol.protocol import ListedModel


class TurnBenchmark(Benchmark):
    """Its environment gives it a person's screen, a model's loop, `stdio`, MCP, replay and `verify`."""

    report: str | None = "humanbase.reports.turns:TurnReport"
    screens: str | None = "humanbase.tui.turns.flow:TurnScreens"
    replay: str | None = "humanbase.reports.turn_replay:TurnReplay"
    review: str | None = "humanbase.turns.review:TurnReview"
    resources: str | None = "humanbase.turns.resources:TurnResources"
    model_loop: str | None = "humanbase.turns.loop:TurnLoop"
    outside_player = "humanbase.turns.outside:OutsidePlayer"

    @abstractmethod
    def environment(self, study: Study, item: str, conditions: Conditions, ask: AskRole) -> Environment:
        """A new one, not yet started. `ask` calls the model of another role, and puts its reply on record."""

    def role_models(self, study: Study, conditions: Conditions) -> Mapping[str, ListedModel]:
        """By role, the model that plays it in a run with these conditions."""
        return {}

    def step_limit(self, study: Study, conditions: Conditions) -> int | None:
        """After this many steps, any player's run has timed out. None only if every item ends by itself."""
        return 200

    def held_up_by(self, study: Study, player: Player) -> str | None:
        runs = study.runs.find(player_id=player.id, benchmark=self.name)
        if runs and runs[-1].status == "technical_fault" and fault_report(study, runs[-1]) is None:
            return Result.of(runs[-1]).reason
        return None

    def verify(self, study: Study, run: Run, events: list[Event]) -> bool:
        if run.status == "technical_fault" and NOT_RESUMED in (Result.of(run).reason or ""):
            # The record says so itself, and the item is played again.
            return False
        roles = RecordedRoles(events)
        environment = self.environment(study, run.item, study.runs.conditions(run.conditions), roles.ask)
        try:
            check_steps(environment, roles, run, events)
            self._check_ending(environment, run, events)
        except Exception as error:
            if is_explained(error):
                raise
            # One run that crashes its environment must not hide what is wrong with the others.
            raise ReplayError(
                f"its task met an unexpected {type(error).__name__}. {log_notice(error)}"
            ) from None
        finally:
            environment.close()
        return True

    def _check_ending(self, environment: Environment, run: Run, events: list[Event]) -> None:
        if run.status == "finished" and (result := environment.result()):
            check_result(run.result, result.stored(), "its commands give")
