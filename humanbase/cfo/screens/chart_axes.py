"""Where a chart's values and months fall among its rows and columns."""

import math
from dataclasses import dataclass

# How far above or below the middle of its row a value may lie, and still be drawn in that row.
_REACH = 0.45


@dataclass(frozen=True)
class ValueAxis:
    """Round ticks, each in the middle of a row, which is where a terminal writes its label."""

    low: float
    step: float
    rows_per_tick: int
    rows: int

    @classmethod
    def fit(cls, low: float, high: float, rows: int) -> "ValueAxis":
        """The axis that spreads the values over the most rows."""
        if high - low < 1e-6:
            high = low + max(abs(low) * 0.1, 1)
        power = math.floor(math.log10(high - low))
        steps = [factor * 10.0**scale for scale in range(power - 1, power + 2) for factor in (1, 2, 2.5, 5)]
        spacings = range(1 if rows < 7 else 2 if rows < 16 else 3, min(5, rows // 2 + 1) + (rows < 7))
        axes = [
            cls(math.floor(low / step + _REACH / spacing) * step, step, spacing, rows)
            for step in steps
            for spacing in spacings
            if spacing < rows
        ]
        fitting = [axis for axis in axes if axis.y(high) >= 0.5 - _REACH]
        return min(fitting or axes[-1:], key=lambda axis: axis.step / axis.rows_per_tick)

    def y(self, value: float) -> float:
        """In rows from the top of the plot."""
        return self.rows - 0.5 - (value - self.low) / self.step * self.rows_per_tick

    def ticks(self) -> dict[int, float]:
        """The labelled values, by row."""
        rows = range(self.rows - 1, -1, -self.rows_per_tick)
        return {row: round(self.low + index * self.step, 9) + 0.0 for index, row in enumerate(rows)}


@dataclass(frozen=True)
class MonthAxis:
    first: int
    last: int
    columns: int

    @property
    def month_width(self) -> float:
        return (self.columns - 1) / max(1, self.last - self.first)

    def x(self, month: float) -> float:
        """In columns from the left of the plot."""
        return 0.5 + (month - self.first) * self.month_width

    def span(self, month: int) -> range:
        """The columns that lie within half a month of this one."""
        return range(max(0, int(self.x(month - 0.5))), min(self.columns, int(self.x(month + 0.5)) + 1))

    def labels(self) -> str:
        every = next((n for n in (1, 3, 6, 12, 24, 60) if n * self.month_width >= 4), 120)
        line = ""
        for month in range(math.ceil(self.first / every) * every, self.last + 1, every):
            start = int(self.x(month)) - (len(str(month)) - 1) // 2
            start = max(0, min(start, self.columns - len(str(month))))
            if start > len(line) or not line:
                line = line.ljust(start) + str(month)
        return line
