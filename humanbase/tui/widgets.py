"""Small widgets that every screen uses. None reads its text as markup."""

from collections.abc import Mapping
from dataclasses import dataclass

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Button, Static
from textual.widgets.button import ButtonVariant

from humanbase.tui.focus import OptionSet


class Text(Static):
    """A label that shows a string exactly as it was typed. Pass `Content` for styles."""

    def __init__(self, text: str | Content = "", *, id: str | None = None, classes: str = "") -> None:  # noqa: A002
        super().__init__(text, id=id, classes=classes, markup=False)


class Push(Button):
    """A one-line button. `key` is its shortcut, underlined in the label; the screen binds it.

    A double click presses it once, unless it `repeats`, as a keypad's digit does.
    """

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
        repeats: bool = False,
    ) -> None:
        super().__init__(with_key(label, key), variant, id=id, compact=True, disabled=disabled)
        # The stock button ignores presses while it flashes, which loses a brisk player's.
        self.active_effect_duration = 0
        self.repeats = repeats

    def action_press(self) -> None:
        if not (isinstance(self.parent, OptionSet) and self.parent.takes_enter(self)):
            super().action_press()


class Choice(OptionSet):
    """One of a few options. A dot and colour show the choice; the focus has only a bar and an underline."""

    DEFAULT_CSS = """
    Choice { layout: horizontal; width: 1fr; height: 1; overflow: hidden hidden; }
    Choice > Push { margin-right: 1; }
    Choice > Push.-style-default.-textual-compact { padding: 0; }
    Choice > Push.-style-default.-textual-compact:focus {
        background: $panel; color: $foreground; text-style: underline; outline-left: outer $accent;
    }
    Choice > Push.-style-default.-textual-compact.-primary:focus {
        color: $primary; text-style: bold underline;
    }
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

    @property
    def chosen(self) -> Widget | None:
        return next((button for button in self.children if button.id == self.value), None)

    @on(Button.Pressed)
    def _pressed(self, event: Button.Pressed) -> None:
        event.stop()
        self.choose(str(event.button.id))

    def choose(self, value: str) -> None:
        self.value = value
        self.mark_used()
        for button in self.query(Push):
            button.label = Content(self._label(str(button.id)))
            button.variant = "primary" if button.id == value else "default"
        self.post_message(self.Chosen(value))


class Tabs(Choice):
    """Switches what a page shows. An arrow shows its tab at once, and Enter shows the next."""

    def stepped_to(self, option: Widget) -> None:
        self.choose(str(option.id))

    def go_on(self) -> None:
        if self.chosen is not self.children[-1] or not continue_page(self):
            self.action_step(1)


class Reader(VerticalScroll):
    """A panel of long text that says when there is more. Enter turns the page, and then continues."""

    DEFAULT_CLASSES = "panel"
    BINDINGS = [Binding("enter", "turn_page", show=False), Binding("space", "turn_page(False)", show=False)]
    _came_back = False

    def on_mount(self) -> None:
        for name in ("scroll_y", "virtual_size", "show_vertical_scrollbar"):
            self.watch(self, name, self._look_again)

    def on_focus(self, event: events.Focus) -> None:
        # Someone who returns to a text that they have finished wants to read it again.
        if not event.from_app_focus:
            self._came_back = self.scroll_y >= self.max_scroll_y > 0

    def _look_again(self) -> None:
        self.call_after_refresh(self._say_if_more)

    def _say_if_more(self) -> None:
        more = self.scroll_y < self.max_scroll_y
        words = ("▼ more: Enter or scroll" if self.has_focus else "▼ more") if more else ""
        # Setting it draws the whole panel again.
        if words != (self.border_subtitle or ""):
            self.border_subtitle = words

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self._say_if_more()

    def action_turn_page(self, may_continue: bool = True) -> None:
        came_back, self._came_back = self._came_back, False
        if self.scroll_y < self.max_scroll_y:
            self.scroll_to(y=self.scroll_y + max(1, self.size.height - 1), animate=False)
        elif came_back or not (may_continue and continue_page(self)):
            self.scroll_to(y=0, animate=False)


def continue_page(widget: Widget) -> bool:
    """Do what Enter does on the widget's screen when nothing else takes it. False if that is nothing."""
    if go_on := getattr(widget.screen, "action_continue", None):
        go_on()
    return go_on is not None


def with_key(label: str, key: str) -> Content:
    """The label with its shortcut underlined, preferably where it starts a word."""
    place = f" {label.lower()}".find(f" {key}")
    place = place if place >= 0 else label.lower().find(key)
    text = Content(label)
    return text.stylize("underline", place, place + len(key)) if key and place >= 0 else text
