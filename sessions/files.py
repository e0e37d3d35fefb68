"""Read the text and JSON files that users bring, however they were saved."""

import codecs
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sessions.errors import StudyError

MEGABYTE = 1_000_000
MAX_BYTES = 20 * MEGABYTE
MAX_NESTING = 64

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# Another code page read as Windows-1252 shows whole words of accents, or a sign inside a word.
_NOT_WESTERN = re.compile(r"[^\x00-\x7f]{4}|[a-z][ŽŸŠŒƒ†‡ˆ‰‹›˜¡-¬¯³¹¼-¿][a-z]|[a-z][ŽŸŠŒ]|Ã[\x80-\xbf]")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)


def home_expanded(path: Path | str) -> Path:
    """With a leading ~ filled in. A name such as ~drafts, which is no user's, stays as it is."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        return Path(path)


def read_bytes(path: Path, max_bytes: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise StudyError(f"There is no file {path}; check the name.") from None
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror
        raise StudyError(f"Cannot read {path} ({cause}); name a file that you may read.") from None
    if len(content) > max_bytes:
        raise StudyError(
            f"{path} is over the limit of {max_bytes / MEGABYTE:g} MB; check that it is the right file."
        )
    return content


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """The file's text with plain newlines: UTF-8, UTF-16, UTF-32 or Windows-1252."""
    return decode(read_bytes(path, max_bytes), str(path))


def decode(content: bytes, source: str) -> str:
    refusal = StudyError(f"{source} is not text in an encoding that can be told for sure; save it as UTF-8.")
    encoding = _evident_encoding(content)
    try:
        text = content.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
        if encoding or "\ufffd" in text or _NOT_WESTERN.search(text):
            raise refusal from None
    if "\x00" in text:
        raise refusal
    # Old Windows tools end a file with Ctrl+Z.
    return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _evident_encoding(content: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return encoding
    start = content[:200]
    if start[1::2].count(0) > len(start) / 4:
        return "utf-16-le"
    if start[0::2].count(0) > len(start) / 4:
        return "utf-16-be"
    return None


def parse_json(text: str, source: str) -> Any:
    """Parse JSON, refusing deep nesting and a key given twice. `source` names the text in errors."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found and found[key] != value:
                raise StudyError(f"{source} gives the key {key[:60]!r} twice; keep one.")
            found[key] = value
        return found

    if not text.strip():
        raise StudyError(f"{source} is empty; check that it is the right one, and that it was saved.")
    if _nests_too_deep(text):
        raise StudyError(f"{source} is nested over the limit of {MAX_NESTING} levels; flatten it.")
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.strip() else ""
        raise StudyError(
            f"{source} is not valid JSON ({error.msg}: {line}column {error.colno}); correct it there."
        ) from None
    except ValueError:
        raise StudyError(f"{source} holds a number with too many digits; shorten it.") from None


def _nests_too_deep(text: str) -> bool:
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        first = text[token.start()]
        depth += (first in "[{") - (first in "]}")
        if depth > MAX_NESTING:
            return True
    return False


def read_json_lines(path: Path, max_bytes: int = MAX_BYTES) -> Iterator[tuple[int, Any]]:
    """Each line's number and value, passing over blank lines."""
    for number, line in enumerate(read_text(path, max_bytes).split("\n"), start=1):
        if line.strip():
            yield number, parse_json(line.lstrip("\ufeff"), f"Line {number} of {path}")
