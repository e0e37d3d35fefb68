"""Read a column of dates, in whichever way it was written, and refuse one that can be read two ways."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime
from functools import lru_cache

from dateutil import parser

from humanbase.errors import UserError
from sim_core.base import quoted

_ORDERS = ("dmy", "mdy", "ymd")
_SHORT_NUMBERS = re.compile(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d+)")
_MONTH_AND_YEAR = re.compile(r"[A-Za-z]+[-/. ]+\d\d")
_COMPACT_MONTH = re.compile(r"((?:19|20)\d\d)M?(\d\d)")
_NO_YEAR = datetime(4, 1, 1, tzinfo=UTC)
_SERIAL = re.compile(r"\d{5}")
_QUARTER = re.compile(r"(\d{4})\W?Q([1-4])|Q([1-4])\W?(\d{4})", re.IGNORECASE)


def read_dates(cells: Mapping[int, str], source: str, order: str | None = None) -> dict[int, date]:
    """The date on each line. A month stands for its first day, and a quarter for its last month."""
    read = {
        each: {line: day for line, cell in cells.items() if (day := _read(cell, each))}
        for each in ([order] if order else _ORDERS)
    }
    whole = {each: reading for each, reading in read.items() if len(reading) == len(cells)}
    if not whole:
        line = min(cells.keys() - max(read.values(), key=len).keys())
        cause = (
            "looks like a spreadsheet's day number" if _SERIAL.fullmatch(cells[line]) else "cannot be read"
        )
        raise UserError(
            f"Line {line} of {source} has the date {quoted(cells[line])}, which {cause}; "
            "write dates as 2015-01-31, or months as 2015-01."
        )
    # Two-digit years fit at either end, but a series is written in order of time.
    if "ymd" in whole and not _in_order(whole["ymd"]) and any(map(_in_order, whole.values())):
        del whole["ymd"]
    first, *others = whole.values()
    differing = [line for line in cells for other in others if other[line] != first[line]]
    if not differing:
        return first
    line = differing[0]
    for reading in () if "ymd" in whole else whole.values():
        # Monthly data is dated the 1st; read the other way, it would all fall in Januaries.
        if all(day.day == 1 for day in reading.values()) and len({day.year for day in reading.values()}) > 1:
            return reading
    parts = "the year, the day or the month" if "ymd" in whole else "the day or the month"
    raise UserError(
        f"Line {line} of {source} has the date {quoted(cells[line])}, which is ambiguous: {parts} could come "
        f"first; add --date-order with {' or '.join(whole)}, or write dates as 2015-01-31."
    )


def _in_order(reading: dict[int, date]) -> bool:
    days = [reading[line] for line in sorted(reading)]
    return days in (sorted(days), sorted(days, reverse=True))


def _read(cell: str, order: str) -> date | None:
    """dateutil takes the `order` of 01/02/03 only as a hint, so its answer is checked."""
    text = cell[:60].replace("–", "-")
    numbers = _SHORT_NUMBERS.match(text)
    day = _parse(text, order if numbers else "")
    if day is None or numbers is None:
        return day
    parts = {"d": day.day, "m": day.month, "y": day.year % 100}
    fits = [parts[letter] for letter in order[:2]] == [int(numbers[1]), int(numbers[2])]
    return day if fits and (order != "ymd" or len(numbers[1]) == 2 >= len(numbers[3])) else None


@lru_cache(maxsize=32_768)
def _parse(text: str, order: str) -> date | None:
    if quarter := _QUARTER.fullmatch(text):
        text = f"{quarter[1] or quarter[4]}-{int(quarter[2] or quarter[3]) * 3}"
    elif month := _COMPACT_MONTH.fullmatch(text):
        text = "-".join(month.groups())
    elif _MONTH_AND_YEAR.fullmatch(text):
        text = f"1 {text}"
    elif text.isdigit() and len(text) != 8:
        return None
    try:
        day = parser.parse(
            text, default=_NO_YEAR, dayfirst=order == "dmy", yearfirst=order == "ymd", ignoretz=True
        ).date()
    except (ValueError, ArithmeticError):
        return None
    # History lies in the past, so a two-digit year never means a year to come.
    if str(day.year) not in text and day.year > datetime.now(UTC).year:
        return day.replace(year=day.year - 100)
    return day if 1800 <= day.year <= 2999 else None
