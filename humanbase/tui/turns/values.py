"""The values that a person has been shown, in the order in which they might suit a field."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from humanbase.turns.reading.lines import Line, Span, Value, plain_name

MOST_OFFERED = 40
_LONGEST_ABOUT = 200
_EMPTY_WORDS = frozenset(("a", "by", "find", "get", "is", "my", "new", "of", "the"))
_NUMBER = re.compile(r"-?[\d,]+(\.\d+)?")


class Seen(NamedTuple):
    """`line` and `span` are its latest place in the conversation, in the step that begins at line `step`."""

    value: Value
    step: int
    line: int
    span: Span


class Wanted(NamedTuple):
    name: str
    typed: str = ""
    examples: Sequence[str] = ()
    is_number: bool = False


class SeenValues:
    def __init__(self) -> None:
        self._by_name: dict[str, dict[str, Seen]] = {}
        self._by_shape: dict[str, dict[str, Seen]] = {}

    def add(self, lines: Iterable[Line], first: int) -> None:
        for number, line in enumerate(lines, first):
            for span in line.spans:
                if value := span.value:
                    named = self._by_name.setdefault(value.name, {})
                    if value.text in named:
                        value = _with_earlier(value, named[value.text].value)
                    named[value.text] = seen = Seen(value, first, number, span)
                    self._by_shape.setdefault(_shape(value.text), {})[value.text] = seen

    def for_field(self, wanted: Wanted) -> list[Seen]:
        """Those of a matching name or shape come first, and then the newest. Typing narrows them down."""
        words, typed = _words(wanted.name), wanted.typed.casefold().split()
        shapes = {_shape(example) for example in wanted.examples}
        alike = {text for shape in shapes for text in self._by_shape.get(shape, ())}
        best: dict[str, tuple[tuple[float, ...], Seen]] = {}
        for name, values in self._by_name.items():
            likeness = _likeness(words, _words(name))
            for text, seen in values.items():
                value = seen.value
                if wanted.is_number and not _NUMBER.fullmatch(text):
                    continue
                # Of two dates, the one in a message is likelier than one that a result calls otherwise.
                score = likeness + (text in alike) * (0.6 if value.about else 0.7) - 0.3 * value.loose
                if typed:
                    if not all(word in f"{text} {value.about}".casefold() for word in typed):
                        continue
                    score += text.casefold().lstrip("#").startswith(typed[0].lstrip("#"))
                    score += text.startswith(wanted.typed) / 2
                elif value.loose and score <= 0:
                    continue
                rank = (score, seen.step, -seen.line, -seen.span.start)
                if text not in best or rank > best[text][0]:
                    best[text] = rank, seen
        best.pop(wanted.typed, None)
        return [seen for _, seen in nlargest(MOST_OFFERED, best.values(), key=lambda ranked: ranked[0])]


def _with_earlier(value: Value, earlier: Value) -> Value:
    """What was first said about it comes first, and it can be found by all that was said."""
    words = dict.fromkeys(filter(None, f"{earlier.about}, {value.about}".split(", ")))
    return value._replace(about=", ".join(words)[:_LONGEST_ABOUT])


def fits(name: str, wanted: str) -> bool:
    return _words(wanted) <= _words(name)


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    words = re.findall(r"[^\W_]+", plain_name(name).lower())
    return frozenset(word.removesuffix("s") for word in words if word not in _EMPTY_WORDS)


def _likeness(wanted: frozenset[str], given: frozenset[str]) -> float:
    """Nearly everything is an id, so that word says little."""

    def weight(words: frozenset[str]) -> float:
        return sum(0.25 if word == "id" else 1 for word in words)

    shared = weight(wanted & given)
    return shared and shared / weight(wanted) + 0.25 * shared / weight(given)


def _shape(text: str) -> str:
    """`#W2378156` has the shape of `#W0000000`."""
    return re.sub(r"[a-z]+", "a", re.sub(r"[A-Z]", "A", re.sub(r"\d", "0", text[:80])))
