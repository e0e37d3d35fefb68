"""The statements of every month that was closed."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.events import Resize
from textual.widgets import Button

from humanbase.cfo.screens.session import DeskPage, DeskSession
from humanbase.cfo.screens.statement_text import KINDS, statement_text
from humanbase.tui.app import WIDE_COLUMNS
from humanbase.tui.widgets import Choice, Push, Reader, Text


class StatementsPage(DeskPage):
    DEFAULT_CSS = "StatementsPage #statement { text-wrap: nowrap; text-overflow: clip; }"
    BINDINGS = [Binding("left", "turn(-1)"), Binding("right", "turn(1)")]
    heading = "Statements"

    def __init__(self, session: DeskSession) -> None:
        super().__init__(session)
        self._closed_months = list(self.desk.statements.values())
        self._place = len(self._closed_months) - 1

    def body(self) -> ComposeResult:
        yield Choice(KINDS, self.memory.statement)
        yield Reader(Text("There are none until you close the books.", id="statement"), classes="panel prose")

    def buttons(self) -> ComposeResult:
        if len(self._closed_months) > 1:
            yield Push("← Earlier", "earlier")
            yield Push("Later →", "later")
        yield from super().buttons()

    def on_mount(self) -> None:
        self.query_one(f"#{self.memory.statement}").focus()

    @on(Choice.Chosen)
    def choose(self, event: Choice.Chosen) -> None:
        self.memory.statement = event.value
        self.show()

    @on(Button.Pressed, "#earlier, #later")
    def press_turn(self, event: Button.Pressed) -> None:
        self.action_turn(1 if event.button.id == "later" else -1)

    def action_turn(self, by: int) -> None:
        if 0 <= self._place + by < len(self._closed_months):
            self._place += by
            self.show()

    @on(Resize)
    def show(self) -> None:
        if not self._closed_months:
            return
        shown = self._closed_months[self._place]
        before = self._closed_months[self._place - 1] if self._place else None
        text = statement_text(self.memory.statement, shown, before, roomy=self.size.width >= WIDE_COLUMNS)
        self.query_one("#statement", Text).update(text)
        title = f"Month {shown.month}" if shown.month else "Opening position"
        self.query_one(Reader).border_title = f"{title} · {shown.borrowers:,} borrowers"
