"""A chart of figures by month, in which a month with no figure is a gap."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from rich.segment import Segment
from textual.strip import Strip
from textual.widget import Widget

from humanbase.cfo.screens.chart_axes import MonthAxis, ValueAxis
from humanbase.formats import dollars

EIGHTHS = " ▁▂▃▄▅▆▇█"
BRAILLE = 0x2800
BRAILLE_DOTS = ((0x40, 0x04, 0x02, 0x01), (0x80, 0x20, 0x10, 0x08))
MARKS = {"bars": "█", "line": "⠤⠒", "dots": "●"}
Cells = dict[tuple[int, int], str]
Run = tuple[str, str]


@dataclass(frozen=True)
class Series:
    """Series in one chart should differ in kind, so that colour is not all that tells them apart."""

    label: str
    points: Mapping[int, float]
    kind: Literal["bars", "line", "dots"] = "line"


class Chart(Widget):
    DEFAULT_CSS = """
    Chart { height: 1fr; }
    Chart > .chart--label { color: $quiet; }
    Chart > .chart--grid { color: $rule; }
    Chart > .chart--0 { color: $primary; }
    Chart > .chart--1 { color: $accent; }
    Chart > .chart--2 { color: $secondary; }
    """
    COMPONENT_CLASSES = {"chart--label", "chart--grid", "chart--0", "chart--1", "chart--2"}
    _series: Sequence[Series] = ()
    _months: tuple[int, int] | None = None
    _from_zero = True
    _empty = ""
    _drawn: tuple[object, list[list[Run]]] | None = None

    def show(
        self,
        *series: Series,
        months: tuple[int, int] | None = None,
        label: Callable[[float], str] = lambda amount: dollars(amount, brief=True),
        from_zero: bool = True,
        empty: str = "Nothing is known yet.",
    ) -> None:
        """Draw up to three series, later ones on top, over `months` or else the months that they cover."""
        self._series, self._months, self._label = series, months, label
        self._from_zero, self._empty, self._drawn = from_zero, empty, None
        self.refresh(self.size.region)

    def render_line(self, y: int) -> Strip:
        if self._drawn is None or self._drawn[0] != self.size:
            self._drawn = (self.size, list(self._lines()))
        runs = self._drawn[1][y] if y < len(self._drawn[1]) else []
        styles = {part: self.get_component_rich_style(f"chart--{part}") for part in {p for _, p in runs}}
        segments = [Segment(text, styles[part]) for text, part in runs]
        return Strip(segments).adjust_cell_length(self.size.width, self.rich_style)

    def _lines(self) -> Iterator[list[Run]]:
        width, has_legend = self.size.width, len(self._series) > 1
        rows = self.size.height - 1 - has_legend
        known = [month for series in self._series for month in series.points]
        first, last = self._months or (min(known, default=0), max(known, default=0))
        shown = [{m: v for m, v in sorted(s.points.items()) if first <= m <= last} for s in self._series]
        values = [value for points in shown for value in points.values()]
        if not values or rows < 2 or width < 16:
            yield from [[]] * (rows // 2)
            yield [("" if values else self._empty.center(width), "label")]
            return
        values += [0] * self._from_zero
        up = ValueAxis.fit(min(values), max(values), rows)
        ticks = up.ticks()
        margin = max(5, *(len(self._label(tick)) for tick in ticks.values()))
        along = MonthAxis(first, last, width - margin - 1, any(s.kind == "bars" for s in self._series))
        cells: dict[tuple[int, int], Run] = {}
        for index, (series, points) in enumerate(zip(self._series, shown, strict=True)):
            marks = PAINTERS[series.kind](points, along, up)
            cells.update({place: (mark, str(index)) for place, mark in marks.items()})
        if has_legend:
            yield [(f"  {MARKS[s.kind]} {s.label}", str(index)) for index, s in enumerate(self._series)]
        for row in reversed(range(rows)):
            grid, part = (
                ("  ", "grid") if row not in ticks else (". ", "grid") if ticks[row] else ("__", "label")
            )
            marked = (cells.get((x, row), (grid[x % 2], part)) for x in range(along.room))
            line = groupby(marked, lambda cell: cell[1])
            label = self._label(ticks[row]) if row in ticks else ""
            yield [(f"{label:>{margin}} ", "label"), *(("".join(c[0] for c in run), p) for p, run in line)]
        yield [(f"{'month':>{margin}} {along.labels()}", "label")]


def _bars(points: Mapping[int, float], along: MonthAxis, up: ValueAxis) -> Cells:
    cells: Cells = {}
    zero = round(up.height(0))
    for month, value in points.items():
        if value >= 0:
            # A known zero keeps a sliver, to tell it from a gap.
            full, part = divmod(max(1, round((up.height(value) - zero) * 8)), 8)
            bar = dict(enumerate("█" * full + EIGHTHS[part].strip(), zero))
        else:
            full, part = divmod(max(1, round((zero - up.height(value)) * 2)), 2)
            bar = {zero - 1 - depth: mark for depth, mark in enumerate("█" * full + "▀" * part)}
        cells.update({(x, row): mark for x in along.columns(month) for row, mark in bar.items()})
    return cells


def _line(points: Mapping[int, float], along: MonthAxis, up: ValueAxis) -> Cells:
    dots: dict[tuple[int, int], int] = {}
    places = {m: (along.centre(m) * 2, min(up.height(v) * 4, up.rows * 4 - 1)) for m, v in points.items()}
    for month, (x, y) in places.items():
        from_x, from_y = places.get(month - 1, (x, y))
        steps = int(max(abs(x - from_x), abs(y - from_y))) + 1
        for step in range(steps + 1):
            column, side = divmod(int(from_x + (x - from_x) * step / steps), 2)
            row, level = divmod(int(from_y + (y - from_y) * step / steps), 4)
            dots[column, row] = dots.get((column, row), 0) | BRAILLE_DOTS[side][level]
    return {place: chr(BRAILLE + pattern) for place, pattern in dots.items()}


def _dots(points: Mapping[int, float], along: MonthAxis, up: ValueAxis) -> Cells:
    return {(int(along.centre(m)), min(int(up.height(v)), up.rows - 1)): "●" for m, v in points.items()}


PAINTERS = {"bars": _bars, "line": _line, "dots": _dots}
