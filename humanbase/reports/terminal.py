"""The comparison as a Rich renderable. Every name goes in as `Text`, so none is read as markup."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from humanbase.analysis.comparison import Comparison, Section
from humanbase.reports.benchmark_report import publishing, report_of
from humanbase.reports.caveats import caveats
from humanbase.reports.tables import Cell, ResultTable, left_out, pairs_table

_WIDEST_PROSE = 110
_GAP = 2
_BLANK = Text()


def comparison_view(comparison: Comparison, *, brief: bool = False) -> RenderableType:
    """It fits the width that it is given. A brief view has only headlines, main tables and published rows."""
    return Group(*_parts(comparison, brief))


def _parts(comparison: Comparison, brief: bool) -> Iterator[RenderableType]:
    for warning in comparison.warnings:
        yield from (_Prose(warning, "bold"), _BLANK)
    for section in comparison.sections:
        yield from _section(comparison, section, brief)
    if (lines := left_out(comparison)) and not brief:
        yield from (_heading("Left out"), _bullets([*lines, *_hints(comparison)]), _BLANK)
    if reports := publishing(comparison):
        yield _heading("Published figures: for reference, not comparable")
    for report in reports:
        yield from (_Prose(report.not_comparable), _BLANK)
        for table in report.published_tables():
            yield from (_Fitted(table), _BLANK)


def _section(comparison: Comparison, section: Section, brief: bool) -> Iterator[RenderableType]:
    report = report_of(section.benchmark)
    yield _heading(f"{section.title} ({section.conditions.hash})")
    yield from (_Prose(section.headline, "bold"), _BLANK, _Fitted(report.main_table(section)), _BLANK)
    if brief:
        return
    if pairs := pairs_table(section):
        yield _Fitted(pairs)
        others = (pair for pair in section.pairs if pair is not section.leading_pair)
        yield from (_bullets(pair.sentence for pair in others if pair.machine.kind != "policy"), _BLANK)
    for table in report.detail_tables(section) if section.cohorts else ():
        yield from (_Fitted(table), _BLANK)
    if notes := caveats(comparison, section):
        yield from (Text("Read with care", "bold"), _bullets(notes), _BLANK)


def _hints(comparison: Comparison) -> Iterator[str]:
    standings = {standing for cohort in comparison.cohorts for standing in cohort.left_out}
    for purpose in ("practice", "pilot", "demo"):
        if purpose in standings:
            yield f"`--include {purpose}` counts the {purpose} runs."
    if "excluded" in standings:
        yield "`--no-exclusions` shows the results without exclusions."
    if "awaiting_review" in standings:
        yield "`humanbase study review` settles the answers that await review."


def _heading(title: str) -> RenderableType:
    return Padding(Rule(Text(title, "bold"), align="left", style="dim"), (0, 0, 1, 0))


def _bullets(lines: Iterable[str]) -> RenderableType:
    grid = Table.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(max_width=_WIDEST_PROSE, overflow="fold")
    for line in lines:
        grid.add_row("•", Text(line))
    return grid if grid.rows else Group()


@dataclass(frozen=True)
class _Prose:
    text: str
    style: str = ""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from Text(self.text, self.style).wrap(console, min(options.max_width, _WIDEST_PROSE))


@dataclass(frozen=True)
class _Fitted:
    """Details stand after their figures where there is room, and beneath them where there is not."""

    table: ResultTable

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        table = self.table
        rows = [row.as_cells() for row in table.rows]
        columns = list(zip(*rows, strict=True))
        wide = [
            max(len(heading), *(len(str(cell)) for cell in cells))
            for heading, cells in zip(table.headings, columns, strict=True)
        ]
        stacked = sum(wide) + _GAP * (len(wide) - 1) > options.max_width
        drawn = Table(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), border_style="dim"
        )
        for index, (heading, cells) in enumerate(zip(table.headings, columns, strict=True)):
            if index == 0 or (table.remarks and index == len(columns) - 1):
                drawn.add_column(Text(heading), overflow="fold")
            else:
                # A figure is never wrapped or cut: names and headings give way.
                words = [word[:14] for word in heading.split()]
                width = max(map(len, chain(words, *cells))) if stacked else None
                drawn.add_column(Text(heading), justify="right", width=width, overflow="fold")
        for row, row_cells in zip(table.rows, rows, strict=True):
            drawn.add_row(
                *(_text(cell, stacked) for cell in row_cells), style="bold" if row.is_people else None
            )
        yield from (Text(table.title, "bold"), drawn)
        if table.caption:
            yield _Prose(table.caption, "dim")


def _text(cell: Cell, stacked: bool) -> Text:
    detail = f"\n{cell.detail}" if stacked else f" ({cell.detail})"
    return Text.assemble(cell.text, (detail if cell.detail else "", "dim not bold"))
