"""Ticks and choices that show their state without colour, and need no arrow keys."""

from collections.abc import Mapping
from typing import Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.content import Content
from textual.message import Message
from textual.widgets import Checkbox

T = TypeVar("T")


class Tick(Checkbox):
    MARKS = ("[ ]", "[x]")
    DEFAULT_CSS = """
    Tick { background: transparent; max-width: 100%; }
    Tick.-on { text-style: bold; }
    """

    def __init__(self, label: str, value: bool = False, *, name: str) -> None:
        super().__init__(Content(label), value, id=name, compact=True)

    @property
    def _button(self) -> Content:
        return Content(self.MARKS[self.value])


class _Option(Tick):
    MARKS = ("( )", "(•)")

    def toggle(self) -> "_Option":
        self.value = True
        return self


class Choice(VerticalGroup, Generic[T]):
    """One of several options, with none chosen at first. Each option is a stop for Tab."""

    BINDINGS = [("up", "app.focus_previous"), ("down", "app.focus_next")]

    class Changed(Message):
        pass

    def __init__(self, labels: Mapping[T, str], value: T | None, *, name: str) -> None:
        super().__init__(id=name)
        self.value = value
        self._options = {
            _Option(label, option == value, name=f"{name}-{option}".lower()): option
            for option, label in labels.items()
        }

    def compose(self) -> ComposeResult:
        yield from self._options

    @on(Checkbox.Changed)
    def _choose(self, event: Checkbox.Changed) -> None:
        event.stop()
        if event.value:
            for widget, option in self._options.items():
                if widget is event.checkbox:
                    self.value = option
                else:
                    widget.value = False
            self.post_message(self.Changed())
