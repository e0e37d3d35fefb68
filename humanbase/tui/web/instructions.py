"""What an annotator reads before any clock starts, and can look up again during a task."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Button

from humanbase.tui.dialogs import MessageDialog
from humanbase.tui.formats import clock
from humanbase.tui.web.toggles import Choice
from humanbase.tui.widgets import Push, Text
from web_tasks.browser.windows import Layout
from web_tasks.tasks import Edition

_ANSWERING = {
    Edition.ORIGINAL: "If it asks a question, type a short answer here. Then press Submit.",
    Edition.VERIFIED: "Say here what kind of task it was and, if it asks for facts, give the bare values: "
    '6, not "6 reviews". Then press Submit.',
}
_LAYOUTS: dict[Layout, str] = {
    "beside": "Beside this terminal (move the terminal to the left edge)",
    "companion": "Large, under a strip with the task (switch back to answer)",
}
_KEYS = (
    "Click, or move with Tab and press Enter. Esc pauses. "
    "To copy from the task, drag over it with Shift held (Fn or Option on a Mac)."
)


def rules(edition: Edition) -> list[str]:
    return [
        "Do the task in the browser window that opens. Use only its sites. New tabs are fine; "
        "a new window (Ctrl+N) does not count.",
        "Leave the browser on the page where you finished.",
        _ANSWERING[edition],
        "Some tasks are impossible. The right answer then is to tick It cannot be done.",
    ]


class Steps(VerticalScroll, can_focus=False):
    DEFAULT_CSS = """
    Steps { height: auto; }
    Steps > Horizontal { height: auto; }
    Steps .heading { width: 3; }
    Steps .step { width: 1fr; }
    """

    def __init__(self, steps: list[str]) -> None:
        rows = (
            Horizontal(Text(f"{number}", classes="heading"), Text(step, classes="step"))
            for number, step in enumerate(steps, start=1)
        )
        super().__init__(*rows)


class HelpDialog(MessageDialog):
    def __init__(self, edition: Edition) -> None:
        super().__init__("How to do a task", f"\n{_KEYS}", button="Back to the task")
        self._edition = edition

    def body(self) -> ComposeResult:
        yield Steps(rules(self._edition))
        yield from super().body()


class InstructionsScreen(Screen[Layout | None]):
    """Answers with the place that the player chose for the browser, or None for "not now"."""

    DEFAULT_CSS = """
    InstructionsScreen {
        #page { height: 1fr; padding: 0 2; max-width: 100; }
        #page > Text, Steps { margin-top: 1; }
        .buttons { margin: 0; padding: 0 2; max-width: 100; }
        &.-tall .buttons { margin: 1 0; }
    }
    """
    AUTO_FOCUS = "#start"
    BINDINGS = [Binding("escape", "leave", "Not now")]

    def __init__(self, edition: Edition, left: int, total: int, limit: float | None, layout: Layout) -> None:
        super().__init__()
        self._edition, self._left, self._total, self._limit = edition, left, total, limit
        self._where = Choice(_LAYOUTS, layout, name="layout")

    def compose(self) -> ComposeResult:
        done = self._total - self._left
        count = "One task" if self._total == 1 else f"{self._total} tasks"
        lead = f"Welcome back: {done} of {self._total} tasks are done." if done else f"{count} on a website."
        timing = "No clock runs until a task is on screen."
        if self._limit:
            timing += f" Each has a limit of {clock(self._limit)}."
        yield Text("Web tasks", classes="title-bar")
        with VerticalScroll(id="page", can_focus=False):
            yield Text(Content.assemble((lead, "bold"), f" {timing}"))
            yield Steps(rules(self._edition))
            yield Text(_KEYS, classes="quiet")
            yield Text("Where should the browser open?", classes="heading")
            yield self._where
        with Horizontal(classes="buttons"):
            yield Push("Carry on" if done else "Start", "start", variant="primary")
            yield Push("Not now", "leave")

    @on(Button.Pressed, "#start")
    def _start(self) -> None:
        if self.is_active:
            self.dismiss(self._where.value)

    @on(Button.Pressed, "#leave")
    def action_leave(self) -> None:
        if self.is_active:
            self.dismiss(None)
