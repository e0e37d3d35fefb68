"""The menu, the help, and the page that ends an item."""

from importlib.resources import files

from textual.app import ComposeResult
from textual.binding import Binding

from humanbase.tui.breaks import REASONS, Menu
from humanbase.tui.page import LastLook, Page
from humanbase.tui.presses import in_a_hurry
from humanbase.tui.prose import Prose
from humanbase.tui.turns.session import TurnSession
from humanbase.tui.turns.sheet import Sheet
from humanbase.tui.widgets import Push, Reader, Text

# By button id: the label and the key.
PLACES = {"instructions": ("Instructions", "i"), "help": ("Help", "h"), "pause": ("Pause", "u")}


class TurnMenu(Menu):
    BINDINGS = [
        Binding(f"{key},{key.upper()}", f"go('{name}')")
        for name, (_, key) in (PLACES | {"write": ("", "w"), "tools": ("", "t")}).items()
    ]
    reasons = {"stuck": "I cannot find a way to do it", **REASONS}

    def __init__(self, session: TurnSession) -> None:
        super().__init__(session, session.run_name)
        self._shows_keys, self._is_practice = session.shows_keys, session.guided
        self.give_up_warning = (
            f"This {session.run_name} ends here and counts as failed. This cannot be undone."
        )

    def choices(self) -> ComposeResult:
        for name, (label, key) in PLACES.items():
            yield Push(label, name, key=key)
        yield Push(f"{'Hide the' if self._shows_keys else 'Show'} keys on the screen", "keys")
        if not self._is_practice:
            yield Push("Report a problem…", "report")

    def action_go(self, name: str) -> None:
        self.answer(name)


class HelpPage(Page[None]):
    heading = "Help"
    hint = "Enter reads on · Esc goes back"

    def body(self) -> ComposeResult:
        text = files("humanbase.tui.turns").joinpath("help.md").read_text(encoding="utf-8")
        yield Reader(Prose(text), classes="panel prose")


class EndPage(LastLook):
    """It shows the last reply, and nothing of the result."""

    DEFAULT_CSS = "EndPage #over { padding: 0 1; color: $primary; text-style: bold; }"
    # Not the button: the Enter that sent the last command may be followed by another.
    AUTO_FOCUS = "Sheet"
    hint = "Press Enter, or click"

    def __init__(self, session: TurnSession, ending: str) -> None:
        super().__init__()
        self.heading, self._session, self._ending = session.title, session, ending

    def body(self) -> ComposeResult:
        yield Sheet(self._session.lines, self._session.latest)
        yield Text(self._ending, id="over")

    def buttons(self) -> ComposeResult:
        yield Push("Continue", "back", variant="primary")

    def action_continue(self) -> None:
        if not in_a_hurry(self):
            super().action_continue()
