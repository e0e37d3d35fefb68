"""A few minutes of guided practice at a library's desk. It needs no model, and its record is thrown away."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from textual.content import Content

from humanbase.benchmark.interface import Benchmark, Training
from humanbase.benchmark.run_data import Result
from humanbase.tui.turns.session import TurnSession
from humanbase.turns.benchmark import TurnBenchmark
from humanbase.turns.environment import AskRole, Environment, RefusedError, Reply, Said
from humanbase.turns.run import TurnRun
from sessions import Conditions, Pool, Study
from sessions.copies.scratch import folder_in
from sessions.record.values import Json

BRIEFING = """\
# A few minutes of practice

You work at a library's help desk, and a reader writes to you. You answer with messages, and you use \
tools to look things up and to change them. A line at the top of the screen tells you what to try next. \
Nothing here counts.

Real instructions are longer than these. You read them first, with the clock stopped.

# The library's rules

- Find the reader by their email address before you do anything else.
- A book can be renewed for 2 weeks at most.
- A book that someone else has reserved cannot be renewed.
- When you have finished, tell the reader what you did.
"""
EMAIL, READER, WEEKS = "mara.lind@example.com", "R-20417", 2
LOANS = [
    {"book_id": "B-5531", "title": "Birds of the Coast", "reserved": False},
    {"book_id": "B-7208", "title": "Bread at Home", "reserved": False},
]


def _command(description: str, **fields: Json) -> Json:
    return {"description": description, "type": "object", "properties": fields, "required": list(fields)}


def _text(description: str) -> Json:
    return {"type": "string", "description": description}


class Library(Environment):
    briefing = BRIEFING
    text_command = "say"
    commands = {
        "say": _command("Write to the reader.", text=_text("")),
        "find_reader": _command("See a reader's books.", email=_text("Their email address.")),
        "renew_books": _command(
            "Let a reader keep books for longer.",
            reader_id=_text(""),
            book_ids={"type": "array", "items": {"type": "string"}, "description": "One book in each row."},
            weeks={"type": "integer"},
        ),
    }

    def __init__(self) -> None:
        self._is_renewed = self._is_over = False

    def start(self) -> Reply:
        return _reader_says("Hello! Can I keep my two books for as long as possible?")

    def step(self, command: Json) -> Reply:
        match command["command"]:
            case "say":
                self._is_over = self._is_renewed
                return _reader_says("Thank you. Goodbye!" if self._is_over else f"My email is {EMAIL}.")
            case "find_reader":
                if command["email"].lower() != EMAIL:
                    raise RefusedError("No reader has this address. Copy it from the reader's message.")
                return Reply(result={"reader_id": READER, "name": "Mara Lind", "loans": LOANS})
        if command["reader_id"] != READER:
            raise RefusedError("No reader has this id. Copy it from the result of Find reader.")
        if set(command["book_ids"]) != {loan["book_id"] for loan in LOANS}:
            raise RefusedError("Give the ids of both books, one in each row.")
        if command["weeks"] != WEEKS:
            raise RefusedError("The reader wants as many weeks as the instructions allow.")
        self._is_renewed = True
        return Reply(result=f"Both books are renewed for {WEEKS} weeks.")

    def result(self) -> Result | None:
        return Result() if self._is_over else None


def _reader_says(text: str) -> Reply:
    return Reply(messages=[Said(speaker="Reader", text=text)])


class _Practice(TurnBenchmark):
    title = short_title = run_name = "practice"

    def pool(self, study: Study) -> Pool:
        return Pool(self.name, "practice", ["library"], 1, 1)

    def conditions(self, study: Study) -> Conditions:
        return Conditions.of(self.name, "practice", {})

    def training(self) -> Training:
        return Training("Practice", BRIEFING)

    def environment(self, study: Study, item: str, conditions: Conditions, ask: AskRole) -> Environment:
        return Library()


@contextmanager
def practice_run(benchmark: Benchmark) -> Iterator[TurnRun]:
    """In a study of its own, so that no table can hold it. The time is paid with the rest of the visit."""
    practice = _Practice(benchmark.name)
    with folder_in(Path(tempfile.gettempdir())) as folder, Study.create(folder / "study") as study:
        player = study.players.ensure("external", "practice")
        run = TurnRun(study, study.start_run(player, "library", practice.conditions(study), "practice").id)
        run.benchmark = practice
        yield run


class Lesson(NamedTuple):
    point: str
    task: str
    done: Callable[[TurnSession], bool]


def _sent(name: str) -> Callable[[TurnSession], bool]:
    return lambda session: any(command["command"] == name for command, _ in session.run.history.exchanges)


LESSONS = (
    Lesson(
        "Ask the reader for their email address, in the box at the bottom left.",
        "Write a message. Then click Send, or press Tab and then Enter.",
        _sent("say"),
    ),
    Lesson(
        "Tools are on the right. Click Find reader, or press Tab twice and Enter.",
        "Click the underlined address (or press ↓ and Enter), then Use tool.",
        _sent("find_reader"),
    ),
    Lesson(
        "For how long can a book be renewed? The instructions say.",
        "Click Instructions (or press Esc, then I), and search for: weeks",
        lambda session: "week" in session.search.lower() or _sent("renew_books")(session),
    ),
    Lesson(
        "Esc leaves the instructions. Now open the tool Renew books.",
        "Copy in the reader's id and both book ids, type the weeks, then Use tool.",
        _sent("renew_books"),
    ),
    Lesson(
        "That is all. Help and Pause are at the top right.",
        "Tell the reader what you did, to end the practice.",
        lambda session: False,
    ),
)


def lesson(session: TurnSession) -> Content:
    number, now = next((at, each) for at, each in enumerate(LESSONS, start=1) if not each.done(session))
    return Content.assemble(
        (f"{number}/{len(LESSONS)} ", "$quiet"), now.point, (f"\n→ {now.task}", "bold $accent")
    )
