"""How a CFO run stands in the record: its exchanges and its result."""

from humanbase.benchmark.run_data import ReplayError, check_result
from humanbase.cfo.conditions import stored_conditions
from humanbase.cfo.result import CfoResult
from sessions import Event, Run, Study
from sessions.record.recorder import COMMAND, END
from sim_core import Desk
from sim_core.engine.truth import Truth
from sim_core.messages.commands import Command
from sim_core.messages.replies import Outcome, Reply

Exchange = tuple[Command, Reply]


def as_stored(exchange: Exchange) -> tuple[str, str]:
    command, reply = exchange
    return command.model_dump_json(exclude_none=True), reply.model_dump_json()


def summary(truth: Truth) -> CfoResult:
    """The run's result. A run that stopped before its end scores nothing, like a bankruptcy."""
    outcome = truth.outcome or Outcome(
        survived=False, months_survived=truth.months_played, score=0, net_score=0, ownership=truth.ownership
    )
    return CfoResult(
        **outcome.model_dump(exclude={"owners_value"}),
        owners_value=truth.owners_value,
        tool_calls=truth.tool_calls,
        raised=truth.raised,
        equity_raised=truth.equity_raised,
        debt_raised=truth.debt_raised,
        rounds=truth.rounds,
        horizon=truth.horizon,
        months_played=truth.months_played,
        closings=truth.command_counts["book_closing"],
        funding_requests=truth.command_counts["fund_raising_request"],
        passes=truth.command_counts["pass"],
        surge_ends=[surge.last_month for surge in truth.surges],
    )


def check_books(truth: Truth, run: Run, events: list[Event]) -> None:
    """`truth` is what the run's commands have led to."""
    if run.status in ("finished", "gave_up", "timed_out"):
        expected = summary(truth).stored()
        if CfoResult.of(run).owners_value is None:
            del expected["owners_value"]
        check_result(run.result, expected, "its commands give")
        if truth.model_dump(mode="json") != events[-1].reply:
            raise ReplayError("its stored books are not what its commands give")


def stored_truth(study: Study, run: Run) -> Truth | None:
    """None for a run that is open, or that was ended from outside."""
    end = study.runs.last_event(run.id, END)
    return Truth.model_validate(end.reply) if end and end.reply else None


def stored_desk(study: Study, run: Run) -> Desk:
    """What the player had learned by their last command."""
    episode = stored_conditions(study, run.conditions).rules.episode(int(run.item))
    steps = ((event.data, Reply.model_validate(event.reply)) for event in study.runs.events(run.id, COMMAND))
    return Desk(episode.terms, episode.observation, steps)
