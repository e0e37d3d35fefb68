"""The page that says what a study can detect, and what it will cost."""

from collections.abc import Callable

from textual import on
from textual.app import ComposeResult
from textual.widgets import Button

from humanbase.console.context import in_background
from humanbase.console.widgets import sections
from humanbase.errors import explain
from humanbase.tui.page import Page
from humanbase.tui.widgets import Push, Reader, Text


class PlanPage(Page[bool]):
    """With the label of an `onward` button, it answers True when that is pressed."""

    heading = "What the study can detect, and what it will cost"
    hint = "Enter or the wheel scrolls · Esc goes back"
    onward = ("#next", "#back")

    def __init__(self, work_out: Callable[[], dict[str, str]], button: str = "", place: str = "") -> None:
        super().__init__()
        self._work_out, self._button, self._place = work_out, button, place

    def aside(self) -> str:
        return self._place

    def body(self) -> ComposeResult:
        yield Reader(Text("Simulating the study…", id="plan"))

    def buttons(self) -> ComposeResult:
        yield Push("Back", "back")
        if self._button:
            yield Push(self._button, "next", variant="primary", disabled=True)

    def on_mount(self) -> None:
        self.run_worker(self._load())

    async def _load(self) -> None:
        try:
            texts = await in_background(self._work_out)
            self.query("#next").set(disabled=False)
        except Exception as error:
            texts = {"This study cannot run": explain(error)}
        self.query_one("#plan", Text).update(sections(texts, spaced=True))

    @on(Button.Pressed, "#next")
    def _go_on(self) -> None:
        self.close(True)
