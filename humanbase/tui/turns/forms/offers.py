"""The list of values under a form."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from textual.message import Message

from humanbase.tui.turns.sheet import Sheet
from humanbase.tui.turns.values import Seen, fits
from humanbase.turns.reading.lines import Line, Row, Span, Value, rows_of


class Offers(Sheet, can_focus=False):
    """The focus stays in the field, whose arrows move through these."""

    DEFAULT_CLASSES = ""
    DEFAULT_CSS = """
    Offers { height: 5; border-top: solid $rule; border-title-color: $quiet; pointer: pointer; }
    """

    @dataclass
    class Shown(Message):
        seen: Seen | None

    def __init__(self) -> None:
        super().__init__()
        self._offered: list[Seen] = []
        self._wanted, self._place = "", -1

    @property
    def current(self) -> Seen | None:
        return self._offered[self._place] if self._place >= 0 else None

    def offer(self, offered: list[Seen], name: str) -> None:
        self.border_title = "To copy: press ↓, or click" if offered else ""
        self.move(-self._place - 1)
        if (offered, name) != (self._offered, self._wanted):
            self._offered, self._wanted = offered, name
            self.cut(0)
            self.add(_offer_line(seen.value, name) for seen in offered)
            self.start_from(0)

    def move(self, by: int) -> bool:
        """Whether there was anywhere to go."""
        before, self._place = self._place, max(-1, min(self._place + by, len(self._offered) - 1))
        if before == self._place:
            return False
        self.mark({self._place: [Span(0, len(self.current.value.text), "current")]} if self.current else {})
        self.reveal(max(0, self._place))
        self.screen.post_message(self.Shown(self.current))
        return True

    def break_line(self, line: Line, width: int) -> Iterable[Row]:
        return islice(rows_of(line, width * 2), 1)


def _offer_line(value: Value, wanted: str) -> Line:
    """It names a value that is not what the field asks for, such as an item's id for a product's."""
    whole = value._replace(loose=False)
    name = "" if value.about and fits(value.name, wanted) else value.name.replace("_", " ")
    others = ", ".join(part for part in value.about.split(", ") if part != value.text)
    about = ": ".join(filter(None, (name, others)))
    return Line().add(value.text, "value", whole).add(f"  {about}", "quiet", whole)
