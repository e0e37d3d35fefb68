"""How the figures of each kind of outcome are written."""

from collections.abc import Callable
from dataclasses import dataclass
from math import floor, log10

from humanbase.analysis.intervals import Interval
from humanbase.benchmark.interface import Metric
from humanbase.formats import dollars, hundredths


@dataclass(frozen=True)
class Notation:
    """How a figure is written, the value that it then shows, and the unit that follows it."""

    figure: Callable[[float], str]
    rounded: Callable[[float], float]
    unit: str = ""
    between: str = " to "

    def __call__(self, value: float) -> str:
        return self.figure(value) + self.unit

    def seems_to_miscount(self, first: float, second: float) -> bool:
        """Whether the two figures, as they are written, differ by something other than their written gap."""
        return self.figure(self.rounded(first) - self.rounded(second)) != self.figure(first - second)

    def bounds(self, interval: Interval) -> str:
        return self.between.join(map(self.figure, interval))

    def span(self, interval: Interval) -> str:
        return self.bounds(interval) + self.unit


def _whole_percent(share: float) -> float:
    return round(share, 3) if 0 < share < 0.01 or 0.99 < share < 1 else int(100 * share + 0.5 + 1e-9) / 100


def _places(value: float) -> int:
    """For three significant figures and at least one decimal. Beyond twelve there is only rounding error."""
    return min(12, max(1, 2 - floor(log10(abs(value))))) if value else 1


def _amount(value: float) -> str:
    size = f"{abs(value):,.{_places(value)}f}".rstrip("0").removesuffix(".")
    return f"−{size}" if value < 0 and size != "0" else size


def _dollars(amount: float) -> str:
    if abs(amount) >= 100 or not round(amount, 2):
        return dollars(amount)
    return f"{'−' * (amount < 0)}${abs(amount):.2f}"


def _shown_dollars(amount: float) -> float:
    sizes = ((7, 1e9), (5, 1e6), (3, 1e3), (0, 100))
    return round(amount, next((-n for n, size in sizes if abs(amount) >= size), 2))


PERCENT = Notation(hundredths, _whole_percent, "%", "–")
POINTS = Notation(hundredths, _whole_percent, " points")
DOLLARS = Notation(_dollars, _shown_dollars)


def notation(metric: Metric) -> Notation:
    amount = Notation(_amount, lambda value: round(value, _places(value)), f" {metric.unit}".rstrip())
    return {"rate": PERCENT, "score": DOLLARS, "amount": amount}[metric.kind]


def achieved(metric: Metric, value: float, runs: int) -> str:
    """As in "scored $40.0M on average". A single run has no average."""
    words = metric.achieved.format(notation(metric)(value))
    return words.removesuffix(" on average") if runs == 1 else words


def heading(metric: Metric) -> str:
    """For a table, a chart or the methods."""
    return metric.title + " (lower is better)" * metric.lower_is_better


def gap_notation(metric: Metric) -> Notation:
    return POINTS if metric.kind == "rate" else notation(metric)
