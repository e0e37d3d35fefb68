"""A page to read, with a row of buttons under it."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalGroup
from textual.screen import Screen
from textual.widgets import Button

from humanbase.participants.pages import DECLINE, NEXT, STOP
from humanbase.participants.visit import Visit
from humanbase.tui.presses import in_a_hurry
from humanbase.tui.prose import Prose
from humanbase.tui.widgets import Push, Reader, Text


class StepPage(Screen[str]):
    """Draws the visit's page, and answers with the id of the button that was pressed. Esc presses `STOP`.

    Enter turns the text's pages and then continues. It never gives consent unless Tab has chosen that button.
    """

    DEFAULT_CSS = """
    StepPage { align-horizontal: center; }
    StepPage > .title-bar { dock: top; text-wrap: nowrap; text-overflow: ellipsis; }
    StepPage > #keys { dock: bottom; height: 1; padding: 0 1; }
    StepPage > #keys.-urgent { color: $accent; text-style: bold reverse; }
    StepPage > #sheet { width: 88; max-width: 100%; height: auto; max-height: 100%; padding: 1 1 0 1; }
    StepPage #body { height: auto; max-height: 100h; }
    StepPage #content { padding: 1 1 0 1; }
    StepPage .buttons { dock: bottom; padding-right: 1; }
    StepPage .paragraph, StepPage Prose { padding-bottom: 1; }
    """
    AUTO_FOCUS = "#body"
    BINDINGS = [Binding("escape", "stop", "Stop for now"), Binding("enter", "continue", "Continue")]

    def __init__(self, visit: Visit) -> None:
        super().__init__(name=visit.page.name)
        self.visit, self.page = visit, visit.page

    def compose(self) -> ComposeResult:
        yield Text(self.visit.pages.caption, classes="title-bar")
        with Vertical(id="sheet"):
            with Reader(id="body") as body, VerticalGroup(id="content"):
                body.border_title = self.page.heading
                yield from self.content()
            with Horizontal(classes="buttons"):
                for name, label in self.page.buttons.items():
                    yield Push(label, name, variant="primary" if name == NEXT else "default")
        yield Text(f"{self.hint()} · Esc: {self.page.buttons[STOP]}", id="keys", classes="quiet")

    @property
    def _enter_continues(self) -> bool:
        return NEXT in self.page.buttons and DECLINE not in self.page.buttons and not self.page.final

    def hint(self) -> str:
        if self._enter_continues:
            return "Press Enter to continue, or click a button"
        return "Click a button, or Tab to it and press Enter"

    def content(self) -> ComposeResult:
        yield from (Text(text, classes="paragraph") for text in self.page.paragraphs)
        if self.page.markdown:
            yield Prose(self.page.markdown)
        if self.page.code:
            yield Text(f"    {self.page.code}", classes="heading paragraph")
        if link := self.page.link:
            yield Text(f"{link.label}: {link.address}", classes="paragraph")
        if self.page.contact:
            yield Text(self.page.contact, classes="paragraph")

    @on(Button.Pressed)
    def _pressed(self, event: Button.Pressed) -> None:
        self.choose(event.button.id or STOP)

    def action_continue(self) -> None:
        if DECLINE in self.page.buttons:
            self.query_one("#keys").add_class("-urgent")
        elif self._enter_continues and not in_a_hurry(self):
            self.choose(NEXT)
        else:
            self.set_focus(self.query(Push).first())

    def action_stop(self) -> None:
        self.choose(STOP)

    def choose(self, button: str) -> None:
        if self.is_active and self.send(button):
            self.dismiss(button)

    def send(self, button: str) -> bool:
        """Whether the visit has moved on from this page."""
        self.visit.answer(self.page.id, button)
        return True
