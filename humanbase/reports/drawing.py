"""What the report's charts share: size, colours, and the way from a figure to inline SVG."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from matplotlib import rcParams, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from humanbase.analysis.cohorts import Cohort
from humanbase.formats import Format, dollars

# Narrow enough that the labels are still legible when a phone shows it across its screen.
_WIDTH_INCHES = 4.7
INK, _SOFT = "#24292f", "#57606a"
_LONGEST_LABEL = 40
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
def canvas(height_inches: float) -> Iterator[tuple[Figure, Axes]]:
    """Whatever the user's own matplotlib settings are. Call `as_svg` inside it."""
    with style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # The reader's browser draws the text, so a glyph that matplotlib's font lacks is no loss.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((_WIDTH_INCHES, height_inches), layout="constrained")
        yield figure, figure.add_subplot()


def as_svg(figure: Figure, name: str) -> str:
    """`name` keeps the ids of this chart apart from those of others on the page."""
    drawn = io.StringIO()
    rcParams["svg.hashsalt"] = name
    figure.savefig(drawn, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    svg = drawn.getvalue()
    svg = re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
    return re.sub(r' xmlns(:xlink)?="[^"]*"', "", svg, count=2)


def ticks(axes: Axes, axis: str, written: Format) -> None:
    chosen = axes.xaxis if axis == "x" else axes.yaxis
    # Dollars are written to one decimal place, which a tick at $1.25M would not fit.
    chosen.set_major_locator(
        MaxNLocator(5, steps=[1, 2, 5, 10] if written is dollars else [1, 2, 2.5, 5, 10])
    )
    chosen.set_major_formatter(FuncFormatter(lambda value, _: re.sub(r"\.0+(?=\D)| .*", "", written(value))))
    chosen.grid(True)


def label_rows(axes: Axes, labels: Sequence[str], remarks: Sequence[str] = ()) -> None:
    """Row n lies at height n, counted downwards, with its name above it, where a long one has room."""
    axes.set_yticks([])
    axes.set_ylim(len(labels) - 0.58, -0.58)
    across = axes.get_yaxis_transform()
    for row, label in enumerate(labels):
        if row % 2 == 0:
            axes.axhspan(row - 0.58, row + 0.42, color="#f4f6f8", linewidth=0, zorder=0)
        short = label if len(label) <= _LONGEST_LABEL else f"{label[:20]}…{label[-19:]}"
        axes.text(0.012, row - 0.35, short, transform=across, va="center", in_layout=False)
    for row, remark in enumerate(remarks):
        axes.text(0.99, row - 0.35, remark, transform=across, va="center", ha="right", size=8.5, color=_SOFT)
