"""The CFO simulation behind the benchmark interface."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from humanbase.benchmark.interface import Effort, Metric, Practice, Training, Variant
from humanbase.benchmark.run_data import Provenance
from humanbase.cfo.assigned import TRAINING, month_reached
from humanbase.cfo.conditions import CfoConditions, prepared, stored_conditions
from humanbase.cfo.environment import CfoEnvironment
from humanbase.cfo.policies import outcome_ceilings, play_references
from humanbase.cfo.record import check_books
from humanbase.cfo.result import CfoResult
from humanbase.cfo.scenarios import (
    cfo_conditions,
    check_scenario,
    keeps_rules_back,
    own_scenario_files,
    secret_of_run,
)
from humanbase.cfo.settings import CfoSettings
from humanbase.formats import counted
from humanbase.turns.benchmark import TurnBenchmark
from humanbase.turns.environment import AskRole, Environment
from sessions import Event, Player, Run, Study, StudyError
from sessions.people.assignment import Part, Pool
from sessions.record.recorder import COMMAND
from sessions.record.runs import Conditions
from sessions.record.values import Json
from sim_core import SimulationError


class CfoBenchmark(TurnBenchmark):
    title = "CFO simulation"
    short_title = "CFO"
    known_as = "EnterpriseArena"
    item_name = "seed"
    items_are_seeds = True
    baseline_script = "equity-greedy"
    run_name = "run"
    practice = (
        Practice("practice", "Try being a CFO", "A short run, with a guide."),
        Practice("shuffled", "Play a full CFO run", "Its surprises differ each time."),
    )
    variants = (
        Variant("Standard", "132 months, scored as in the paper.", {"scenario": "standard"}),
        Variant("Blind", "The same, but its length and score stay hidden.", {"scenario": "blind"}),
        Variant("Stewardship", "Scored on owners' value, so hoarding loses.", {"scenario": "stewardship"}),
    )
    settings = CfoSettings
    result = CfoResult
    outcomes = (
        Metric("survival", "survival", "survived {} of runs"),
        Metric("score", "score", "scored {} on average", "score"),
        Metric("net_score", "net score", "netted {} on average", "score"),
        Metric("owners_value", "owners' value", "left the owners {} on average", "score"),
        Metric(
            "months_survived",
            "months survived",
            "lasted {} on average",
            "amount",
            "months",
            keeps_partial=True,
        ),
    )
    record_names = {"market": "market changes"}  # noqa: RUF012
    unlisted_exports = r"months\.(csv|jsonl)|[0-9a-f]{12}\.beancount"
    screens = "humanbase.cfo.screens.flow:CfoScreens"
    report = "humanbase.cfo.report.sections:CfoReport"
    replay = "humanbase.cfo.replay:CfoReplay"
    review = None
    model_loop = "humanbase.cfo.agent.batch:CfoLoop"
    outside_player = "humanbase.cfo.agent.outside:OutsideCfo"

    def pool(self, study: Study) -> Pool:
        check_scenario(study)
        table = CfoSettings.of(study)
        seeds = list(map(str, table.seeds))
        return Pool(self.name, table.scenario, seeds, table.runs_per_person, table.people_per_seed)

    def conditions(self, study: Study) -> Conditions:
        return CfoConditions.of(cfo_conditions(study, None)).stored

    def training(self) -> Training:
        return TRAINING

    def environment(self, study: Study, item: str, conditions: Conditions, ask: AskRole) -> CfoEnvironment:
        return CfoEnvironment(prepared(conditions), int(item))

    def step_limit(self, study: Study, conditions: Conditions) -> None:
        return None

    def practice_in(self, study: Study) -> Sequence[Practice]:
        # A mistake in the scenario is reported when a run starts.
        with suppress(SimulationError, StudyError):
            if keeps_rules_back(study):
                return [offer for offer in self.practice if offer.id == "practice"]
        return self.practice

    def table_for(self, people: int) -> Json:
        return {"seeds": f"1-{people}"}

    def effort(self, study: Study) -> Effort:
        months = CfoConditions.of(cfo_conditions(study, None)).rules.scenario.months
        basis = "a guess of 10 to 45 s, or 1 to 5 model calls, for each month"
        return Effort((months * 10 / 60, months * 45 / 60), (months, 5 * months), (3_000, 11_000), basis)

    def ceilings(self, conditions: Conditions) -> Mapping[str, float]:
        return outcome_ceilings(conditions)

    def secret(self, study: Study, run: Run) -> Hashable:
        return secret_of_run(study, run)

    def gives_away(self, study: Study, run: Run, *, completed: bool) -> bool:
        # A study that scores the tutorial's own scenario has chosen to; that is reported as exposure.
        if Provenance.of(run).tutorial:
            return False
        return completed or study.runs.last_event(run.id, COMMAND) is not None

    def announcement(self, part: Part, left: Sequence[str], *, begun: bool) -> str:
        number = f" {len(part.items) - len(left) + 1} of {len(part.items)}" if len(part.items) > 1 else ""
        return f"Next is your run{number} as CFO."

    def debrief(self, study: Study) -> Literal["at_end", "after_each", "never"]:
        return CfoSettings.of(study).debrief

    def files(self, study: Study) -> list[Path]:
        return own_scenario_files(study)

    def describe_draw(self, table: Json) -> str:
        then = CfoSettings.model_validate(table)
        return (
            f"Each person was assigned {then.runs_per_person} of {counted(len(then.seeds), 'seed')} of the "
            f"{then.scenario} scenario, aiming at {then.people_per_seed} per seed."
        )

    def describe_progress(self, study: Study, player: Player, part: Part, number: int) -> str:
        stage = f"CFO run {number} of {len(part.items)}" if len(part.items) > 1 else "CFO run"
        return f"{stage}, month {month}" if (month := month_reached(study, player)) else stage

    def fastest_plausible(self, study: Study, run: Run) -> float:
        result = CfoResult.of(run)
        return self.table(study).fast_below_seconds * (result.months_played - result.repeated_months)

    def add_reference_runs(self, study: Study, run: Run) -> None:
        play_references(study, int(run.item), stored_conditions(study, run.conditions), run.purpose)

    def _check_ending(self, environment: Environment, run: Run, events: list[Event]) -> None:
        assert isinstance(environment, CfoEnvironment)
        check_books(environment.episode.truth(), run, events)
