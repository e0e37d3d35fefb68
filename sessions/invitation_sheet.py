"""The coordinator's own sheet: the only place that holds names, addresses and codes."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from sessions.files import replacing
from sessions.study import Study
from sessions.tables import read_table

SHEET_FILE = "invitations.csv"
_COLUMNS = ("pseudonym", "code", "name", "email", "benchmark", "pilot")
# Spreadsheets run a cell that starts with one of these signs, and strip the zeros from 007.
_NEEDS_GUARD = re.compile(r"'*(?:[=+\-@]|0[0-9]|[0-9]{12})")


@dataclass(frozen=True)
class Invitation:
    """`other_columns` holds whatever the coordinator has added to the row."""

    pseudonym: str
    code: str
    name: str = ""
    email: str = ""
    benchmarks: str = ""
    pilot: bool = False
    other_columns: dict[str, str] = field(default_factory=dict)


def read_sheet(study: Study) -> list[Invitation]:
    path = study.folder / SHEET_FILE
    if not path.exists():
        return []
    table = read_table(path, lambda names: {"pseudonym", "code"} <= set(names), "pseudonym and code")
    invitations = []
    for row in table.rows:
        cells = dict(zip(table.header, map(_unguarded, row.cells), strict=True))
        pseudonym, code, name, email, benchmarks, pilot = (cells.pop(column, "") for column in _COLUMNS)
        invitations.append(Invitation(pseudonym, code, name, email, benchmarks, pilot == "yes", cells))
    return invitations


@contextmanager
def editing_sheet(study: Study) -> Iterator[list[Invitation]]:
    """Change the rows and the record together: if the sheet cannot be written, the record stays as it was."""
    with study.database.write():
        invitations = read_sheet(study)
        before = list(invitations)
        yield invitations
        if invitations != before:
            _write(study, invitations)


def strike_code(study: Study, pseudonym: str) -> None:
    """Blank a code. The name stays, so that the person can be paid and is not invited again."""
    if not any(row.pseudonym == pseudonym and row.code for row in read_sheet(study)):
        return
    with editing_sheet(study) as rows:
        rows[:] = [replace(row, code="") if row.pseudonym == pseudonym else row for row in rows]


def _write(study: Study, invitations: list[Invitation]) -> None:
    others = list(dict.fromkeys(column for row in invitations for column in row.other_columns))
    with replacing(study.folder / SHEET_FILE, durable=True) as draft:
        draft.touch(mode=0o600)
        # Excel takes a file without a byte-order mark for the local code page.
        with draft.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*_COLUMNS, *others])
            for row in invitations:
                cells = [row.pseudonym, row.code, row.name, row.email, row.benchmarks]
                cells += ["yes" if row.pilot else "no", *(row.other_columns.get(name, "") for name in others)]
                writer.writerow(map(_guarded, cells))


def _guarded(cell: str) -> str:
    return f"'{cell}" if _NEEDS_GUARD.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _NEEDS_GUARD.match(cell) else cell
