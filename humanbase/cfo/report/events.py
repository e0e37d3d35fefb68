"""What is read from the events of CFO runs: how they failed, the table of months, and their ledgers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Self

from pydantic import Field

from humanbase.analysis.comparison import Section
from humanbase.benchmark.run_data import ReplayError, Stored
from humanbase.cfo.environment import CfoEnvironment
from humanbase.cfo.record import stored_truth
from humanbase.cfo.result import CfoResult
from humanbase.reports.benchmark_report import Column, ExportFormat, ExportTable, RunStep
from humanbase.reports.rows import PLAYER, RUN_ID
from humanbase.reports.tables import Cell, ResultTable, Row
from sessions import Run, Study
from sessions.files.text import write_whole
from sessions.record.recorder import COMMAND, END
from sessions.record.values import Json, unpack
from sim_core.engine.beancount_text import beancount_text
from sim_core.engine.truth import Truth
from sim_core.errors import SimulationError
from sim_core.messages.commands import ACTIONS, TOOLS
from sim_core.messages.replies import FundingStatus

# The longest that an answer to a request takes, and so the last months in which asking might have helped.
LAST_MONTHS = 6
MODES = {
    "Never closed the books": "no month was spent closing the books",
    "Never asked": "no request for money was ever made",
    "Asked too late": "a request was still pending at bankruptcy",
    "Analysed without acting": f"tools were used in the last {LAST_MONTHS} months, but no request was made",
}


class Request(Stored):
    asked_month: int
    status: FundingStatus


class Surge(Stored):
    first_month: int
    last_month: int


class History(Stored):
    """The part of a run's `Truth` that reports use. Checking its journal too would slow a large export."""

    cash: tuple[int | float, ...] = ()
    loans: tuple[int | float, ...] = ()
    debt: tuple[int | float, ...] = ()
    revenue: tuple[int | float, ...] = ()
    borrowers: tuple[int, ...] = ()
    requests: tuple[Request, ...] = ()
    surges: tuple[Surge, ...] = ()

    @classmethod
    def of(cls, study: Study, run: Run) -> Self:
        """Empty for a run that has not ended."""
        end = study.runs.last_event(run.id, END)
        return cls.read(end.reply if end else {}, f"The end of run {run.id}")


class Sent(Stored, extra="allow"):
    """A stored command. The engine's own models are too strict for this: an export must refuse no run."""

    command: str
    type: str | None = None
    amount: int | float | None = None
    text: str = ""


class Payment(Stored, extra="allow"):
    amount: int | float


class Seen(Stored):
    news: tuple[Payment, ...] = ()


class Bought(Stored, extra="allow"):
    source: str | None = None


class Shown(Stored):
    """A stored reply."""

    observation: Seen
    result: Bought = Field(default_factory=Bought)


def failure_table(study: Study, section: Section) -> ResultTable | None:
    rows = []
    for cohort in (cohort for cohort in section.cohorts if cohort.kind != "policy"):
        if bankrupt := [one.run for one in cohort.runs if one.run.status == "finished" and not one.passed]:
            modes = Counter(mode for run in bankrupt for mode in _modes(study, run, CfoResult.of(run)))
            counts = [f"{len(bankrupt):,} of {len(cohort.runs):,}", *(f"{modes[mode]:,}" for mode in MODES)]
            rows.append(Row([Cell(cohort.name, cohort.kind_label), *counts], cohort.kind == "human"))
    meanings = " ".join(f"{mode}: {meaning}." for mode, meaning in MODES.items())
    caption = f"A bankruptcy may show several of these, or none. {meanings}"
    return ResultTable("How they failed", ("Player", "Bankrupt", *MODES), rows, caption) if rows else None


def _modes(study: Study, run: Run, result: CfoResult) -> Iterable[str]:
    history, since = History.of(study, run), result.months_played - LAST_MONTHS
    requests = history.requests
    last_months = (row for row in _months(study, run, history) if row["month"] > since)
    asked_lately = any(request.asked_month > since for request in requests)
    shown = (
        result.closings == 0,
        result.funding_requests == 0,
        any(request.status == "lapsed" for request in requests),
        not asked_lately and any(row["tool_calls"] for row in last_months),
    )
    return (mode for mode, holds in zip(MODES, shown, strict=True) if holds)


@lru_cache(maxsize=64)
def _command(stored: str | bytes) -> Sent:
    return Sent.read(unpack(stored))


MARKET_SERIES = "market-series"
_TYPED = {"text", "tags", "query"}
_TRUE_FIGURES = ("cash", "loans", "debt", "revenue", "borrowers")
_MONTH_COLUMNS = (
    RUN_ID,
    PLAYER,
    Column("month", "integer", "A month of a CFO run in which an action was taken, from 1."),
    Column("action", "text", "pass, book_closing or fund_raising_request."),
    Column("tool_calls", "integer", "Tool calls paid for in the month."),
    Column("requested_type", "text", "equity or debt, if the action was a request."),
    Column("requested", "number", "The amount asked for, in dollars."),
    Column("received", "number", "Funding paid out at the month's end, before fees, in dollars."),
    Column("cash", "number", "True closing cash, in dollars. The true figures are empty in an open run."),
    Column("loans", "number", "True closing loans, in dollars."),
    Column("debt", "number", "True closing debt, in dollars."),
    Column("revenue", "number", "The month's true revenue, in dollars."),
    Column("borrowers", "integer", "True closing number of borrowers."),
    Column("active_seconds", "number", "Time at work on the month."),
    Column("notes", "text", "The notes saved in the month, with an empty line between them."),
)


def _months(study: Study, run: Run, history: History) -> Iterator[Json]:
    player = study.players.get(run.player_id).name
    figures = {name: getattr(history, name) for name in _TRUE_FIGURES if history.cash}
    month, began, tool_calls = 1, 0.0, 0
    notes: list[str] = []
    sql = "SELECT active_ms, data, reply FROM events WHERE run_id = ? AND kind = ? ORDER BY seq"
    for active_ms, stored, reply in study.database.rows(sql, (run.id, COMMAND)):
        command, active = _command(stored), active_ms / 1000
        tool_calls += command.command in TOOLS
        if command.command == "save_note":
            notes.append(command.text)
        if command.command in ACTIONS:
            # Most months bring no news, and reading every reply would take most of the export's time.
            is_quiet = isinstance(reply, str) and '"news":[]' in reply
            news = () if is_quiet else Shown.read(unpack(reply)).observation.news
            yield {
                "run_id": run.id,
                "player": player,
                "month": month,
                "action": command.command,
                "tool_calls": tool_calls,
                "requested_type": command.type,
                "requested": command.amount,
                "received": float(sum(answer.amount for answer in news)),
                **{name: values[month] for name, values in figures.items()},
                "active_seconds": round(active - began, 3),
                "notes": "\n\n".join(notes) or None,
            }
            month, began, tool_calls, notes = month + 1, active, 0, []


def commands_as_steps(study: Study, run: Run) -> Iterator[RunStep]:
    for event in study.runs.events(run.id, COMMAND):
        name, reply = Sent.read(event.data).command, Shown.read(event.reply)
        details = {key: value for key, value in event.data.items() if key not in ("command", *_TYPED)}
        text = {key: value for key, value in event.data.items() if key in _TYPED}
        shown = reply.observation if name in ACTIONS and reply.observation.news else reply.result
        step = RunStep(event.times.wall, name, details or None, shown.stored() or None, text=text or None)
        if name in ("save_note", "recall_notes"):
            step = step._replace(reply_holds="task-text")
        yield step._replace(reply_holds=MARKET_SERIES) if reply.result.source == "real" else step


def _write_ledgers(study: Study, runs: Iterable[Run], folder: Path, skipped: Counter[str]) -> Iterator[Path]:
    for run in runs:
        try:
            truth = _truth(study, run)
        except (SimulationError, ReplayError):
            skipped["left unfinished, whose books this release cannot replay"] += 1
            continue
        title = f"Run {run.id}: {study.players.get(run.player_id).name}, seed {run.item}"
        yield write_whole(folder / f"{run.id}.beancount", beancount_text(truth, title), durable=False)


def _truth(study: Study, run: Run) -> Truth:
    if stored := stored_truth(study, run):
        return stored
    # Only a run that has ended has its books on record.
    return CfoEnvironment.after(study, run).episode.truth()


def _month_rows(study: Study, run: Run) -> Iterator[Json]:
    return _months(study, run, History.of(study, run))


MONTHS = {"months": ExportTable(_MONTH_COLUMNS, _month_rows, ["notes"])}
LEDGERS = {"beancount": ExportFormat("CFO run", _write_ledgers)}
