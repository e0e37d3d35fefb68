"""The questions that end a task, and those that follow it."""

from typing import Literal

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Button

from humanbase.tui import breaks
from humanbase.tui.dialogs import Dialog, PromptDialog
from humanbase.tui.widgets import Push
from sessions.record.runs import Purpose
from web_tasks import Edition

Next = Literal["next", "retry", "report", "skip"]
# Beside a hosted browser, the screens have about 54 columns.
SLIM = [(0, "-slim"), (64, "-roomy")]
_STOP = "Stop for now"


def stop_label(purpose: Purpose) -> str:
    """A visitor to the tour does not come back."""
    return "Skip the task" if purpose == "demo" else _STOP


class GiveUpDialog(PromptDialog):
    """The focus starts on Cancel, so that a held Enter gives nothing up."""

    AUTO_FOCUS = "#cancel"

    def __init__(self, edition: Edition) -> None:
        advice = (
            ""
            if edition is Edition.MINIWOB
            else " If the task is impossible, go back and tick It cannot be done."
        )
        super().__init__(
            "Give up this task?",
            f"It will count as not solved.{advice}\n\nWhy are you giving up? (optional)",
            ok="Give up",
        )


class ProblemDialog(breaks.ProblemDialog):
    about = "This is for a broken site or browser, not for an impossible task."


class RatingDialog(Dialog[int | None]):
    """One key or one click. Nothing has the focus, so a held Enter rates nothing."""

    DEFAULT_CSS = "RatingDialog Button { min-width: 5 !important; }"
    AUTO_FOCUS = ""
    BINDINGS = [Binding(str(number), f"rate({number})", show=False) for number in range(1, 6)]

    def __init__(self, question: str, lowest: str, highest: str) -> None:
        super().__init__(question, f"Press a number, from 1 ({lowest}) to 5 ({highest}).")

    def buttons(self) -> ComposeResult:
        for number in range(1, 6):
            yield Push(str(number), f"rate-{number}")
        yield Push("Skip", "cancel")

    def action_rate(self, number: int) -> None:
        self.answer(number)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if (label := str(event.button.label)).isdigit():
            self.answer(int(label))


class NextDialog(Dialog[Next | None]):
    """Offers `choices`, the first with the focus. Esc and the button `stop` answer None."""

    DEFAULT_CSS = "NextDialog.-slim Button { padding: 0 !important; margin-left: 1 !important; }"
    HORIZONTAL_BREAKPOINTS = SLIM

    def __init__(
        self, title: str, message: str | Content, choices: dict[Next, str], stop: str = _STOP
    ) -> None:
        super().__init__(title, message)
        self._choices, self._stop = choices, stop

    def buttons(self) -> ComposeResult:
        for index, (choice, label) in enumerate(self._choices.items()):
            yield Push(label, choice, variant="default" if index else "primary")
        yield Push(self._stop, "cancel")

    def on_button_pressed(self, event: Button.Pressed) -> None:
        for choice in self._choices:
            if choice == event.button.id:
                self.answer(choice)
