"""Change `study.toml` without losing its comments, and never into a file that cannot be read."""

import re
from typing import Any

import tomlkit
from tomlkit.items import Table, Whitespace

from sessions.errors import StudyError
from sessions.files.text import read_text, replacing
from sessions.protocol.protocol import read_protocol
from sessions.record.values import Json
from sessions.study import PROTOCOL_FILE, Study


def save_protocol(study: Study, text: str) -> None:
    path = study.folder / PROTOCOL_FILE
    with replacing(path, durable=True) as draft:
        draft.write_text(text, encoding="utf-8")
        try:
            read_protocol(draft, study.benchmarks_on_record)
        except StudyError as error:
            raise StudyError(str(error).replace(str(draft), PROTOCOL_FILE)) from None
    vars(study).pop("protocol", None)


def set_keys(study: Study, values: Json) -> None:
    """A dictionary among the values sets keys of that table, and leaves its other keys as they are."""
    text = read_text(study.folder / PROTOCOL_FILE)
    top = re.split(r"^(?:# )?\[", text, maxsplit=1, flags=re.MULTILINE)[0]
    rest = text[len(top) :]
    for key in values.keys() - tomlkit.parse(text).keys():
        # A key that stands in a comment as an example keeps its place.
        top = re.sub(rf"^# (?={re.escape(key)} = )", "", top, count=1, flags=re.MULTILINE)
    document = tomlkit.parse(top + rest)
    for key, value in values.items():
        if isinstance(value, dict) and key in document:
            _update(document[key], value)
        else:
            document[key] = value
    save_protocol(study, tomlkit.dumps(document))


def _update(table: Any, values: Json) -> None:
    """New keys go above the comments that stand apart at the table's end, which are about other tables."""
    body = table.value.body if isinstance(table, Table) else []
    after_keys = max((at + 1 for at, (key, _) in enumerate(body) if key), default=0)
    gap = next((at for at in range(after_keys, len(body)) if isinstance(body[at][1], Whitespace)), len(body))
    apart, body[gap:] = body[gap:], []
    table.update(values)
    body += apart
