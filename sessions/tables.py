"""Read the tables that users bring: CSV with any separator, or an Excel workbook."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path

from sessions.errors import StudyError
from sessions.files import MAX_BYTES, MEGABYTE, decode, read_bytes

MAX_ROWS = 200_000
MAX_COLUMNS = 500
MAX_UNPACKED_BYTES = 100 * MEGABYTE
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 30
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|[\\_*].')

HeaderTest = Callable[[list[str]], bool]


class NoHeaderError(StudyError):
    """No row near the top of a file looks like its header."""


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class UserTable:
    """Trimmed cells as text. `header` has passed through `column_name`; every row is as long as it."""

    header: list[str]
    rows: list[Row]
    separator: str | None


def column_name(heading: str) -> str:
    """One spelling for a heading: "Task ID" and "task-id" are both `task_id`."""
    return re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")


def read_table(path: Path, is_header: HeaderTest, wanted: str, max_bytes: int = MAX_BYTES) -> UserTable:
    """Read from the first row whose column names pass `is_header`. `wanted` describes it in errors."""
    content = read_bytes(path, max_bytes)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise StudyError(f"{path} is an old or password-protected Excel file; save it as .xlsx or CSV.")
    if content.startswith(b"PK\x03\x04"):
        table = _read_workbook(content, path, is_header)
    else:
        table = _read_separated(decode(content, str(path)), path, is_header)
    if table is None:
        raise NoHeaderError(f"{path} has no header row with {wanted}; add one above the data.")
    return table


def _read_separated(text: str, path: Path, is_header: HeaderTest) -> UserTable | None:
    def rows(separator: str, strict: bool) -> Iterator[Row]:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
        try:
            for cells in reader:
                yield Row(reader.line_num, [cell.strip() for cell in cells])
        except csv.Error as error:
            if strict:
                raise StudyError(
                    f"Line {reader.line_num} of {path} cannot be read ({error}); check its quotation marks."
                ) from None

    def header_width(separator: str) -> int:
        header = _find_header(rows(separator, strict=False), is_header)
        return len(header) if header else 0

    separator = max(_SEPARATORS, key=header_width)
    if not header_width(separator):
        return None
    return _table(rows(separator, strict=True), path, is_header, separator)


def _read_workbook(content: bytes, path: Path, is_header: HeaderTest) -> UserTable | None:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise StudyError(
                    f"{path} unpacks to over {MAX_UNPACKED_BYTES // MEGABYTE} MB; save the one sheet as CSV."
                )
        tables = {}
        for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            # Some programs write a wrong size, which would cut the sheet short.
            sheet.reset_dimensions()
            rows = (
                Row(line, [_cell_text(cell.value, cell.number_format) for cell in cells])
                for line, cells in enumerate(sheet.iter_rows(), start=1)
            )
            if table := _table(rows, path, is_header, None):
                tables[sheet.title] = table
    except (zipfile.BadZipFile, LookupError, ValueError, OSError, SyntaxError):
        raise StudyError(f"{path} is not a whole .xlsx workbook; save it again as .xlsx or CSV.") from None
    if len(tables) > 1:
        raise StudyError(f"{path} has several sheets that fit ({', '.join(tables)}); keep only one.")
    return next(iter(tables.values()), None)


def _cell_text(value: object, number_format: str | None) -> str:
    # Excel holds 0.053 for a cell that shows 5.3%.
    if type(value) in (int, float) and "%" in _LITERAL_IN_FORMAT.sub("", number_format or ""):
        return f"{Decimal(str(value)).scaleb(2):f}%"
    if isinstance(value, datetime):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def _find_header(rows: Iterable[Row], is_header: HeaderTest) -> list[str] | None:
    for row in islice(rows, _ROWS_ABOVE_HEADER):
        names = [column_name(cell) for cell in row.cells]
        if any(names) and is_header([name for name in names if name]):
            return names
    return None


def _table(rows: Iterator[Row], path: Path, is_header: HeaderTest, separator: str | None) -> UserTable | None:
    names = _find_header(rows, is_header)
    if names is None:
        return None
    named = [index for index, name in enumerate(names) if name]
    header = [names[index] for index in named]
    if len(names) > MAX_COLUMNS:
        raise StudyError(f"{path} has over {MAX_COLUMNS} columns; keep only those that are needed.")
    if repeated := next((name for name in header if header.count(name) > 1), None):
        raise StudyError(f"{path} has two columns named {repeated!r}; rename or remove one.")
    body: list[Row] = []
    for row in rows:
        if not any(row.cells):
            continue
        if separator and any(row.cells[named[-1] + 1 :]):
            raise StudyError(
                f"Line {row.line} of {path} has more cells than the header; "
                f"put quotation marks around a cell that holds {separator!r}."
            )
        if len(body) == MAX_ROWS:
            raise StudyError(f"{path} has over {MAX_ROWS:,} rows; split it.")
        cells = [row.cells[index] if index < len(row.cells) else "" for index in named]
        # Files that were joined end to end repeat their header.
        if any(cells) and [column_name(cell) for cell in cells[:3]] != header[:3]:
            body.append(Row(row.line, cells))
    return UserTable(header, body, separator)
