"""How a CFO run stands in the record: its conditions, its exchanges and its result."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from humanbase.run_data import ReplayError, check_result
from sessions import Event, Run, Study
from sessions.recorder import COMMAND
from sessions.runs import Conditions
from sessions.values import Json
from sim_core import Episode
from sim_core.commands import Command, parse_command
from sim_core.replies import Reply
from sim_core.run_conditions import Conditions as Rules
from sim_core.truth import Truth

REFUSED = "refused"

Exchange = tuple[Command, Reply]


@dataclass(frozen=True)
class Setting:
    """Conditions as the record keeps them and as the engine plays them, prepared once for many seeds."""

    stored: Conditions
    rules: Rules

    @classmethod
    def of(cls, conditions: "Setting | Json") -> "Setting":
        if isinstance(conditions, Setting):
            return conditions
        rules = Rules.read(conditions)
        label = f"{rules.scenario.name} scenario, {rules.market.source} market"
        return cls(Conditions.of("cfo", label, conditions), rules)


def as_stored(exchange: Exchange) -> tuple[str, str]:
    command, reply = exchange
    return command.model_dump_json(exclude_none=True), reply.model_dump_json()


def replay(episode: Episode, commands: Iterable[Event]) -> list[Exchange]:
    """Send stored commands to a fresh episode, comparing each reply with the stored one."""
    exchanges = []
    for step, event in enumerate(commands, start=1):
        if event.step != step:
            raise ReplayError(f"command {step} is missing")
        reply = episode.send(event.data)
        if not reply.ok or reply.model_dump(mode="json") != event.reply:
            raise ReplayError(f"the stored reply to command {step} is not what the rules give")
        exchanges.append((parse_command(event.data), reply))
    return exchanges


def summary(truth: Truth) -> Json:
    """The run's result. One that stopped before its outcome, like a bankruptcy, scores nothing."""
    unfinished = {
        "survived": False,
        "months_survived": truth.months_played,
        "score": 0.0,
        "net_score": 0.0,
        "ownership": truth.ownership,
    }
    return {
        **(truth.outcome.model_dump(mode="json") if truth.outcome else unfinished),
        "tool_calls": truth.tool_calls,
        "raised": truth.raised,
        "equity_raised": truth.equity_raised,
        "debt_raised": truth.debt_raised,
        "rounds": truth.rounds,
        "horizon": truth.horizon,
        "months_played": truth.months_played,
        "closings": truth.command_counts.get("book_closing", 0),
        "funding_requests": truth.command_counts.get("fund_raising_request", 0),
        "passes": truth.command_counts.get("pass", 0),
        "surge_ends": [surge.last_month for surge in truth.surges],
    }


@lru_cache(maxsize=32)
def stored_setting(study: Study, conditions: str) -> Setting:
    return Setting.of(study.runs.conditions(conditions).data)


def check_against_rules(study: Study, run: Run, events: list[Event]) -> None:
    episode = stored_setting(study, run.conditions).rules.episode(int(run.item))
    replay(episode, (event for event in events if event.kind == COMMAND))
    if (episode.outcome is not None) != (run.status == "finished"):
        raise ReplayError(f"its status is stored as {run.status}, which its commands do not lead to")
    if run.status in ("finished", "gave_up", "timed_out"):
        truth = episode.truth()
        check_result(run.result, summary(truth), "its commands give")
        if truth.model_dump(mode="json") != events[-1].reply:
            raise ReplayError("its stored books are not what its commands give")
