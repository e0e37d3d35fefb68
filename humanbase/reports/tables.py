"""The comparison's tables as plain text cells, which the terminal, HTML, Markdown and LaTeX all lay out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from humanbase.analysis.cohorts import ITEM_NAMES, KIND_LABELS
from humanbase.analysis.comparison import Comparison, Section
from humanbase.analysis.differences import Difference
from humanbase.analysis.groups import CfoGroup, Group, Rate, WebGroup
from humanbase.analysis.intervals import Interval
from humanbase.analysis.outcomes import OUTCOMES, Outcome
from humanbase.analysis.pairs import Pair
from humanbase.analysis.published import Publication
from humanbase.analysis.standing import MEANINGS, Standing
from humanbase.formats import (
    UNKNOWN,
    Format,
    counted,
    dollars,
    duration,
    listed,
    number,
    p_value,
    people,
    percent,
    span,
)

_VERDICTS = {"people_ahead": "people ahead", "machine_ahead": "people behind", "inconclusive": "inconclusive"}
_GROUPS_ACROSS = 4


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
class Table:
    """The first column names the row, and the others hold figures, but for a last one of `remarks`."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Row]
    caption: str = ""
    remarks: bool = False


def main_table(section: Section) -> Table:
    cfo = section.conditions.benchmark == "cfo"
    rows = [_main_row(group, _name(group)) for group in section.groups]
    caption = "Ranges are 95% intervals. Each row is over all of that player's runs."
    if repeats := section.repeats:
        name = Cell("people, repeats", f"{people(repeats.people or 0)}, set apart")
        rows.append(Row(_main_row(repeats, name).cells))
        caption += (
            f" In repeats a person already knew the {'surges' if cfo else 'task'}; they enter no result."
        )
    if cfo:
        headings = ("Player", "Runs", "Survival", "Mean score", "Median", "Net score", "Owned")
        caption += " Raising money lifts the score, so read it beside net score and the share still owned."
        return Table("Outcomes", headings, rows, caption)
    return Table("Outcomes", ("Player", "Runs", "Tasks", "Success", "Median time"), rows, caption)


def detail_tables(section: Section) -> list[Table]:
    if cfo := [group for group in section.groups if isinstance(group, CfoGroup)]:
        return [_cfo_conduct(cfo)]
    web = [group for group in section.groups if isinstance(group, WebGroup)]
    parts = [web[start : start + _GROUPS_ACROSS] for start in range(0, len(web), _GROUPS_ACROSS)]
    return [_web_conduct(web), *map(_web_breakdown, parts)] if web else []


def pairs_table(section: Section) -> Table | None:
    if not section.pairs:
        return None
    primary, item = section.outcome, ITEM_NAMES[section.conditions.benchmark]
    names = ("survival", "score") if primary.name != "success" else ()
    shown = [OUTCOMES[name] for name in dict.fromkeys((primary.name, *names))][:2]
    headings = ("Against", f"{item.title()}s", *(f"Gap in {each.title}" for each in shown), "Verdict")
    rows = [
        Row([_player(pair), f"{pair.items:,}", *(_gap(pair, each) for each in shown), _verdict(pair.primary)])
        for pair in section.pairs
    ]
    tests = sorted({pair.primary.test for pair in section.pairs if pair.primary.test})
    caption = (
        f"People less the machine, on the {item}s that both played. The verdict is on {primary.title}, the "
        f"primary outcome{f', by {listed(tests)}' if tests else ''}."
    )
    return Table("People against each machine", headings, rows, caption)


def published_table(publication: Publication) -> Table:
    cfo = publication.benchmark == "cfo"
    rows = [
        Row([row.player, f"{row.rate * 100:.4g}%", *([dollars(row.score)] if cfo else []), row.remark])
        for row in publication.rows
    ]
    headings = ("Published", *(("Survival", "Score") if cfo else ("Success",)), "Remark")
    return Table(publication.title, headings, rows, f"Source: {publication.source}.", remarks=True)


def single_scores(section: Section) -> str | None:
    group = section.groups[0] if section.humans else None
    if not isinstance(group, CfoGroup):
        return None
    subject = "Each person's score" if group.runs == group.people else "Each person's mean score"
    return f"{subject}: {listed([dollars(score) for score in group.scores], most=40)}."


def left_out(comparison: Comparison) -> list[str]:
    """A line for each reason, naming whose runs they were."""
    whose: dict[Standing, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for cohort in comparison.cohorts:
        for standing, runs in cohort.left_out.items():
            whose[standing]["scripted policies" if cohort.kind == "policy" else cohort.label] += runs
    lines = []
    for standing, meaning in MEANINGS.items():
        if parts := [f"{counted(runs, 'run')} by {name}" for name, runs in whose[standing].items()]:
            lines.append(f"{meaning.capitalize()}: {listed(parts)}.")
    return lines


def _name(group: Group) -> Cell:
    return Cell(group.group, KIND_LABELS[group.kind] or people(group.people or 0))


def _player(pair: Pair) -> Cell:
    return Cell(pair.player, KIND_LABELS[pair.kind])


def _estimate(value: float, interval: Interval | None, written: Format) -> Cell:
    return Cell(written(value), span(interval, written) if interval else "")


def _gap(pair: Pair, outcome: Outcome) -> Cell:
    difference = pair.differences[outcome.name]
    text = ("+" if difference.gap > 0 else "") + outcome.gap_written(difference.gap)
    interval = span(difference.interval, outcome.gap_written) if difference.interval else "no interval"
    return Cell(text, interval.removesuffix(" points").removesuffix(" months"))


def _verdict(difference: Difference) -> Cell:
    return Cell(_VERDICTS[difference.verdict], "" if difference.p is None else p_value(difference.p))


def _main_row(group: CfoGroup | WebGroup, name: Cell) -> Row:
    rate = _estimate(group.rate, group.rate_interval, percent)
    figures: list[Cell | str]
    if isinstance(group, CfoGroup):
        score = _estimate(group.score, group.score_interval, dollars)
        figures = [
            rate,
            score,
            dollars(group.score_median),
            dollars(group.net_score),
            percent(group.ownership),
        ]
    else:
        figures = [f"{group.items:,}", rate, duration(group.median_seconds)]
    return Row([name, f"{group.runs:,}", *figures], group.kind == "human")


def _cfo_conduct(groups: Sequence[CfoGroup]) -> Table:
    def shares(*values: float) -> str:
        return "/".join(percent(value).removesuffix("%") for value in values) + "%" if values else UNKNOWN

    rows = [
        Row(
            [
                _name(group),
                number(group.months_survived),
                shares(*group.past_surges),
                dollars(group.raised),
                number(group.tool_calls_a_month),
                shares(group.closing_share, group.funding_share, group.passing_share),
                duration(group.median_seconds),
            ],
            group.kind == "human",
        )
        for group in groups
    ]
    headings = ("Player", "Months", "Past each surge", "Raised", "Tools a month", "Close, ask, pass", "Time")
    caption = "Means, but for time, which is the median active time. The actions are shares of the months."
    return Table("How they played", headings, rows, caption)


def _web_conduct(groups: Sequence[WebGroup]) -> Table:
    def of(part: int | None, whole: int) -> str:
        return UNKNOWN if part is None or not whole else f"{part:,} of {whole:,}"

    rows = [
        Row(
            [
                _name(group),
                of(group.called_impossible, group.achievable),
                of(group.failed_on_form, group.runs - group.successes),
                number(group.median_steps),
                number(group.mean_write_requests),
            ],
            group.kind == "human",
        )
        for group in groups
    ]
    headings = ("Player", "Wrongly called impossible", "Failed on form alone", "Median steps", "Mean writes")
    caption = "Out of achievable tasks, and out of failures. A person's steps are clicks and fields typed in."
    if found := groups[0].agreement:
        alpha = "" if found.alpha is None else f" (Krippendorff's alpha {found.alpha:.2f})"
        caption += (
            f" On the {counted(found.tasks, 'task')} that several people did, two of them fared alike "
            f"{percent(found.share)} of the time{alpha}."
        )
    return Table("How they worked", headings, rows, caption)


def _web_breakdown(groups: Sequence[WebGroup]) -> Table:
    def cell(rate: Rate | None) -> Cell:
        return Cell(percent(rate.rate), f"{rate.successes:,} of {rate.runs:,}") if rate else Cell(UNKNOWN)

    sites = sorted({site for group in groups for site in group.by_site})
    kinds = sorted({kind for group in groups for kind in group.by_kind})
    rows = [Row([f"site: {site}", *(cell(group.by_site.get(site)) for group in groups)]) for site in sites]
    rows += [Row([f"kind: {kind}", *(cell(group.by_kind.get(kind)) for group in groups)]) for kind in kinds]
    return Table("Success by site and kind of task", ("Tasks", *(group.label for group in groups)), rows)
