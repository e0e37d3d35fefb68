"""Read market series from files: FRED downloads, or one wide table with a column a series."""

from collections.abc import Collection, Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path

from humanbase.cfo.market.dates import read_dates
from humanbase.cfo.market.frozen import Series, monthly, series_name
from humanbase.cfo.market.numbers import decimal_mark, is_missing, read_number
from humanbase.errors import UserError
from sessions.tables import read_table
from sim_core.base import quoted
from sim_core.series import INDUSTRY_SERIES, KNOWN_SERIES

MAX_SERIES = 100
MAX_NAME = 60
_DATE_COLUMNS = ("observation_date", "date", "month", "period", "quarter")
_ANY_VALUE = (-1e15, 1e15)
# The rules read these, so a slip of units would change every result without a sign.
_PLAUSIBLE = {
    "vix": (1, 200),
    "fed_funds_rate": (-5, 50),
    "treasury_2y": (-5, 50),
    "consumer_charge_off_rate": (0, 50),
    "personal_loan_rate_24m": (1, 100),
}


def read_market_files(paths: Iterable[Path]) -> list[Series]:
    """Where two files hold the same series, the later one's is kept."""
    return list({series.name: series for path in paths for series in read_market_file(path)}.values())


def read_market_file(path: Path) -> list[Series]:
    table = read_table(path, _is_header, "a 'date' or 'month' column and a column for each series")
    date_column = next(name for name in _DATE_COLUMNS if name in table.header)
    columns = {name: {row.line: row.cells[at] for row in table.rows} for at, name in enumerate(table.header)}
    dated = columns.pop(date_column)
    filled = {
        name: {line: cell for line, cell in cells.items() if not is_missing(cell)}
        for name, cells in columns.items()
    }
    mark = decimal_mark((cell for cells in filled.values() for cell in cells.values()), table.separator)
    if mark is None:
        raise UserError(
            f"In {path}, numbers such as 1,234 could be thousands or decimals; "
            "save it as a comma-separated file with decimal points."
        )
    series = {name: cells for name, cells in filled.items() if _is_series(name, cells.values(), mark)}
    _check_names(list(series), path)
    # A line without values, such as a footnote, needs no date.
    dates = read_dates({line: dated[line] for cells in series.values() for line in cells}, str(path))
    return [_series(series_name(name), cells, dates, mark, path) for name, cells in series.items()]


def _is_header(names: list[str]) -> bool:
    return len(names) > 1 and any(name in _DATE_COLUMNS for name in names)


def _is_series(column: str, cells: Collection[str], mark: str) -> bool:
    """Not an empty column, a second date, or remarks."""
    if column in (*_DATE_COLUMNS, "year") or not cells:
        return False
    return series_name(column) in KNOWN_SERIES or any(read_number(cell, mark) is not None for cell in cells)


def _check_names(columns: list[str], path: Path) -> None:
    names = [series_name(column) for column in columns]
    if not names:
        raise UserError(f"{path} holds no values; check that it is the right file.")
    if len(names) > MAX_SERIES:
        raise UserError(f"{path} has over {MAX_SERIES} series; keep only those that are needed.")
    for name in names:
        if names.count(name) > 1:
            raise UserError(f"{path} has two columns for {name}; remove one.")
        if name in INDUSTRY_SERIES:
            raise UserError(
                f"{path} has a column {name}, which the simulation makes itself; rename or remove it."
            )
        if len(name) > MAX_NAME:
            raise UserError(f"{path} has a column {quoted(name)} of over {MAX_NAME} characters; rename it.")


def _series(name: str, cells: dict[int, str], dates: dict[int, date], mark: str, path: Path) -> Series:
    low, high = _PLAUSIBLE.get(name, _ANY_VALUE)
    observations: dict[date, Decimal] = {}
    for line, cell in cells.items():
        value = read_number(cell, mark)
        found = f"Line {line} of {path} has {quoted(cell)} for {name}"
        if value is None:
            raise UserError(f"{found}, which is not a number like the others; correct it or leave it empty.")
        if not low <= value <= high:
            raise UserError(f"{found}, outside {low:g} to {high:g}; give rates in percent (5.33 for 5.33%).")
        if observations.setdefault(dates[line], value) != value:
            raise UserError(f"{found}, but an earlier line has another value for that date; keep one.")
    values = monthly(observations)
    if name in _PLAUSIBLE and len(values) >= 40 and 0 < max(values.values()) < 0.2:
        raise UserError(f"In {path}, {name} looks like fractions; give rates in percent (5.33 for 5.33%).")
    return Series(name, values, path.name)
