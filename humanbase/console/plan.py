"""The page that says what a study can detect, and what it will cost."""

from collections.abc import Callable, Mapping

from textual import on
from textual.app import ComposeResult
from textual.widgets import Button

from humanbase.console.context import in_background
from humanbase.console.widgets import sections
from humanbase.errors import explain
from humanbase.tui.background import while_open
from humanbase.tui.page import Page
from humanbase.tui.widgets import Push, Reader, Text


class PlanPage(Page[str]):
    """Answers with the id of one of the `ways_on`, which have their labels by id."""

    heading = "What the study can detect, and what it will cost"
    hint = "Enter or the wheel scrolls"
    onward = ("#next", "#back")

    def __init__(
        self, work_out: Callable[[], dict[str, str]], ways_on: Mapping[str, str] = {}, place: str = ""
    ) -> None:
        super().__init__()
        self._work_out, self._ways_on, self._place = work_out, ways_on, place

    def aside(self) -> str:
        return self._place

    def body(self) -> ComposeResult:
        yield Reader(
            Text("Simulating the study… Tasks that must be installed first take minutes.", id="plan")
        )

    def buttons(self) -> ComposeResult:
        yield Push("Back", "back")
        for name, label in self._ways_on.items():
            yield Push(label, name, variant="primary" if name == "next" else "default", disabled=True)

    def on_mount(self) -> None:
        while_open(self, self._load)

    async def _load(self) -> None:
        try:
            texts = await in_background(self._work_out)
            self.query(Push).set(disabled=False)
        except Exception as error:
            texts = {"This study cannot run": explain(error)}
        self.query_one("#plan", Text).update(sections(texts, spaced=True))

    @on(Button.Pressed)
    def _go_on(self, event: Button.Pressed) -> None:
        if event.button.id in self._ways_on:
            self.close(event.button.id)
