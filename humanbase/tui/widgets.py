"""Small widgets that every screen uses. None reads its text as markup."""

from textual.content import Content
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
        &:disabled { background: $surface; color: $quiet; text-style: italic; }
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


def with_key(label: str, key: str) -> Content:
    """The label with its shortcut underlined, preferably where it starts a word."""
    place = f" {label.lower()}".find(f" {key}")
    place = place if place >= 0 else label.lower().find(key)
    text = Content(label)
    return text.stylize("underline", place, place + len(key)) if key and place >= 0 else text
