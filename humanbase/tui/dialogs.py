"""Dialogs: a message, a yes-or-no question, and a line of text. Esc always backs out."""

from collections.abc import Callable
from typing import TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input

from humanbase.tui.widgets import Push, Reader, Text

Answer = TypeVar("Answer")


class Overflow(Reader):
    """Takes the focus only when its text does not fit."""

    DEFAULT_CLASSES = ""

    def allow_focus(self) -> bool:
        return self.max_scroll_y > 0


class Dialog(ModalScreen[Answer]):
    """A titled box. Subclasses give `body` and `buttons`; Esc and a `#cancel` button answer None."""

    DEFAULT_CSS = """
    Dialog { align: center middle; }
    Dialog > #dialog {
        width: 70; max-width: 100%; height: auto; max-height: 100%; padding: 1 2;
        background: $surface; border: round $primary; border-title-style: bold;
    }
    Dialog #message { height: auto; max-height: 70vh; }
    """
    BINDINGS = [
        Binding("escape", "cancel", "Back"),
        Binding("left", "app.focus_previous", show=False),
        Binding("right", "app.focus_next", show=False),
    ]

    def __init__(self, title: str, message: str | Content = "") -> None:
        super().__init__()
        self.heading = title
        self.message = message

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as box:
            box.border_title = Content(self.heading)
            yield from self.body()
            with Horizontal(classes="buttons"):
                yield from self.buttons()

    def body(self) -> ComposeResult:
        with Overflow(id="message"):
            yield Text(self.message)

    def buttons(self) -> ComposeResult:
        yield Push("Close", "cancel")

    def action_continue(self) -> None:
        """At the end of a long message, Enter moves to the button that changes nothing."""
        self.query("#cancel").focus()

    def answer(self, value: Answer | None) -> None:
        """Dismiss once, however many presses are already on their way."""
        if self.is_active:
            self.dismiss(value)

    @on(Button.Pressed, "#cancel")
    def action_cancel(self) -> None:
        self.answer(None)


class MessageDialog(Dialog[None]):
    def __init__(self, title: str, message: str | Content, button: str = "OK") -> None:
        super().__init__(title, message)
        self._button = button

    def buttons(self) -> ComposeResult:
        yield Push(self._button, "cancel", variant="primary")


class ConfirmDialog(Dialog[bool]):
    """The focus starts on "no", so that a held Enter confirms nothing."""

    AUTO_FOCUS = "#cancel"

    def __init__(self, title: str, message: str | Content, yes: str = "Yes", no: str = "Cancel") -> None:
        super().__init__(title, message)
        self._yes, self._no = yes, no

    def buttons(self) -> ComposeResult:
        yield Push(self._no, "cancel")
        yield Push(self._yes, "confirm", variant="primary")

    def answer(self, value: bool | None) -> None:
        super().answer(bool(value))

    @on(Button.Pressed, "#confirm")
    def confirm(self) -> None:
        self.answer(True)


class PromptDialog(Dialog[str | None]):
    """Asks for a line of text. `check` returns what is wrong with it, or None."""

    AUTO_FOCUS = "Input"

    def __init__(
        self,
        title: str,
        message: str | Content,
        ok: str = "OK",
        check: Callable[[str], str | None] | None = None,
        max_length: int = 500,
        cancel: str = "Cancel",
    ) -> None:
        super().__init__(title, message)
        self._ok, self._check, self._max_length, self._cancel = ok, check, max_length, cancel

    def body(self) -> ComposeResult:
        yield from super().body()
        yield Input(max_length=self._max_length)
        yield Text(id="problem", classes="problem")

    def buttons(self) -> ComposeResult:
        yield Push(self._ok, "confirm", variant="primary")
        yield Push(self._cancel, "cancel")

    @on(Input.Submitted)
    @on(Button.Pressed, "#confirm")
    def confirm(self) -> None:
        text = self.query_one(Input).value.strip()
        if self._check and (problem := self._check(text)):
            self.query_one("#problem", Text).update(problem)
        else:
            self.answer(text)
