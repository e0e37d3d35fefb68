"""What the player sees between tasks, while no clock runs."""

import asyncio

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Center, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Button

from humanbase.tui.widgets import Push, Text
from humanbase.web.attempt import AttemptOutcome

_BAR_WIDTH = 20
_GRADES = {
    "pass": ("✓ Solved.", "bold $success"),
    "fail": ("✗ Not solved.", "bold $error"),
    "needs_review": ("A person has to judge this answer.", "bold"),
}
_ENDINGS = {
    "submitted": "Your answer is saved.",
    "gave_up": "You gave up this task.",
    "timed_out": "The time for this task ran out.",
    "problem": "Your report is saved for the coordinator.",
}


def progress_line(number: int, done: int, total: int) -> Content:
    filled = _BAR_WIDTH * done // total
    return Content.assemble(
        f"Task {number} of {total}  ", ("━" * filled, "$primary"), ("·" * (_BAR_WIDTH - filled), "$quiet")
    )


def describe_outcome(outcome: AttemptOutcome, show_grade: bool) -> Content:
    if show_grade and outcome.ending == "submitted" and outcome.grade in _GRADES:
        return Content.assemble(_GRADES[outcome.grade], " ", _ENDINGS["submitted"])
    return Content(_ENDINGS.get(outcome.ending, outcome.reason))


class Backdrop(Screen[None]):
    """Lies under the task screens, and says what the player is waiting for."""

    DEFAULT_CSS = """
    Backdrop > Vertical { align-vertical: middle; padding: 0 2; }
    Backdrop #status { text-align: center; }
    Backdrop Center { margin-top: 1; }
    """
    AUTO_FOCUS = ""
    BINDINGS = [Binding("escape", "stop", "Stop for now")]

    def __init__(self) -> None:
        super().__init__()
        self.stop_wanted = asyncio.Event()

    def compose(self) -> ComposeResult:
        yield Text("Web tasks", id="position", classes="title-bar")
        with Vertical():
            yield Text(id="status")
            with Center():
                yield Push("Stop for now", "stop")

    def show_position(self, position: Content) -> None:
        self.query_one("#position", Text).update(position)

    def say(self, status: str) -> None:
        # The app may close while a task is being opened, and the widgets have then gone.
        for line in self.query("#status").results(Text):
            line.update(status)
        self.query("#stop").set(display=bool(status))

    @on(Button.Pressed, "#stop")
    def action_stop(self) -> None:
        self.stop_wanted.set()
