"""The list of people whom a coordinator means to invite."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from sessions.benchmarks import built_in, installed
from sessions.errors import StudyError
from sessions.files import MEGABYTE
from sessions.tables import NoHeaderError, read_table

MAX_PEOPLE = 2_000
MAX_BYTES = 5 * MEGABYTE
MAX_CELL_LENGTH = 300

_WANTED = "a name or an email column"
_HEADINGS = {
    "email": r"(your|work|contact|primary|participant)?e?mail(address|adresse|work|1|1value)?",
    "name": r"(your)?(full|display)?name|(participant|expert|annotator|person)(name)?",
    "first": r"(first|given|fore)name",
    "last": r"(last|family|sur)name",
    "benchmark": r"benchmarks?",
    "pilot": r"pilot",
}
_ADDRESS = re.compile(r"(?:[^<>]*<)?(?:mailto:)?([^\s<>@,;]+@[^\s<>@,;]+)>?")
_YES = {"yes", "y", "true", "1", "x", "pilot"}
_NO = {"no", "n", "false", "0"}


@dataclass(frozen=True)
class Invitee:
    """`benchmarks` and `pilot` are None where the roster does not say."""

    name: str = ""
    email: str = ""
    benchmarks: tuple[str, ...] | None = None
    pilot: bool | None = None


def read_roster(path: Path) -> list[Invitee]:
    # A title above the header, such as "Participant", may read like a header of one column.
    try:
        table = read_table(path, _is_wide_header, _WANTED, MAX_BYTES)
    except NoHeaderError:
        table = read_table(path, _is_header, _WANTED, MAX_BYTES)
    if len(table.rows) > MAX_PEOPLE:
        raise StudyError(f"{path} lists over {MAX_PEOPLE:,} people; split it.")
    meanings = [_meaning(heading) for heading in table.header]
    people: dict[str, tuple[int, Invitee]] = {}
    # A row without a letter or digit, such as a ruled line, is nobody.
    for row in (row for row in table.rows if any(sign.isalnum() for sign in "".join(row.cells))):
        cells: dict[str, str] = {}
        for meaning, cell in zip(meanings, row.cells, strict=True):
            if meaning and not cells.get(meaning):
                cells[meaning] = _tidy(cell)
        invitee = _invitee(cells, f"Line {row.line} of {path}")
        line, earlier = people.setdefault((invitee.email or invitee.name).casefold(), (row.line, invitee))
        # Two rows with only a name in common may be two people, and a shared address may be a slip.
        if line != row.line and not (invitee.email and repr(invitee).casefold() == repr(earlier).casefold()):
            raise StudyError(
                f"Lines {line} and {row.line} of {path} both have {invitee.email or invitee.name!r}; "
                "remove one, or give each person an e-mail address of their own."
            )
    if not people:
        raise StudyError(f"{path} lists nobody; add a row for each person under the header.")
    return [invitee for _, invitee in people.values()]


def _is_header(headings: list[str]) -> bool:
    return any(_meaning(heading) in ("email", "name", "first", "last") for heading in headings)


def _is_wide_header(headings: list[str]) -> bool:
    return len(headings) > 1 and _is_header(headings)


def _meaning(heading: str) -> str | None:
    joined = heading.replace("_", "")
    return next((meaning for meaning, pattern in _HEADINGS.items() if re.fullmatch(pattern, joined)), None)


def _tidy(cell: str) -> str:
    visible = (sign for sign in unicodedata.normalize("NFC", cell) if sign not in "\u200b\ufeff")
    return " ".join("".join(" " if unicodedata.category(sign) == "Cc" else sign for sign in visible).split())


def _invitee(cells: dict[str, str], where: str) -> Invitee:
    if any(len(cell) > MAX_CELL_LENGTH for cell in cells.values()):
        raise StudyError(f"{where} has a cell of over {MAX_CELL_LENGTH} characters; shorten it.")
    first, last, name = (cells.get(meaning, "") for meaning in ("first", "last", "name"))
    name = (name if name and last in name and first in name else f"{first or name} {last or name}").strip()
    email = cells.get("email", "")
    if not name and not email:
        raise StudyError(f"{where} has neither a name nor an e-mail address; fill one in, or remove the row.")
    address = _ADDRESS.fullmatch(email)
    if email and address is None:
        raise StudyError(f"{where} has {email!r} for an e-mail address; give one address, or leave it empty.")
    benchmark, pilot = cells.get("benchmark", "").casefold(), cells.get("pilot", "").casefold()
    names = tuple(built_in()) if benchmark == "both" else tuple(re.findall(r"[^\s,;+]+", benchmark))
    if any(name not in built_in() and name not in installed() for name in names):
        choices = ", ".join(installed())
        raise StudyError(
            f"{where} has the benchmark {benchmark!r}; write {choices} or both, or leave it empty."
        )
    if pilot and pilot not in _YES | _NO:
        raise StudyError(f"{where} has {pilot!r} under pilot; write yes or no, or leave it empty.")
    return Invitee(name, address[1] if address else "", names or None, pilot in _YES if pilot else None)
