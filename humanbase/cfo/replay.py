"""A CFO run month by month: what the player did, wrote and thought, and what was true."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from humanbase.cfo.record import REFUSED
from humanbase.formats import counted
from humanbase.models.events import MODEL_CALL, MODEL_FAULT, ModelFault, thoughts
from humanbase.reports.replay import ending, who
from sessions import Event, Run, Study
from sessions.recorder import COMMAND, END
from sim_core import Desk, Reply, commands, replies
from sim_core.statements import Statements
from sim_core.terms import Terms
from sim_core.truth import Truth
from sim_core.units import money

EntryKind = Literal["reasoning", "tool", "note", "refused", "action", "request", "answer"]


@dataclass(frozen=True)
class Entry:
    kind: EntryKind
    text: str


@dataclass
class Month:
    entries: list[Entry] = field(default_factory=list)
    seconds: float = 0.0

    @property
    def eventful(self) -> bool:
        return any(entry.kind in ("note", "refused", "request", "answer") for entry in self.entries)


@dataclass(frozen=True)
class Story:
    """`months` starts at month 1. The record has no truth for a run that is open, so that spoils nothing."""

    run: Run
    who: str
    setting: str
    months: list[Month]
    known_cash: dict[int, float]
    truth: Truth | None

    @property
    def ending(self) -> str:
        return ending(self.run)

    @property
    def cash(self) -> dict[int, float]:
        """By month's end: the truth where the record has it, else what the player knew."""
        return dict(enumerate(self.truth.cash)) if self.truth else self.known_cash

    def next_event(self, after: int) -> int | None:
        """The next month with a note, a refusal, a funding request or answer, or the end."""
        later = enumerate(self.months[after:], start=after + 1)
        return next((number for number, month in later if month.eventful or number == len(self.months)), None)

    def in_surge(self, month: int) -> bool:
        return bool(self.truth and any(s.first_month <= month <= s.last_month for s in self.truth.surges))


def read_story(study: Study, run: Run) -> Story:
    conditions = study.runs.conditions(run.conditions)
    terms = Terms.model_validate(conditions.data["terms"])
    months, truth, desk, began = [Month()], None, None, 0.0
    for event in study.runs.events(run.id):
        months[-1].seconds = event.times.on_task - began
        if event.kind == END and event.reply:
            truth = Truth.model_validate(event.reply)
        elif event.kind != COMMAND:
            months[-1].entries += _asides(event)
        else:
            command, reply = commands.parse_command(event.data), Reply.model_validate(event.reply)
            desk = desk or Desk(terms, reply.observation.model_copy(update={"month": 1, "outcome": None}))
            desk.learn(command, reply)
            months[-1].entries.append(_entry(command, reply))
            if isinstance(command, commands.Action):
                months[-1].entries += [Entry("answer", answer.text) for answer in reply.observation.news]
                months.append(Month())
                began = event.times.on_task
    if len(months) > 1 and not months[-1].entries:
        months.pop()
    history = desk.history("cash") if desk else [terms.opening.cash]
    known = {month: cash for month, cash in enumerate(history) if cash is not None}
    return Story(run, who(study.players.get(run.player_id)), conditions.label, months, known, truth)


def _asides(event: Event) -> Iterator[Entry]:
    if event.kind == REFUSED:
        yield Entry("refused", f"Refused: {event.data['error']}")
    elif event.kind == MODEL_FAULT:
        yield Entry("refused", f"The model could not be reached: {ModelFault.read(event.data).error}")
    elif event.kind == MODEL_CALL:
        yield from (Entry("reasoning", text) for text in thoughts(event))


def _entry(command: commands.Command, reply: Reply) -> Entry:
    match command, reply.result:
        case commands.FundRaisingRequest(type=kind, amount=amount), _:
            return Entry("request", f"Asked for {money(amount)} of {kind}")
        case commands.BookClosing(), Statements(income_statement=income):
            return Entry("action", f"Closed the books: net income {money(income.month['net_income'])}")
        case commands.SaveNote(text=text, tags=tags), _:
            return Entry("note", f"Note: {text}" + "".join(f" #{tag}" for tag in tags))
        case commands.Pass(), _:
            return Entry("action", "Passed")
    return Entry("tool", _looked_at(reply.result))


def _looked_at(result: replies.Result | replies.NoResult) -> str:
    match result:
        case replies.CashPosition():
            return f"Verified cash: {money(result.cash)}"
        case replies.Document():
            return f"Read: {result.title}"
        case replies.MarketSeries():
            latest = f", last {result.values[max(result.values)]:g}" if result.values else ""
            return f"Looked up: {result.label}{latest}"
        case replies.Projection():
            short = result.first_negative_month
            finding = "cash lasts" if short is None else f"cash runs out in month {short}"
            return f"Projected {counted(len(result.months), 'month')}: {finding}"
        case replies.RecalledNotes():
            return f"Searched the notes: {result.matches} found"
    return "Listed the documents"
