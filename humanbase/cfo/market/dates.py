"""Read a column of dates, in whichever way it was written, and refuse one that can be read two ways."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime
from functools import lru_cache

from dateutil import parser

from humanbase.errors import UserError
from sim_core.base import quoted

_YEAR_LAST = re.compile(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+\d")
_MONTH_AND_YEAR = re.compile(r"[A-Za-z]+[-/. ]+\d\d")
_COMPACT_MONTH = re.compile(r"((?:19|20)\d\d)M?(\d\d)")
_NO_YEAR = datetime(4, 1, 1, tzinfo=UTC)
_SERIAL = re.compile(r"\d{5}")
_QUARTER = re.compile(r"(\d{4})\W?Q([1-4])|Q([1-4])\W?(\d{4})", re.IGNORECASE)


def read_dates(cells: Mapping[int, str], source: str) -> dict[int, date]:
    """The date on each line. A month stands for its first day, and a quarter for its last month."""
    readings = [{line: _read(cell, first) for line, cell in cells.items()} for first in ("day", "month")]
    read = [{line: day for line, day in reading.items() if day} for reading in readings]
    whole = [reading for reading in read if len(reading) == len(cells)]
    if not whole:
        line = min(cells.keys() - max(read, key=len).keys())
        cause = (
            "looks like a spreadsheet's day number" if _SERIAL.fullmatch(cells[line]) else "cannot be read"
        )
        raise UserError(
            f"Line {line} of {source} has the date {quoted(cells[line])}, which {cause}; "
            "write dates as 2015-01-31, or months as 2015-01."
        )
    if len(whole) == 1 or whole[0] == whole[1]:
        return whole[0]
    for reading in whole:
        # Monthly data is dated the 1st; read the other way, it would all fall in Januaries.
        if all(day.day == 1 for day in reading.values()) and len({day.year for day in reading.values()}) > 1:
            return reading
    line = next(line for line in cells if whole[0][line] != whole[1][line])
    raise UserError(
        f"Line {line} of {source} has the date {quoted(cells[line])}, where the day or the month could come "
        "first; write dates as 2015-01-31."
    )


def _read(cell: str, first: str) -> date | None:
    """`first` says what 01/02/2015 begins with. dateutil takes that only as a hint, so it is checked."""
    numbers = _YEAR_LAST.match(cell)
    day = _parse(cell[:60].replace("–", "-"), day_first=bool(numbers) and first == "day")
    return None if day and numbers and getattr(day, first) != int(numbers[1]) else day


@lru_cache(maxsize=32_768)
def _parse(text: str, day_first: bool) -> date | None:
    if quarter := _QUARTER.fullmatch(text):
        text = f"{quarter[1] or quarter[4]}-{int(quarter[2] or quarter[3]) * 3}"
    elif month := _COMPACT_MONTH.fullmatch(text):
        text = "-".join(month.groups())
    elif _MONTH_AND_YEAR.fullmatch(text):
        text = f"1 {text}"
    elif text.isdigit() and len(text) != 8:
        return None
    try:
        day = parser.parse(text, default=_NO_YEAR, dayfirst=day_first, ignoretz=True).date()
    except (ValueError, ArithmeticError):
        return None
    # History lies in the past, so a two-digit year never means a year to come.
    if str(day.year) not in text and day.year > datetime.now(UTC).year:
        return day.replace(year=day.year - 100)
    return day if 1800 <= day.year <= 2999 else None
