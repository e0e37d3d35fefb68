"""The list of people whom a coordinator means to invite."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path

from sessions.errors import StudyError
from sessions.files.tables import NO_OPTIONS, TableOptions, UserTable, column_name, first_table
from sessions.files.text import MEGABYTE
from sessions.protocol.benchmarks import built_in, installed

MAX_PEOPLE = 2_000
MAX_BYTES = 5 * MEGABYTE
MAX_CELL_LENGTH = 300

_WANTED = 'a name, an email or an id column; add one above the data, or name it as in --column name="Nom"'
_ASKING = r"(whatis|whats|please(enter|give|type))?(your|participants?|recipient|expert|annotator|persons?)?"
# Headings without their spaces and signs.
_HEADINGS = {
    "email": rf"{_ASKING}(work|contact|primary|personal)?e?mail(address|adresse|work|\d|\dvalue)?",
    "name": rf"{_ASKING}(full|display|firstandlast)?name",
    "first": rf"{_ASKING}(first|given|fore)names?",
    "last": rf"{_ASKING}(last|family|sur)name",
    "id": r"(participant|prolific|worker|subject|expert|annotator|person)(p?id|no|number)?|p?id",
    "benchmark": r"benchmarks?",
    "pilot": r"pilot",
}
# Google Forms puts the addresses that it collects under this heading.
_USERNAME = "username"
_PERSONAL = ("name", "first", "last", "email", "id")
_ADDRESS = re.compile(r"(?:[^<>]*<)?(?:mailto:)?([^\s<>@,;]+@[^\s<>@,;]+)>?")
# Prolific's export has these in place of an answer.
_REVOKED, _EXPIRED = "CONSENT_REVOKED", "DATA_EXPIRED"
_YES = {"yes", "y", "true", "1", "x", "pilot"}
_NO = {"no", "n", "false", "0"}


@dataclass(frozen=True)
class Invitee:
    """`benchmarks` and `pilot` are None where the roster does not say. `kept` goes into the record."""

    name: str = ""
    email: str = ""
    benchmarks: tuple[str, ...] | None = None
    pilot: bool | None = None
    kept: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Roster:
    """`columns` has the headings that were used for each meaning. Those who `revoked` are not in `people`."""

    people: list[Invitee]
    columns: dict[str, list[str]]
    revoked: list[str] = field(default_factory=list)


def read_roster(path: Path, options: TableOptions = NO_OPTIONS, keep: Sequence[str] = ()) -> Roster:
    """`keep` has the headings of further columns by which results are to be compared."""
    options.only(_HEADINGS)
    chosen = {column_name(heading) for meaning, heading in options.columns.items() if meaning in _PERSONAL}

    def is_header(names: list[str]) -> bool:
        return any(name in chosen or name == _USERNAME or _meaning(name) in _PERSONAL for name in names)

    # A title above the header, such as "Participant", may read like a header of one column.
    tests = [lambda names: len(names) > 1 and is_header(names), is_header]
    table, questions = _without_question_rows(first_table(path, tests, _WANTED, MAX_BYTES, options.encoding))
    # A row without a letter or digit, such as a ruled line, is nobody.
    table = replace(table, rows=[row for row in table.rows if re.search(r"[^\W_]", "".join(row.cells))])
    if len(table.rows) > MAX_PEOPLE:
        raise StudyError(f"{path} lists over {MAX_PEOPLE:,} people; split it.")
    used = _choose_columns(table, questions, options)
    kept = {column_name(heading): _kept_column(table, heading, used) for heading in keep}
    people: dict[str, tuple[int, Invitee]] = {}
    revoked = []
    for row in table.rows:
        cells = {
            meaning: next(filter(None, (_tidy(row.cells[at]) for at in used[meaning])), "")
            for meaning in used
        }
        if _REVOKED in map(str.upper, row.cells):
            names = (cells.get(meaning, "") for meaning in ("id", "name", "email"))
            revoked.append(
                next((one for one in names if one.upper() not in ("", _REVOKED)), f"line {row.line}")
            )
            continue
        answers = {name: _tidy(row.cells[at]) for name, at in kept.items()}
        answers = {name: "" if answer == _EXPIRED else answer for name, answer in answers.items()}
        invitee = _invitee(cells, answers, f"Line {row.line} of {path}")
        line, earlier = people.setdefault((invitee.email or invitee.name).casefold(), (row.line, invitee))
        # Two rows with only a name in common may be two people, and a shared address may be a slip.
        if line != row.line and not (invitee.email and repr(invitee).casefold() == repr(earlier).casefold()):
            raise StudyError(
                f"Lines {line} and {row.line} of {path} both have {invitee.email or invitee.name!r}; "
                "remove one, or give each person an e-mail address of their own."
            )
    if revoked and not people:
        raise StudyError(f"Everyone in {path} has revoked their consent ({_REVOKED}); use another roster.")
    if not people:
        raise StudyError(f"{path} lists nobody; add a row for each person under the header.")
    columns = {meaning: [table.headings[at] for at in places] for meaning, places in used.items()}
    return Roster([invitee for _, invitee in people.values()], columns, revoked)


def _meaning(heading: str) -> str | None:
    joined = column_name(heading).replace("_", "")
    return next((meaning for meaning, pattern in _HEADINGS.items() if re.fullmatch(pattern, joined)), None)


def _without_question_rows(table: UserTable) -> tuple[UserTable, list[str]]:
    """Survey tools put more rows under the header. Qualtrics gives the wording of each question there."""
    rows = table.rows
    if len(rows) > 1 and any(cell.startswith('{"ImportId"') for cell in rows[1].cells):
        return replace(table, rows=rows[2:]), rows[0].cells
    if rows and len(table.header) > 1:
        first_repeats = column_name(rows[0].cells[0]).replace("_", "") == table.header[0].replace("_", "")
        if first_repeats or "Open-Ended Response" in rows[0].cells:
            return replace(table, rows=rows[1:]), rows[0].cells
    return table, table.headings


def _choose_columns(table: UserTable, questions: list[str], options: TableOptions) -> dict[str, list[int]]:
    """The columns for each meaning. Several are used only if no row tells them apart."""
    chosen = {meaning: [table.find(heading)] for meaning, heading in options.columns.items()}
    used: dict[str, list[int]] = {}
    for at, question in enumerate(questions):
        cells = [cell for cell in table.column(at) if cell not in ("", _REVOKED)]
        meaning = _column_meaning(table.headings[at], question, cells)
        if meaning and cells and [at] not in chosen.values():
            used.setdefault(meaning, []).append(at)
    if "name" in chosen:
        used = {meaning: places for meaning, places in used.items() if meaning not in ("first", "last")}
    used |= chosen
    _drop_second_choices(used, table, chosen.keys())
    for meaning, places in used.items():
        for one, other in combinations(places, 2):
            pairs = zip(table.column(one), table.column(other), strict=True)
            if any(a and b and _tidy(a).casefold() != _tidy(b).casefold() for a, b in pairs):
                raise table.unclear(meaning, one, other)
    return used


def _column_meaning(heading: str, question: str, cells: list[str]) -> str | None:
    """Some columns are only a second choice for a name or an address, which their cells must bear out."""
    meaning = _meaning(heading) or _meaning(question)
    if meaning is None and re.search(f"e.?mail|{_USERNAME}", f"{heading} {question}", re.IGNORECASE):
        # One slip among the addresses must be named, and not cost everyone theirs.
        return "other email" if 2 * sum(bool(_ADDRESS.fullmatch(one)) for one in cells) > len(cells) else None
    numbered = re.search(r"(id|no|number)$", column_name(heading)) or all(
        re.search(r"\d", one) for one in cells
    )
    return "other name" if meaning == "id" and not numbered else meaning


def _drop_second_choices(used: dict[str, list[int]], table: UserTable, chosen: Collection[str]) -> None:
    for meaning, better in (("email", ["email"]), ("name", ["name", "first"])):
        if (others := used.pop(f"other {meaning}", None)) and used.keys().isdisjoint(better):
            used[meaning] = others
    if "id" in used and "id" not in chosen:
        # A platform's id is better than the number of a row, and a name or an address than either.
        used["id"] = [at for at in used["id"] if table.header[at] != "id"] or used["id"]
        if used.keys() & set(_PERSONAL) != {"id"}:
            del used["id"]


def _kept_column(table: UserTable, heading: str, used: dict[str, list[int]]) -> int:
    at = table.find(heading)
    is_personal = _meaning(heading) in _PERSONAL or any(map(_ADDRESS.fullmatch, table.column(at)))
    if is_personal or any(at in used.get(meaning, ()) for meaning in _PERSONAL):
        raise StudyError(f"The column {heading!r} says who someone is, so it cannot be kept in the record.")
    return at


def _tidy(cell: str) -> str:
    if len(cell) > 2 * MAX_CELL_LENGTH:
        return cell
    visible = (sign for sign in unicodedata.normalize("NFC", cell) if sign not in "\u200b\ufeff")
    return " ".join("".join(" " if unicodedata.category(sign) == "Cc" else sign for sign in visible).split())


def _full_name(name: str, first: str, last: str) -> str:
    """Beside only a surname or only a first name, `name` is the other part unless it already has both."""
    words = set(re.findall(r"\w+", name.casefold()))
    part = set(re.findall(r"\w+", f"{first} {last}".casefold()))
    if name and (bool(first) == bool(last) or part < words):
        return name
    return f"{first or name} {last or name}".strip()


def _invitee(cells: dict[str, str], kept: dict[str, str], where: str) -> Invitee:
    if any(len(cell) > MAX_CELL_LENGTH for cell in (*cells.values(), *kept.values())):
        raise StudyError(f"{where} has a cell of over {MAX_CELL_LENGTH} characters; shorten it.")
    name = cells.get("id") or _full_name(*(cells.get(meaning, "") for meaning in ("name", "first", "last")))
    email = cells.get("email", "")
    if not name and not email:
        raise StudyError(f"{where} has neither a name nor an e-mail address; fill one in, or remove the row.")
    address = _ADDRESS.fullmatch(email)
    if email and address is None:
        raise StudyError(f"{where} has {email!r} for an e-mail address; give one address, or leave it empty.")
    benchmark, pilot = cells.get("benchmark", "").casefold(), cells.get("pilot", "").casefold()
    names = tuple(built_in()) if benchmark == "both" else tuple(re.findall(r"[^\s,;+]+", benchmark))
    if any(name not in built_in() and name not in installed() for name in names):
        choices = ", ".join(dict.fromkeys([*built_in(), *installed()]))
        raise StudyError(
            f"{where} has the benchmark {benchmark!r}; write one or more of {choices}, or leave it empty."
        )
    if pilot and pilot not in _YES | _NO:
        raise StudyError(f"{where} has {pilot!r} under pilot; write yes or no, or leave it empty.")
    return Invitee(name, address[1] if address else "", names or None, pilot in _YES if pilot else None, kept)
