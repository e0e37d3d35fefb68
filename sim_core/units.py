"""Money and months. The books hold whole cents; players see dollars, and dates without real years."""

from collections.abc import Callable
from functools import cache

MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
RATE_PLACES = 6


def to_cents(amount: float) -> int:
    return round(amount * 100)


def to_dollars(cents: int) -> float:
    return cents / 100


def percent_of(cents: float, percent: float) -> int:
    return round(cents * percent / 100)


def clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def money(dollars: float) -> str:
    """Whole dollars, as in "$1,500,000" and "-$300"."""
    whole = round(dollars)
    return f"-${-whole:,}" if whole < 0 else f"${whole:,}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def age(months: int) -> str:
    return f"{counted(months, 'month')} old" if months else "up to date"


def between(limits: tuple[float, float], written: Callable[[float], str] = money) -> str:
    """As in "$5 to $7", or "$5" where both ends read the same."""
    return " to ".join(dict.fromkeys(map(written, limits)))


@cache
def date_label(month: int) -> str:
    """Month 27 is "Mar, year 3". Month 0, the eve of the run, is "Dec, year 0"."""
    year, index = divmod(month - 1, 12)
    return f"{MONTH_NAMES[index]}, year {year + 1}"
