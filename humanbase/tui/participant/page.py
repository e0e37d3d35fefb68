"""A page to read, with a row of buttons under it."""

from collections.abc import Mapping

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalGroup
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Button

from humanbase.tui.widgets import Push, Reader, Text

STOP = "stop"
NEXT = "next"
CONTINUE_OR_STOP = {NEXT: "Continue", STOP: "Stop for now"}


class _PageButton(Push):
    def on_click(self, event: events.Click) -> None:
        # The second half of a double click lands on the next page's button.
        if event.chain > 1:
            event.prevent_default()


class StepPage(Screen[str]):
    """Answers with the id of the button that was pressed, and with `STOP` for Esc.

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

    def __init__(
        self,
        name: str,
        caption: str,
        heading: str,
        *content: str | Widget,
        buttons: Mapping[str, str] = CONTINUE_OR_STOP,
    ) -> None:
        super().__init__(name=name)
        self._caption, self._heading, self._content, self._buttons = caption, heading, content, buttons
        self._answered = False

    def compose(self) -> ComposeResult:
        yield Text(self._caption, classes="title-bar")
        with Vertical(id="sheet"):
            with Reader(id="body") as body, VerticalGroup(id="content"):
                body.border_title = self._heading
                for part in self._content:
                    if part:
                        yield Text(part, classes="paragraph") if isinstance(part, str) else part
            with Horizontal(classes="buttons"):
                for name, label in self._buttons.items():
                    yield _PageButton(label, name, variant="primary" if name == NEXT else "default")
        keys = f"Click a button, or Tab to it and press Enter · Esc: {self._buttons[STOP]}"
        yield Text(keys, id="keys", classes="quiet")

    @on(Button.Pressed)
    def _pressed(self, event: Button.Pressed) -> None:
        self.choose(event.button.id or STOP)

    def action_stop(self) -> None:
        self.choose(STOP)

    def choose(self, button: str) -> None:
        if not self._answered and self.is_active:
            self._answered = True
            self.dismiss(button)
