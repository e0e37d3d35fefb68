"""Sentences and Markdown as lines, with the ids, addresses and amounts in them marked."""

import re
from collections.abc import Iterator

from humanbase.turns.reading.lines import Line, Look, Span, Value

_MOMENT = r"[\d/-]{8,10} \d\d?:\d\d(?:[\d:.+-]*\d)?(?: (?:[AP]M|UTC|[A-Z]{1,3}T)\b)*"
_AMOUNT = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?\b"
_PHONE = r"\(\d{3}\) ?\d{3}-\d{4}"
_TOKEN = re.compile(rf"(?<![\w#+])(?:{_MOMENT}|{_AMOUNT}|{_PHONE}|[#+]?\w(?:[\w.@+:/'-]*\w)?)")
_ID_LIKE = re.compile(r"[\d_@]|^[A-Z]{3,}$")
_LIST_MARK = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +")
_HEADING = re.compile(r"#{1,6} +(?=\S)")
_TAG = re.compile(r"</?[A-Za-z][\w -]*>")
_EMPHASIS = re.compile(r"`([^`]+)`|(?<![\w*)])\*\*(?=[^\s*])([^*]+)(?<=\S)\*\*(?![\w*(])")
_WORDS_BEFORE = 30


def text_lines(text: str, indent: int = 0, look: Look = "") -> Iterator[Line]:
    """Exactly as it was written."""
    for written in text.strip("\r\n").splitlines():
        line, rest = begin_line(written, indent)
        yield mark_values(line.add(rest, look))


def begin_line(written: str, indent: int) -> tuple[Line, str]:
    """An empty line with the indent of this one, and the text to put in it."""
    written = written.expandtabs(4).rstrip()
    rest = written.lstrip(" ")
    mark = _LIST_MARK.match(rest)
    return Line(indent + len(written) - len(rest), hang=mark.end() if mark else 0), rest


def mark_values(line: Line, start: int = 0) -> Line:
    """A value in a sentence is known by the words before it."""
    mark = _LIST_MARK.match(line.text)
    for found in _TOKEN.finditer(line.text, max(start, mark.end() if mark else 0)):
        word, around = found[0], line.text[found.start() - 1 : found.end() + 1]
        is_id = bool(_ID_LIKE.search(word)) or around in (f"'{word}'", f"`{word}`")
        if is_id or (word[0].isupper() and len(word) > 1):
            before = line.text[max(0, found.start() - _WORDS_BEFORE) : found.start()].split()[-3:]
            value = Value(word, "email" if "@" in word else " ".join(before), loose=not is_id)
            line.spans.append(Span(found.start(), found.end(), "value" if is_id else "", value))
    return line


def word_at(line: Line, place: int) -> Value | None:
    for span in reversed(line.spans):
        if span.value and span.start <= place < span.end:
            return span.value
    words = (found[0] for found in _TOKEN.finditer(line.text) if found.start() <= place < found.end())
    return next((Value(word, loose=True) for word in words), None)


def markdown_lines(text: str) -> Iterator[Line]:
    """Only headings, bold and code lose their marks.

    Instructions are seldom pure Markdown. A full renderer takes indented text in tags for code, numbers
    lists anew, and drops what looks like a link's definition or a table's extra cell.
    """
    is_code = False
    for written in text.strip("\r\n").splitlines():
        line, rest = begin_line(written, 0)
        if rest.startswith("```"):
            is_code = not is_code
            yield line.add(rest, "quiet")
        elif is_code:
            yield line.add(rest)
        elif _TAG.fullmatch(rest):
            yield Line.of(rest, "quiet")
        elif heading := _HEADING.match(rest):
            yield _emphasised(Line(), rest[heading.end() :], "heading")
        elif rest[:2] in ("- ", "* "):
            yield _emphasised(line.add("• ", "heading"), rest[2:])
        else:
            yield _emphasised(line, rest)


def _emphasised(line: Line, text: str, look: Look = "") -> Line:
    done = 0
    for found in _EMPHASIS.finditer(text):
        line.add(text[done : found.start()], look).add(found[1] or found[2], look or "strong")
        done = found.end()
    return line.add(text[done:], look)
