"""The comparison's tables as plain text cells, which the terminal, HTML, Markdown and LaTeX all lay out."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from humanbase.analysis.cohorts import Cohort, Missing, Rate
from humanbase.analysis.comparison import Comparison, Section
from humanbase.analysis.measures import Measure
from humanbase.analysis.pairs import Pair
from humanbase.analysis.standing import Standing
from humanbase.formats import counted, listed, p_value, people, percent
from humanbase.reports.notation import gap_notation, notation

_VERDICTS = {"people_ahead": "people ahead", "machine_ahead": "people behind", "inconclusive": "inconclusive"}
STANDINGS: dict[Standing, str] = {
    "counted": "counted",
    "repeat": "repeated by someone who already knew the item",
    "practice": "practice",
    "pilot": "pilot",
    "demo": "demo",
    "excluded": "excluded",
    "open": "still open",
    "abandoned": "abandoned",
    "retried": "interrupted and replaced by a retry",
    "fault": "ended by a technical fault",
    "unconfirmed_fault": "reported as faulty and not yet confirmed",
    "awaiting_review": "awaiting review",
    "ungraded": "left without a grade",
}
_MISSING: dict[Missing, tuple[str, str]] = {
    "unfinished": ("was not finished", "were not finished"),
    "awaiting_review": ("awaits review", "await review"),
    "fault": ("ended in a reported or technical fault",) * 2,
    "ungraded": ("could not be graded",) * 2,
}


class Cell(NamedTuple):
    """`detail` goes beneath the text, or after it in brackets."""

    text: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.detail})" if self.detail else self.text


class Row(NamedTuple):
    cells: Sequence[Cell | str]
    is_people: bool = False

    def as_cells(self) -> list[Cell]:
        return [Cell(cell) if isinstance(cell, str) else cell for cell in self.cells]


@dataclass(frozen=True)
class ResultTable:
    """The first column names the row and the others hold figures. With `remarks`, the last holds text."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Row]
    caption: str = ""
    remarks: bool = False


def player_row(cohort: Cohort, cells: Iterable[Cell | str]) -> Row:
    name = Cell(cohort.name, cohort.kind_label or people(cohort.people))
    return Row([name, *cells], cohort.kind == "human")


def estimate(cohort: Cohort, measure: Measure) -> Cell:
    written, interval = notation(measure), cohort.interval(measure)
    return Cell(written(cohort.measured(measure).mean), written.span(interval) if interval else "")


def why_missing(cohort: Cohort) -> str:
    """For the items or runs that have no result, as in "1 awaits review and 2 were not finished"."""
    return listed(
        [f"{count:,} {words[count > 1]}" for why, words in _MISSING.items() if (count := cohort.missing[why])]
    )


def successes(rate: Rate) -> Cell:
    return Cell(percent(rate.rate), f"{rate.successes:,} of {rate.runs:,}")


def players_table(
    section: Section, headings: Sequence[str], cells: Callable[[Cohort], list[Cell | str]], remark: str = ""
) -> ResultTable:
    """The main table: a row for each group, and one for people's repeats."""
    rows = [player_row(cohort, [f"{len(cohort.runs):,}", *cells(cohort)]) for cohort in section.cohorts]
    caption = "Ranges are 95% intervals. Each row covers all of that player's runs."
    if repeats := section.repeats:
        name = Cell("people, repeats", f"{people(repeats.people)}, set apart")
        rows.append(Row([name, f"{len(repeats.runs):,}", *cells(repeats)]))
        caption += " In a repeat, the person knew from an earlier run what to expect, so it enters no result."
    return ResultTable("Outcomes", ("Player", "Runs", *headings), rows, f"{caption} {remark}".strip())


def pairs_table(section: Section) -> ResultTable | None:
    if not section.pairs:
        return None
    primary, item = section.outcome, section.benchmark.item_name
    shown = [primary, *(each for each in section.measures if each.name != primary.name)][:2]
    # A p-value about wins must not stand beside the interval of a gap.
    with_verdict = not section.declared.by_wins
    headings = ["Against", f"{item.title()}s", *(f"Gap in {each.title}" for each in shown)]
    rows = []
    for pair in section.pairs:
        gaps = (gap_cell(pair, each) for each in shown)
        rows.append(
            player_row(pair.machine, [f"{pair.items:,}", *gaps, *[verdict_cell(pair)] * with_verdict])
        )
    caption = (
        f"People minus the machine, on the {item}s that both played, each counted as often as people played "
        "it. So a gap may differ from what the rounded figures above suggest."
    )
    caption += "".join(f" In {each.title}, lower is better." for each in shown if each.lower_is_better)
    if with_verdict:
        headings.append("Verdict")
        tests = f", by {listed(section.tests)}" if section.tests else ""
        caption += f" The verdict is on {primary.title}, the primary outcome{tests}."
    return ResultTable("People against each machine", headings, rows, caption)


def gap_cell(pair: Pair, measure: Measure) -> Cell:
    difference, written = pair.differences[measure.name], gap_notation(measure)
    text = ("+" if difference.gap > 0 else "") + written(difference.gap)
    return Cell(text, written.bounds(difference.interval) if difference.interval else "no interval")


def verdict_cell(pair: Pair) -> Cell:
    verdict = _VERDICTS[pair.primary.verdict]
    if pair.equivalent:
        verdict = "a match" if pair.primary.verdict == "inconclusive" else f"a match; {verdict}"
    elif pair.fails_holm and pair.primary.verdict != "inconclusive" and pair.holm_p:
        return Cell(verdict, f"Holm {p_value(pair.holm_p)}")
    return Cell(verdict, "" if pair.primary.p is None else p_value(pair.primary.p))


def left_out(comparison: Comparison) -> list[str]:
    """A line for each reason, naming whose runs they were, unless that would tell a reviewer."""
    whose: dict[Standing, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for cohort in comparison.cohorts:
        for standing, runs in cohort.left_out.items():
            name = "scripted policies" if cohort.kind == "policy" else cohort.label
            whose[standing]["" if standing == "awaiting_review" else f" by {name}"] += runs
    lines = []
    for standing, meaning in STANDINGS.items():
        if parts := [f"{counted(runs, 'run')}{by}" for by, runs in whose[standing].items()]:
            lines.append(f"{meaning.capitalize()}: {listed(parts)}.")
    return lines
