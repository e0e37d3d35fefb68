"""Two aids that a screen may show: the tutorial's lesson, and keys for someone who has only a mouse."""

from textual import events
from textual.content import Content

from humanbase.tui.turns.session import TurnSession
from humanbase.tui.widgets import Text

_SECONDS_BETWEEN_LOOKS = 0.2
_ROWS = ("abcdefghijklmnopqrstuvwxyz.,?!'\"@#_-+*/", "ABCDEFGHIJKLMNOPQRSTUVWXYZ:;()$%&=<>|[]", "0123456789")
_NAMED = {"Space": ("space", " "), "Delete": ("backspace", None), "Enter": ("enter", None)}


class Coach(Text):
    DEFAULT_CSS = "Coach { height: 2; padding: 0 1; background: $surface; }"

    def __init__(self, session: TurnSession) -> None:
        super().__init__()
        self._session, self.display = session, session.coach is not None

    def on_mount(self) -> None:
        if self._session.coach:
            self._look()
            self.set_interval(_SECONDS_BETWEEN_LOOKS, self._look)

    def _look(self) -> None:
        if self._session.coach and (lesson := self._session.coach(self._session)) != self.content:
            self.update(lesson, layout=False)


class Keyboard(Text):
    """A click types into whatever has the focus."""

    DEFAULT_CSS = "Keyboard { height: 3; padding: 0 1; background: $panel; pointer: pointer; }"
    ALLOW_SELECT = False
    repeats = True

    def __init__(self, session: TurnSession) -> None:
        self._keys = [[(f"{key} ", key) for key in row] for row in _ROWS]
        self._keys[-1] += [(f"  [ {name} ]", name) for name in _NAMED]
        super().__init__(Content("\n".join("".join(shown for shown, _ in row) for row in self._keys)))
        self.display = session.shows_keys

    def on_click(self, event: events.Click) -> None:
        at, end = event.get_content_offset(self), 0
        for shown, name in self._keys[at.y] if at else ():
            end += len(shown)
            if at and at.x < end:
                key, character = _NAMED.get(name, (name, name))
                focused = self.app.focused
                if key == "enter" or (focused and focused.check_consume_key("a", "a")):
                    self.app.post_message(events.Key(key, character))
                return
