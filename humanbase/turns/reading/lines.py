"""A line of text with its styles and its values, and breaking it to a width."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from rich.cells import cell_len

from humanbase.formats import printable

Look = Literal["", "heading", "speaker", "own", "strong", "quiet", "problem", "value", "found", "current"]
# Between the entries of a small group that share a line.
BETWEEN = " · "
# The name of a value that itself names something, such as `user_id`.
LABEL = "label"
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Value(NamedTuple):
    """Something to copy into a form. `name` says what it is, and `about` tells it from others of its kind.

    A `loose` one is only a word of a sentence.
    """

    text: str
    name: str = ""
    about: str = ""
    loose: bool = False


class Span(NamedTuple):
    start: int
    end: int
    look: Look
    value: Value | None = None


@dataclass
class Line:
    """Where it is broken, its further rows begin `hang` cells further in."""

    indent: int = 0
    hang: int = 0
    text: str = ""
    spans: list[Span] = field(default_factory=list)

    @classmethod
    def of(cls, text: str, look: Look = "", indent: int = 0) -> Self:
        return cls(indent).add(text, look)

    def add(self, text: str, look: Look = "", value: Value | None = None) -> Self:
        if look or value:
            self.spans.append(Span(len(self.text), len(self.text) + len(text), look, value))
        self.text += text if text.isprintable() else printable(text)
        return self

    def __str__(self) -> str:
        return " " * self.indent + self.text


class Row(NamedTuple):
    """The part of a line that fits on one row of a screen."""

    indent: int
    start: int
    end: int


def rows_of(line: Line, width: int) -> Iterator[Row]:
    text, start, indent = line.text, 0, min(line.indent, width // 2)
    while True:
        room = max(2, width - indent)
        piece = text[start : start + room]
        while not piece.isascii() and (over := cell_len(piece) - room) > 0:
            piece = piece[: -max(1, over // 2)]
        end = start + len(piece)
        if end >= len(text):
            yield Row(indent, start, end)
            return
        for gap in (BETWEEN, " "):
            if (at := text.rfind(gap, start + 1, end + len(gap))) >= 0:
                end = at
                break
        else:
            gap = ""
        yield Row(indent, start, end)
        start, indent = end + len(gap), min(line.indent + line.hang, width // 2)


def plain_name(name: str) -> str:
    """`order_id` and `orderId` become "Order id"."""
    words = " ".join(_WORD_START.sub(" ", name).replace("_", " ").split()) or name
    words = " ".join(word if word.isupper() else word.lower() for word in words.split(" "))
    return words[:1].upper() + words[1:]
