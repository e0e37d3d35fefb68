"""Where a chart's values and months fall among its rows and columns."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class ValueAxis:
    """Round ticks, each on the lower edge of a row, where its label and grid line are drawn."""

    low: float
    step: float
    rows_per_tick: int
    rows: int

    @classmethod
    def fit(cls, low: float, high: float, rows: int) -> "ValueAxis":
        """The axis that spreads the values over the most rows."""
        if high - low < 1e-9:
            high = low + max(abs(low) * 0.1, 1)
        power = math.floor(math.log10(high - low))
        steps = [factor * 10.0**scale for scale in range(power - 1, power + 2) for factor in (1, 2, 2.5, 5)]
        axes = [
            cls(math.floor(low / step + 1e-9) * step, step, rows_per_tick, rows)
            for step in steps
            for rows_per_tick in range(
                1 if rows < 6 else 2 if rows < 16 else 3, max(2, min(5, rows // 2 + 1))
            )
        ]
        fitting = [axis for axis in axes if axis.height(high) <= rows + 1e-9]
        return min(fitting or axes[-1:], key=lambda axis: axis.step / axis.rows_per_tick)

    def height(self, value: float) -> float:
        """In rows above the bottom of the plot."""
        return (value - self.low) / self.step * self.rows_per_tick

    def ticks(self) -> dict[int, float]:
        rows = range(0, self.rows, self.rows_per_tick)
        return {row: round(self.low + index * self.step, 9) + 0.0 for index, row in enumerate(rows)}


@dataclass(frozen=True)
class MonthAxis:
    first: int
    last: int
    room: int
    has_bars: bool

    @property
    def month_width(self) -> float:
        """Whole columns where there is room, so that all bars are equally wide."""
        width = self.room / (self.last - self.first + 1)
        return min(math.floor(width), 8) if self.has_bars and width >= 2 else width

    def columns(self, month: int) -> range:
        """A bar's columns, which leave a gap to the next where they can."""
        start = int((month - self.first) * self.month_width)
        end = int((month + 1 - self.first) * self.month_width) - (self.month_width >= 2)
        return range(start, max(start + 1, end))

    def centre(self, month: int) -> float:
        if not self.has_bars or self.month_width < 2:
            return (month - self.first + 0.5) * self.month_width
        columns = self.columns(month)
        return columns.start + len(columns) / 2 - 0.01

    def labels(self) -> str:
        every = next((n for n in (1, 3, 6, 12, 24, 60) if n * self.month_width >= 4), 120)
        line = ""
        for month in range(math.ceil(self.first / every) * every, self.last + 1, every):
            start = max(0, int(self.centre(month)) - (len(str(month)) - 1) // 2)
            if start + len(str(month)) <= self.room:
                line = line.ljust(start) + str(month)
        return line
