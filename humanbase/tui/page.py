"""The frame of a full screen: a title bar, a body and a row of buttons."""

from typing import TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Button

from humanbase.tui.widgets import Push, Reader, Text

Result = TypeVar("Result")


class Page(Screen[Result]):
    """Esc and a `#back` button close it with None. The app loads page.tcss, which saves parsing all twice.

    Enter, where no button or field takes it, moves to the first of the `onward` buttons that the page has.
    """

    BINDINGS = [
        Binding("escape", "back", "Back"),
        Binding("enter", "continue", "Continue"),
        Binding("pageup", "read_on(-1)", show=False),
        Binding("pagedown", "read_on(1)", show=False),
    ]
    onward: tuple[str, ...] = ("#start", "#back", ".buttons > Button")
    heading = ""
    hint = "Enter continues · Tab moves · Esc goes back"

    def compose(self) -> ComposeResult:
        with Horizontal(classes="title-bar"):
            yield Text(self.heading, id="heading")
            yield Text(self.aside(), id="aside")
        with Vertical(id="body"):
            yield from self.body()
        with Horizontal(classes="buttons"):
            yield Text(self.hint, id="hint")
            yield from self.buttons()

    def aside(self) -> str:
        return ""

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def buttons(self) -> ComposeResult:
        yield Push("Back", "back")

    def close(self, result: Result | None = None) -> None:
        if self.is_active:
            self.dismiss(result)

    def action_continue(self) -> None:
        buttons = (button for selector in self.onward for button in self.query(selector))
        self.set_focus(next((each for each in buttons if each.focusable and each.display), self.focused))

    def action_read_on(self, pages: int) -> None:
        """Turn the page's long text, wherever the focus is."""
        for reader in self.query(Reader):
            if reader.region and reader.max_scroll_y:
                reader.scroll_relative(y=pages * max(1, reader.size.height - 1), animate=False)
                return

    @on(Button.Pressed, "#back")
    def action_back(self) -> None:
        self.close()


class LastLook(Page[None]):
    """A page that cannot be opened again. Esc, the usual way back, does not close it."""

    BINDINGS = [Binding("escape", "stay", show=False)]

    def action_stay(self) -> None:
        self.app.clear_notifications()
        self.notify(f"You cannot come back to this page. {self.query_one('#back', Push).label} closes it.")
