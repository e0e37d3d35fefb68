"""What a person types in, or chooses from."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from rich.text import Text
from textual import events
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList, Select, TextArea

from humanbase.formats import printable


class Box(TextArea):
    """It grows with its text. Unlike an `Input`, it keeps every line of a paste."""

    DEFAULT_CSS = """
    Box.-textual-compact { height: auto; max-height: 8; }
    Box .text-area--placeholder { color: $quiet; }
    """

    def __init__(self, text: str = "", placeholder: str = "", id: str | None = None) -> None:  # noqa: A002
        super().__init__(
            text, placeholder=Content(placeholder), id=id, compact=True, highlight_cursor_line=False
        )
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        """A letter with Alt is a shortcut. No other printable key is, even while the box is read-only."""
        return bool(character and character.isprintable()) and not key.startswith("alt+")

    def put(self, text: str) -> None:
        """In place of what it holds. Ctrl+Z brings that back."""
        self.history.checkpoint()
        self.replace(text, (0, 0), self.document.end)
        self.move_cursor(self.document.end)

    def add_word(self, word: str) -> None:
        before = self.get_text_range((0, 0), self.cursor_location)[-1:]
        self.insert(f" {word}" if before.strip() else word, maintain_selection_offset=False)


class Dropdown(Select[int]):
    DEFAULT_CSS = """
    Dropdown > SelectCurrent { background: $panel; }
    Dropdown:focus > SelectCurrent { background: $primary 30%; }
    Dropdown > SelectCurrent Static#label { color: $quiet; }
    Dropdown > SelectCurrent.-has-value Static#label { color: $foreground; }
    Dropdown > SelectOverlay { background: $panel; }
    """

    def __init__(self, labels: Sequence[str], chosen: int | None, prompt: str) -> None:
        """With no `prompt`, one of the labels is always chosen."""
        super().__init__(
            [(Text(printable(label)), at) for at, label in enumerate(labels)],
            prompt=prompt,
            allow_blank=bool(prompt),
            value=Select.NULL if chosen is None else chosen,
            compact=True,
        )

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        """Typing the start of a choice must not set off the screen's shortcuts."""
        return bool(character and character.isalnum()) and not key.startswith("alt+")

    def on_key(self, event: events.Key) -> None:
        if self.check_consume_key(event.key, event.character):
            event.stop()
            self.action_show_overlay()
            self.query_one(OptionList).post_message(events.Key(event.key, event.character).stop())


async def caught_up(widget: Widget | None) -> None:
    """A key that moves the focus is handled before all others, so it waits for the typing before it."""
    done = asyncio.Event()
    if widget and widget.call_later(done.set):
        # A widget that is removed meanwhile never answers.
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), 1)
