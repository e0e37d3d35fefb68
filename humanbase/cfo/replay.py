"""A CFO run month by month: what the player did, wrote and thought, and what was true."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from humanbase.cfo.record import stored_desk, stored_truth
from humanbase.cfo.repeat import REPEAT
from humanbase.cfo.result import CfoResult
from humanbase.cfo.scenarios import scenario_of_run
from humanbase.formats import counted, dollars, duration
from humanbase.models.events import MODEL_CALL, MODEL_FAULT, ModelFault, thoughts
from humanbase.reports.replay import Film, Frame, Replay, replay_of, who
from humanbase.turns.record import REFUSED, Refusal
from sessions import Event, Player, Run, Study
from sessions.record.recorder import COMMAND
from sim_core import Reply
from sim_core.engine.truth import Truth
from sim_core.messages import commands, replies
from sim_core.messages.statements import Statements
from sim_core.units import date_label, money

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
    player: Player
    setting: str
    months: list[Month]
    known_cash: dict[int, float]
    truth: Truth | None
    answers: Sequence[replies.FundingAnswer] = ()

    @property
    def ending(self) -> str:
        return replay_of(self.run).ending(self.run)

    @property
    def who(self) -> str:
        return who(self.player)

    @property
    def cash(self) -> dict[int, float]:
        """By month's end: the truth where the record has it, else what the player knew."""
        return dict(enumerate(self.truth.cash)) if self.truth else self.known_cash

    def headed_months(self) -> Iterator[tuple[str, Month]]:
        cash, label = self.cash, "true cash" if self.truth else "known cash"
        for number, month in enumerate(self.months, start=1):
            balance = f": {label} {money(cash[number])}" if number in cash else ""
            yield f"Month {number} ({date_label(number)}){balance}", month

    def next_event(self, after: int) -> int | None:
        """The next month with a note, a refusal, a funding request or answer, or the end."""
        later = enumerate(self.months[after:], start=after + 1)
        return next((number for number, month in later if month.eventful or number == len(self.months)), None)

    def in_surge(self, month: int) -> bool:
        return bool(self.truth and self.truth.in_surge(month))


class CfoReplay(Replay):
    def item(self, study: Study, run: Run) -> str:
        return f"{scenario_of_run(study, run).name} seed {run.item}"

    def ending(self, run: Run, grade: str | None = None) -> str:
        if run.status != "finished":
            return super().ending(run)
        if (result := CfoResult.of(run)).survived:
            return f"survived, {dollars(result.score)}"
        return f"bankrupt in month {result.months_survived + 1}"

    def lines(self, study: Study, run: Run) -> Iterator[str]:
        story = read_story(study, run)
        yield story.setting
        for heading, month in story.headed_months():
            yield heading
            for entry in month.entries:
                mark = "  | " if entry.kind == "reasoning" else "  "
                yield from (mark + line for line in entry.text.splitlines())

    def film(self, study: Study, run: Run) -> Film:
        story = read_story(study, run)
        frames, seconds = [], 0.0
        for number, (heading, month) in enumerate(story.headed_months(), start=1):
            surge = ", in a surge" if story.in_surge(number) else ""
            seconds += month.seconds
            lines: list[tuple[str, str]] = [(entry.kind, entry.text) for entry in month.entries]
            frames.append(Frame(heading + surge, seconds, lines))
        facts = {"Conditions": story.setting, "Active time": duration(run.times.active, clock=True)}
        curve = list(story.truth.cash) if story.truth else []
        return Film(
            frames, facts, curve, f"True cash by month. Its highest is {money(max(curve, default=0))}."
        )


def read_story(study: Study, run: Run) -> Story:
    months, began = [Month()], 0.0
    for event in study.runs.events(run.id):
        months[-1].seconds = event.times.on_task - began
        if event.kind != COMMAND:
            months[-1].entries += _other_entries(event)
            continue
        command, reply = commands.parse_command(event.data), Reply.model_validate(event.reply)
        months[-1].entries.append(_entry(command, reply))
        if isinstance(command, commands.Action):
            months[-1].entries += [Entry("answer", answer.text) for answer in reply.observation.news]
            if call := reply.observation.covenant_call:
                months[-1].entries.append(Entry("answer", call.text))
            months.append(Month())
            began = event.times.on_task
    if len(months) > 1 and not months[-1].entries:
        months.pop()
    player, setting = study.players.get(run.player_id), study.runs.conditions(run.conditions).label
    desk = stored_desk(study, run)
    return Story(run, player, setting, months, desk.known("cash"), stored_truth(study, run), desk.news)


def _other_entries(event: Event) -> Iterator[Entry]:
    if event.kind == REFUSED:
        yield Entry("refused", f"Refused: {Refusal.read(event.data).error}")
    elif event.kind == REPEAT:
        yield Entry("tool", "Repeat played this month")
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
