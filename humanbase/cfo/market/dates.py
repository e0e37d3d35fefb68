"""Read a column of dates, in whichever way it was written, and refuse one that can be read two ways."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime
from functools import lru_cache

from humanbase.errors import UserError
from sim_core.base import quoted

# Every separator is turned into a space before these are tried.
_PLAIN = ("%Y %m %d", "%Y %m", "%m %Y", "%b %Y", "%b %y", "%Y %b", "%d %b %Y", "%d %b %y", "%b %d %Y")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")
_TIME_OF_DAY = re.compile(
    r"[T ,]+\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([AP]M|Z|UTC|[+-]\d\d:?\d\d)?$", re.IGNORECASE
)
_COMPACT = re.compile(r"((?:19|20)\d\d)M?(\d\d)(\d\d)?")
_SERIAL = re.compile(r"\d{5}")
_QUARTER = re.compile(r"(\d{4}) ?Q([1-4])|Q([1-4]) ?(\d{4})", re.IGNORECASE)


def read_dates(cells: Mapping[int, str], source: str) -> dict[int, date]:
    """The date on each line. A month stands for its first day, and a quarter for its last month."""
    readings = [
        {line: _read(cell, formats) for line, cell in cells.items()} for formats in (_DAY_FIRST, _MONTH_FIRST)
    ]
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


def _read(cell: str, numeric_formats: tuple[str, ...]) -> date | None:
    text = re.sub(r"[\s/.,–-]+", " ", _TIME_OF_DAY.sub("", cell[:60])).strip()
    if quarter := _QUARTER.fullmatch(text):
        text = f"{quarter[1] or quarter[4]} {int(quarter[2] or quarter[3]) * 3}"
    elif compact := _COMPACT.fullmatch(text):
        text = " ".join(filter(None, compact.groups()))
    # "January" and "Sept" become "Jan" and "Sep".
    text = re.sub(r"([A-Za-z]{3})[A-Za-z]+", r"\1", text)
    return _first_fit(text, _PLAIN) or _first_fit(text, numeric_formats)


@lru_cache(maxsize=32_768)
def _first_fit(text: str, formats: tuple[str, ...]) -> date | None:
    for pattern in formats:
        try:
            day = datetime.strptime(text, pattern).replace(tzinfo=UTC).date()
        except ValueError:
            continue
        # History lies in the past, so a two-digit year never means a year to come.
        if "%y" in pattern and day.year > datetime.now(UTC).year:
            return day.replace(year=day.year - 100)
        return day if 1800 <= day.year <= 2999 else None
    return None
