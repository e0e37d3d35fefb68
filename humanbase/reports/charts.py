"""The charts that any benchmark can have, and what all share: size, colours and the way to inline SVG."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from humanbase.analysis.cohorts import Cohort, Rate
from humanbase.analysis.comparison import Section
from humanbase.analysis.intervals import Interval, Sample
from humanbase.analysis.pairs import aligned
from humanbase.formats import dollars, listed
from humanbase.reports.notation import DOLLARS, PERCENT, Notation, gap_notation, heading, notation

# matplotlib is slow to load, so that waits until a chart is drawn.
if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Narrow enough that the labels are still legible when a phone shows it across its screen.
_WIDTH_INCHES = 4.7
INK, _SOFT = "#24292f", "#57606a"
_LONGEST_LABEL, _LONGEST_ROW = 40, 58
_ROW_INCHES = 0.46
_GLYPHS = {"o": "●", "s": "■", "D": "◆", "^": "▲", "v": "▼"}
_STYLE = Path(__file__).with_name("templates") / "charts.mplstyle"


@dataclass(frozen=True)
class Pen:
    """Lines differ by dashes and points by shape, so that none rests on colour alone."""

    label: str
    colour: str
    dashes: tuple[float, ...] = ()
    marker: str = "o"
    width: float = 1.6

    @property
    def glyph(self) -> str:
        return _GLYPHS[self.marker]

    @property
    def line_style(self) -> tuple[float, tuple[float, ...]]:
        return 0, self.dashes


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    svg: str
    legend: Sequence[Pen] = ()
    # Whether the legend's keys are points, and not lines.
    points: bool = False


def pens(cohorts: Sequence[Cohort]) -> dict[str, Pen]:
    """People are blue, scripts grey, and other machines take Okabe and Ito's colours, in every chart."""
    colours = cycle(("#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"))
    shapes = cycle((("s", (4, 1.5)), ("D", (1.5, 1.2)), ("^", (6, 1.5, 1.5, 1.5)), ("v", (8, 2))))
    greys = cycle(zip((_SOFT, "#8c959f", INK) * 4, ((1, 2), (5, 3), (2.5, 2), ()) * 3, strict=True))
    chosen = {}
    for cohort in {cohort.name: cohort for cohort in cohorts}.values():
        if cohort.kind == "human":
            chosen[cohort.name] = Pen(cohort.label, "#0b62a8", width=2.6)
        elif cohort.kind == "policy":
            chosen[cohort.name] = Pen(cohort.label, *next(greys), width=1.1)
        else:
            marker, dashes = next(shapes)
            chosen[cohort.name] = Pen(cohort.label, next(colours), dashes, marker, 1.9)
    return chosen


@contextmanager
def canvas(height_inches: float) -> Iterator[tuple["Figure", "Axes"]]:
    """Whatever the user's own matplotlib settings are. Call `as_svg` inside it."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # The reader's browser draws the text, so a glyph that matplotlib's font lacks is no loss.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((_WIDTH_INCHES, height_inches), layout="constrained")
        yield figure, figure.add_subplot()


def as_svg(figure: "Figure", name: str) -> str:
    """`name` keeps the ids of this chart apart from those of others on the page."""
    from matplotlib import rcParams

    drawn = io.StringIO()
    rcParams["svg.hashsalt"] = name
    figure.savefig(drawn, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    svg = drawn.getvalue()
    svg = re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
    return re.sub(r' xmlns(:xlink)?="[^"]*"', "", svg, count=2)


def ticks(axes: "Axes", axis: Literal["x", "y"], written: Notation) -> None:
    def label(value: float, _: object) -> str:
        if written is DOLLARS and abs(value) >= 100:
            return dollars(value, brief=True)
        return written(value) if written is PERCENT else written.figure(value)

    chosen = axes.xaxis if axis == "x" else axes.yaxis
    axes.locator_params(axis, nbins=5, steps=[1, 2, 2.5, 5, 10])
    chosen.set_major_formatter(label)
    chosen.grid(True)


def label_rows(axes: "Axes", labels: Sequence[str], remarks: Sequence[str] = ()) -> None:
    """Row n lies at height n, counted downwards, with its name above it, where a long one has room."""
    axes.set_yticks([])
    axes.set_ylim(len(labels) - 0.58, -0.58)
    across = axes.get_yaxis_transform()
    for row, label in enumerate(labels):
        if row % 2 == 0:
            axes.axhspan(row - 0.58, row + 0.42, color="#f4f6f8", linewidth=0, zorder=0)
        # A long remark takes some of the name's room.
        half = min(_LONGEST_LABEL, _LONGEST_ROW - len(remarks[row]) if remarks else _LONGEST_LABEL) // 2
        short = label if len(label) <= 2 * half else f"{label[:half]}…{label[1 - half :]}"
        axes.text(0.012, row - 0.35, short, transform=across, va="center", in_layout=False)
    for row, remark in enumerate(remarks):
        axes.text(0.99, row - 0.35, remark, transform=across, va="center", ha="right", size=8.5, color=_SOFT)


class _Bar(NamedTuple):
    side: Cohort
    value: float
    interval: Interval | None


def _finding_bars(section: Section, humans: Cohort) -> list[_Bar]:
    outcome, pair = section.outcome, section.leading_pair
    if not pair:
        return [_Bar(humans, humans.measured(outcome).mean, humans.interval(outcome))]
    if section.declared.by_wins:
        wins = pair.wins
        sides = (humans, wins.people), (pair.machine, wins.machine)
        return [_Bar(side, won / wins.items, wins.interval(won, wins.items)) for side, won in sides]
    # The machine's bar counts each item as often as people played it, so its interval does too.
    ours, theirs = aligned(pair.humans, pair.machine, outcome)
    matched = Sample(theirs, ours.units, ours.topics, ours.by_unit)
    interval = outcome.interval(matched, pair.machine.ceiling(outcome)) if pair.items > 1 else None
    if matched.mean == pair.machine.measured(outcome).mean:
        interval = pair.machine.interval(outcome)
    return [
        _Bar(humans, pair.means.people, pair.humans.interval(outcome)),
        _Bar(pair.machine, pair.means.machine, interval),
    ]


def finding_chart(section: Section, humans: Cohort, pen: Mapping[str, Pen]) -> Chart:
    """The figures of the finding as bars, each with its interval."""
    bars, by_wins = _finding_bars(section, humans), section.declared.by_wins and section.leading_pair
    written = PERCENT if by_wins else notation(section.outcome)
    with canvas(0.4 + 0.62 * len(bars)) as (figure, axes):
        for row, (side, value, interval) in enumerate(bars):
            height, colour = row + 0.1, pen[side.name].colour
            axes.barh(height, value, 0.4, color=colour, alpha=0.45)
            if interval:
                axes.plot(interval, [height] * 2, "|-", color=INK, lw=1.3, ms=9, mew=1.3, clip_on=False)
            axes.plot(value, height, "o", color=colour, markersize=8, mec="white", clip_on=False)
        ends = [end for bar in bars for end in (bar.value, *(bar.interval or ()))]
        axes.set_xlim(1.05 * min(0, *ends), 1.02 if written is PERCENT else 1.05 * max(0, *ends) or 1)
        ticks(axes, "x", written)
        figures = [
            written(value) + (f" ({written.span(interval)})" if interval else "")
            for _, value, interval in bars
        ]
        label_rows(axes, [bar.side.label for bar in bars], figures)
        svg = as_svg(figure, f"{section.conditions.hash} finding")
    item, caption = section.benchmark.item_name, []
    if section.leading_pair:
        caption.append(f"Both bars are for the same {item}{'s' * (section.leading_pair.items > 1)}.")
    if any(bar.interval for bar in bars):
        caption.append("A black line shows the 95% interval.")
    if bare := [bar.side.label for bar in bars if not bar.interval]:
        caption.append(f"The runs of {listed(bare)} are too few or too alike to give an interval.")
    title = f"{item.capitalize()}s won" if by_wins else heading(section.outcome).capitalize()
    return Chart(title, " ".join(caption), svg)


def gaps_chart(section: Section, pen: Mapping[str, Pen]) -> Chart:
    outcome = section.outcome
    with canvas(0.7 + _ROW_INCHES * len(section.pairs)) as (figure, axes):
        axes.axvline(0, color=INK, linewidth=0.9)
        for row, pair in enumerate(section.pairs):
            mark = pen[pair.machine.name]
            if pair.means.interval:
                axes.hlines(row, *pair.means.interval, color=mark.colour, linewidth=2.2)
            axes.plot(pair.means.gap, row, mark.marker, color=mark.colour, markersize=7, mec="white")
        reach = 1.04 if outcome.is_rate else max(map(abs, axes.get_xlim()))
        axes.set_xlim(-reach, reach)
        ticks(axes, "x", gap_notation(outcome))
        left, right = ("behind", "ahead")[:: outcome.direction]
        axes.set_xlabel(f"← people {left}\N{EM SPACE}\N{EM SPACE}people {right} →")
        label_rows(axes, [pair.machine.label for pair in section.pairs])
        svg = as_svg(figure, f"{section.conditions.hash} gaps")
    unit = ", in percentage points" if outcome.is_rate else ""
    lines = ", with the 95% interval" * any(pair.means.interval for pair in section.pairs)
    caption = f"People minus each machine on the items that both played{unit}{lines}."
    return Chart(f"The gap in {outcome.title}", caption, svg)


def rates_chart(
    section: Section, title: str, rates: Mapping[str, Mapping[str, Rate]], pen: Mapping[str, Pen]
) -> Chart:
    """`rates` holds each player's rate in each row of the chart."""
    rows, step = list(dict.fromkeys(row for by_row in rates.values() for row in by_row)), 0.55 / len(rates)
    with canvas(0.5 + len(rows) * (0.3 + 0.13 * len(rates))) as (figure, axes):
        for place, (player, by_row) in enumerate(rates.items()):
            mark = pen[player]
            for row, rate in by_row.items():
                height = rows.index(row) - 0.2 + step * (place + 0.5)
                if rate.rate_interval:
                    axes.hlines(height, *rate.rate_interval, color=mark.colour, linewidth=1.3, alpha=0.6)
                axes.plot(rate.rate, height, mark.marker, color=mark.colour, markersize=6.5, mec="white")
        axes.set_xlim(-0.02, 1.02)
        ticks(axes, "x", PERCENT)
        label_rows(axes, rows)
        svg = as_svg(figure, f"{section.conditions.hash} {title}")
    caption = "The share of each player's runs that succeeded, with its 95% interval."
    return Chart(title, caption, svg, [pen[player] for player in rates], points=True)
