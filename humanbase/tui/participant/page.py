"""A page to read, with a row of buttons under it."""

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalGroup
from textual.screen import Screen
from textual.widgets import Button

from humanbase.participants.pages import NEXT, STOP
from humanbase.participants.visit import Visit
from humanbase.tui.prose import Prose
from humanbase.tui.widgets import Push, Reader, Text


class _PageButton(Push):
    def on_click(self, event: events.Click) -> None:
        # The second half of a double click lands on the next page's button.
        if event.chain > 1:
            event.prevent_default()


class StepPage(Screen[str]):
    """Draws the visit's page, and answers with the id of the button that was pressed. Esc presses `STOP`.

    The focus starts on the text, so that a held Enter agrees to nothing and skips nothing.
    """

    DEFAULT_CSS = """
    StepPage { align-horizontal: center; }
    StepPage > .title-bar { dock: top; text-wrap: nowrap; text-overflow: ellipsis; }
    StepPage > #keys { dock: bottom; height: 1; padding: 0 1; }
    StepPage > #sheet { width: 88; max-width: 100%; height: auto; max-height: 100%; padding: 1 1 0 1; }
    StepPage #body { height: auto; max-height: 100h; }
    StepPage #content { padding: 1 1 0 1; }
    StepPage .buttons { dock: bottom; padding-right: 1; }
    StepPage .paragraph, StepPage Prose { padding-bottom: 1; }
    """
    AUTO_FOCUS = "#body"
    BINDINGS = [Binding("escape", "stop", "Stop for now")]

    def __init__(self, visit: Visit) -> None:
        super().__init__(name=visit.page.name)
        self.visit, self.page = visit, visit.page
        self._answered = False

    def compose(self) -> ComposeResult:
        yield Text(self.visit.pages.caption, classes="title-bar")
        with Vertical(id="sheet"):
            with Reader(id="body") as body, VerticalGroup(id="content"):
                body.border_title = self.page.heading
                yield from self.content()
            with Horizontal(classes="buttons"):
                for name, label in self.page.buttons.items():
                    yield _PageButton(label, name, variant="primary" if name == NEXT else "default")
        keys = f"Click a button, or Tab to it and press Enter · Esc: {self.page.buttons[STOP]}"
        yield Text(keys, id="keys", classes="quiet")

    def content(self) -> ComposeResult:
        yield from (Text(text, classes="paragraph") for text in self.page.paragraphs)
        if self.page.markdown:
            yield Prose(self.page.markdown)
        if self.page.code:
            yield Text(f"    {self.page.code}", classes="heading paragraph")
        if self.page.contact:
            yield Text(self.page.contact, classes="paragraph")

    @on(Button.Pressed)
    def _pressed(self, event: Button.Pressed) -> None:
        self.choose(event.button.id or STOP)

    def action_stop(self) -> None:
        self.choose(STOP)

    def choose(self, button: str) -> None:
        if not self._answered and self.is_active:
            self._answered = self.send(button)
            if self._answered:
                self.dismiss(button)

    def send(self, button: str) -> bool:
        """Whether the visit has moved on from this page."""
        self.visit.answer(self.page.id, button)
        return True
