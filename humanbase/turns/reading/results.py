"""Data as an outline, with no brackets or quotes, in which every value can be copied."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from humanbase.turns.reading.lines import BETWEEN, LABEL, Line, Value, plain_name
from humanbase.turns.reading.parsing import Data, Group, data_in, from_json
from humanbase.turns.reading.text import begin_line, mark_values, text_lines

_FIELD_NAME = re.compile(r"[a-z]+([_ /][a-z]+|[A-Z][a-z]+)*\d?")
_NAMED_VALUE = re.compile(r"((?:\d+\. |- )?)([A-Za-z][\w ]{0,39}): +(\S.*)")
_CODE = re.compile(r"\S*\d{4}\S*")
_SENTENCE = re.compile(r"\.$| - .* .* |\((required|optional)\)")
_STEP = 2
_LONGEST_ON_A_LINE = 40
_LONGEST_VALUE = 80
_MOST_ON_A_LINE = 6
_MOST_IN_A_SUMMARY = 6
_MANY_RECORDS = 6


def result_lines(result: object, name: str = "", indent: int = 0) -> list[Line]:
    """`name` says what a bare value is, such as the tool that returned it."""
    try:
        data = _opened(from_json(result))
        if isinstance(data, Group | list) and not _is_single(data):
            return list(_parts(data, name, indent))
        if isinstance(data, str) and len(data.split()) > 1:
            return list(_from_text(data, name, indent))
        return [_add_value(Line(indent), data, name, "")]
    except RecursionError:
        return list(text_lines(result if isinstance(result, str) else json.dumps(result), indent))


def _opened(data: Data) -> Data:
    inner = data_in(data) if isinstance(data, str) else None
    return data if inner is None else inner


def _is_single(data: Data) -> bool:
    if isinstance(data, Group | list):
        return not (data.entries if isinstance(data, Group) else data)
    return not (isinstance(data, str) and len(data.splitlines()) > 1)


def _parts(data: Data, name: str, indent: int) -> Iterator[Line]:
    if isinstance(data, str):
        yield from _from_text(data, name, indent)
    elif records := _many_records(data):
        for number, (key, record) in enumerate(records, start=1):
            yield _record_line(f"{number}. ", key, record, name, indent)
    elif isinstance(data, list):
        for number, part in enumerate(map(_opened, data), start=1):
            yield from _numbered(f"{number}. ", part, name, indent)
    elif isinstance(data, Group):
        if data.kind:
            yield Line.of(plain_name(data.kind), "strong", indent)
        about = _summary(data)
        for key, part in data.entries:
            yield from _entry(key, _opened(part), name, about, indent)


def _numbered(number: str, data: Data, name: str, indent: int) -> Iterator[Line]:
    line = Line(indent, len(number)).add(number, "quiet")
    if _is_single(data):
        yield _add_value(line, data, name, "")
        return
    first, *rest = list(_parts(data, name, indent + len(number))) or [Line()]
    shift = len(number)
    line.hang += first.hang
    line.text += first.text
    line.spans += [span._replace(start=span.start + shift, end=span.end + shift) for span in first.spans]
    yield line
    yield from rest


def _entry(key: str, data: Data, within: str, about: str, indent: int) -> Iterator[Line]:
    is_field = bool(_FIELD_NAME.fullmatch(key))
    line = _add_key(Line(indent, _STEP), key, within, _summary(data) if not is_field else "")
    name = _full_name(key, within)
    if _is_single(data):
        yield _add_value(line, data, name, about if is_field else key)
    elif isinstance(data, Group) and _is_small(data):
        yield line
        yield _add_entries(Line(indent + _STEP), data, name)
    else:
        yield line
        yield from _parts(data, name, indent + _STEP)


def _many_records(data: Data) -> list[tuple[str, Group]]:
    """With any keys. A long list of short records is compared more easily with a line for each."""
    entries = [("", part) for part in data] if isinstance(data, list) else getattr(data, "entries", [])
    records = [
        (key, part)
        for key, part in entries
        if isinstance(part, Group) and not _FIELD_NAME.fullmatch(key) and _is_small(part, depth=2)
    ]
    is_plain = not (isinstance(data, Group) and data.kind)
    return records if is_plain and len(records) == len(entries) >= _MANY_RECORDS else []


def _record_line(number: str, key: str, record: Group, name: str, indent: int) -> Line:
    line = Line(indent, len(number)).add(number, "quiet")
    if key and all(part != key for _, part in record.entries):
        _add_key(line, key, name, _summary(record))
    return _add_entries(line, record, name)


def _add_entries(line: Line, group: Group, within: str) -> Line:
    about = _summary(group)
    for at, (key, part) in enumerate(group.entries):
        _add_key(line.add(BETWEEN if at else "", "quiet"), key, within, "")
        if isinstance(part, Group) and part.entries:
            _add_entries(line.add("(", "quiet"), part, _full_name(key, within)).add(")", "quiet")
        else:
            _add_value(line, part, _full_name(key, within), about)
    return line


def _is_small(group: Group, depth: int = 1) -> bool:
    def is_short(part: Data) -> bool:
        if isinstance(part, Group) and depth > 1:
            return _is_small(part, depth - 1)
        return _is_single(_opened(part)) and len(str(part)) <= _LONGEST_ON_A_LINE

    parts = [part for _, part in group.entries]
    return all(map(is_short, parts)) and not group.kind and 0 < len(parts) <= _MOST_ON_A_LINE


def _full_name(key: str, within: str) -> str:
    if not _FIELD_NAME.fullmatch(key):
        return within
    return f"{within} id" if key == "id" else key


def _add_key(line: Line, key: str, within: str, about: str) -> Line:
    """A key that is no field's name, such as an id, is a value itself."""
    if _FIELD_NAME.fullmatch(key):
        return line.add(plain_name(key), "quiet", Value(key, LABEL, loose=True)).add(": ", "quiet")
    return line.add(key, "value", Value(key, within, about)).add(": ", "quiet")


def _add_value(line: Line, data: Data, name: str, about: str) -> Line:
    if isinstance(data, bool):
        return line.add("yes" if data else "no", "value", Value(json.dumps(data), name, about))
    if not (data and isinstance(data, str)):
        return line.add("(none)" if data is None else "(empty)", "quiet")
    if len(data) <= _LONGEST_VALUE:
        return line.add(data, "value", Value(data, name, about))
    start = len(line.text)
    return mark_values(line.add(data, "", Value(data, name, about)), start)


def _from_text(text: str, name: str, indent: int) -> Iterator[Line]:
    """Text often has lines such as `user_id: 123`."""
    for written in text.strip("\r\n").splitlines():
        line, rest = begin_line(written, indent)
        if not (found := _NAMED_VALUE.fullmatch(rest)):
            yield mark_values(line.add(rest))
            continue
        mark, key, value = found.groups()
        line.hang = line.hang or _STEP
        line.add(mark).add(key, "quiet", Value(key, LABEL, loose="_" not in key)).add(": ", "quiet")
        if inner := data_in(value):
            yield line
            yield from _parts(inner, key, line.indent + line.hang)
        elif len(value) <= _LONGEST_VALUE and not _SENTENCE.search(value):
            yield _add_value(line, value, key, "")
        else:
            start = len(line.text)
            yield mark_values(line.add(value), start)


def _summary(data: Data) -> str:
    """A few of a group's own words, such as a product's name and colour."""
    return ", ".join(islice(_words(data, depth=2), _MOST_IN_A_SUMMARY))


def _words(data: Data, depth: int) -> Iterator[str]:
    if isinstance(data, Group) and depth:
        for _, part in data.entries:
            yield from _words(part, depth - 1)
    elif isinstance(data, str) and 0 < len(data) <= _LONGEST_VALUE and not _CODE.fullmatch(data):
        yield data
