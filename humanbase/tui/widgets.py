"""Small widgets that every screen uses. None reads its text as markup."""

from collections.abc import Mapping
from dataclasses import dataclass

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widgets import Button, Static
from textual.widgets.button import ButtonVariant


class Text(Static):
    """A label that shows a string exactly as it was typed. Pass `Content` for styles."""

    def __init__(self, text: str | Content = "", *, id: str | None = None, classes: str = "") -> None:  # noqa: A002
        super().__init__(text, id=id, classes=classes, markup=False)


class Push(Button):
    """A one-line button. `key` is its shortcut, underlined in the label; the screen binds it."""

    DEFAULT_CSS = """
    Push.-style-default.-textual-compact {
        height: 1; min-width: 8; padding: 0 1;
        background: $panel; color: $foreground; text-style: none;
        &.-primary { background: $panel; color: $primary; text-style: bold; }
        &.-error { background: $panel; color: $error; }
        &:hover { background: $primary 40%; }
        &:focus { background: $background; color: $primary; text-style: bold reverse; }
        &:disabled { background: $surface; color: $quiet; text-style: italic; text-opacity: 1; }
    }
    """

    def __init__(
        self,
        label: str,
        id: str,  # noqa: A002
        *,
        key: str = "",
        variant: ButtonVariant = "default",
        disabled: bool = False,
    ) -> None:
        super().__init__(with_key(label, key), variant, id=id, compact=True, disabled=disabled)
        # The stock button ignores presses while it flashes, which loses a brisk player's.
        self.active_effect_duration = 0


class Choice(Container):
    """One of a few options. Each is a button, so that Tab and Enter reach it without the arrow keys."""

    DEFAULT_CSS = """
    Choice { layout: horizontal; height: 1; }
    Choice > Push { margin-right: 1; }
    Choice > Push.-style-default.-textual-compact { padding: 0; }
    """

    @dataclass
    class Chosen(Message):
        value: str

    def __init__(self, options: Mapping[str, str], value: str | None = None, id: str | None = None) -> None:  # noqa: A002
        """`options` maps each value, which is also its button's id, to a label."""
        super().__init__(id=id)
        self.options, self.value = options, value

    def compose(self) -> ComposeResult:
        for value in self.options:
            yield Push(self._label(value), value, variant="primary" if value == self.value else "default")

    def _label(self, value: str) -> str:
        return f"{'●' if value == self.value else '○'} {self.options[value]}"

    @on(Button.Pressed)
    def choose(self, event: Button.Pressed) -> None:
        event.stop()
        self.value = str(event.button.id)
        for button in self.query(Push):
            button.label = Content(self._label(str(button.id)))
            button.variant = "primary" if button is event.button else "default"
        self.post_message(self.Chosen(self.value))


class Reader(VerticalScroll):
    """A panel of long text that says when there is more. Enter turns the page."""

    DEFAULT_CLASSES = "panel"
    BINDINGS = [Binding("enter,space", "turn_page", show=False)]

    def on_mount(self) -> None:
        for name in ("scroll_y", "virtual_size", "show_vertical_scrollbar"):
            self.watch(self, name, self._look_again)

    def _look_again(self) -> None:
        self.call_after_refresh(self._say_if_more)

    def _say_if_more(self) -> None:
        more = self.scroll_y < self.max_scroll_y
        self.border_subtitle = ("▼ more: Enter or scroll" if self.has_focus else "▼ more") if more else ""

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self._say_if_more()

    def action_turn_page(self) -> None:
        at_end = self.scroll_y >= self.max_scroll_y
        self.scroll_to(y=0 if at_end else self.scroll_y + max(1, self.size.height - 1), animate=False)


def with_key(label: str, key: str) -> Content:
    """The label with its shortcut underlined, preferably where it starts a word."""
    place = f" {label.lower()}".find(f" {key}")
    place = place if place >= 0 else label.lower().find(key)
    text = Content(label)
    return text.stylize("underline", place, place + len(key)) if key and place >= 0 else text
