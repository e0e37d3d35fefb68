"""The tables that a reviewer asks for next, and the same figures for `compare --json`."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

from humanbase.analysis.background import POOLED, Trait, subgroups
from humanbase.analysis.breakdowns import by_confidence, by_item, by_person, by_position, by_time, learning
from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.comparison import Comparison, Section
from humanbase.formats import UNKNOWN, duration, p_value
from humanbase.reports.notation import gap_notation, notation
from humanbase.reports.tables import Cell, ResultTable, Row, estimate, gap_cell, successes
from sessions.record.values import Json

_MOST_MACHINES = 4
_SMALLEST_WHILE_REVIEWING = 3


def rivals(section: Section) -> list[Cohort]:
    """The machines that stand beside people in a table: the headline's first, then other models."""
    return [pair.machine for pair in (section.leading_pair, *section.other_rivals) if pair][:_MOST_MACHINES]


def breakdown_tables(comparison: Comparison, section: Section) -> Iterator[ResultTable]:
    if not (humans := section.humans):
        return
    item, outcome, machines = section.benchmark.item_name, section.outcome, rivals(section)
    title = outcome.title.capitalize()
    players = ("People", *(machine.label for machine in machines))

    def result(part: Cohort | None) -> Cell | str:
        if not (part and part.runs):
            return UNKNOWN
        return successes(part.success) if outcome.is_rate else notation(outcome)(part.measured(outcome).mean)

    def table(name: str, first: str, parts: Mapping[str, Cohort], caption: str) -> ResultTable:
        rows = [
            Row([key, f"{len(part.runs):,}", result(part), duration(part.median_seconds)])
            for key, part in parts.items()
        ]
        return ResultTable(name, (first, "Runs", title, "Median time"), rows, caption)

    if len(positions := by_position(humans)) > 1:
        yield table("Learning: by place in the order", "Place", positions, _learning(section, humans))
    if ratings := by_confidence(humans, comparison.rulings):
        rate = section.rate
        rows = [
            Row([key, successes(part.success) if rate else result(part)]) for key, part in ratings.items()
        ]
        caption = "People rated their confidence from 1 (lowest) to 5 (highest). Unrated runs are left out."
        headings = "Confidence", (rate or outcome).title.capitalize()
        yield ResultTable(
            f"Confidence against {'success' if rate else outcome.title}", headings, rows, caption
        )
    if not section.benchmark.items_are_seeds and (bands := by_time(humans)):
        rows = [
            Row([band, f"{len(items):,}", *(result(side.on(items)) for side in (humans, *machines))])
            for band, items in bands.items()
        ]
        caption = f"The {item}s are sorted by people's median time on each, with failed runs included."
        yield ResultTable(
            f"{title} against time", ("People's time", f"{item.title()}s", *players), rows, caption
        )
    theirs = [by_item(machine) for machine in machines]
    rows = [
        Row([key, duration(part.median_seconds), result(part), *(result(each.get(key)) for each in theirs)])
        for key, part in by_item(humans).items()
    ]
    caption = f"{title} on each {item} that people played, beside their median time on it."
    yield ResultTable(f"By {item}", (item.title(), "People's time", *players), rows, caption)
    caption = f"People are named by pseudonyms. They may have had different {item}s, so this is no ranking."
    if awaits_review(section):
        caption = "This is held back until every answer is reviewed, since it would show whose is missing."
    yield table("By person", "Person", _by_person(comparison, section, humans), caption)


def awaits_review(section: Section) -> bool:
    """Then a count of someone's runs would tell a reviewer whose answer it is."""
    return bool(section.humans and section.humans.left_out["awaiting_review"])


def _by_person(comparison: Comparison, section: Section, humans: Cohort) -> Mapping[str, Cohort]:
    return {} if awaits_review(section) else by_person(humans, comparison.names)


def smallest_on_screen(section: Section) -> int:
    """For the coordinator's own eyes, groups are pooled only to keep a review blind."""
    return _SMALLEST_WHILE_REVIEWING if awaits_review(section) else 1


def _learning(section: Section, humans: Cohort) -> str:
    change, written = learning(humans, section.outcome), gap_notation(section.outcome)
    if change is None:
        return ""
    evidence = "no interval"
    if change.interval and change.p is not None:
        evidence = f"95% interval {written.span(change.interval)}; {p_value(change.p)}"
    return (
        f"From the earlier half of each person's runs to the later half, {section.outcome.title} changed by "
        f"{'+' * (change.gap > 0)}{written(change.gap)} on average ({evidence})."
    )


def subgroup_table(section: Section, trait: Trait, smallest: int) -> ResultTable:
    outcome, leading, parts = section.outcome, section.leading_pair, subgroups(section, trait, smallest)
    rows = []
    for name, (part, pair) in parts.items():
        cells: list[Cell | str] = [name, f"{part.people:,}", f"{len(part.runs):,}", estimate(part, outcome)]
        rows.append(Row([*cells, gap_cell(pair, outcome) if pair else UNKNOWN] if leading else cells))
    headings = ["Group", "People", "Runs", outcome.title.capitalize(), *["Gap"] * bool(leading)]
    caption = (
        f"The gap is the group minus {leading.machine.label} on that group's own items. " if leading else ""
    )
    caption += "Ranges are 95% intervals, with no correction for looking at several groups."
    if POOLED in parts:
        caption += f" Groups of fewer than {smallest} people are pooled, so that nobody can be picked out."
    return ResultTable(f"By group: {trait.title}", headings, rows, caption)


def subgroups_json(section: Section, trait: Trait) -> list[Json]:
    return [
        {
            "conditions": section.conditions.hash,
            "benchmark": section.benchmark.name,
            "question": trait.name,
            "text": trait.title,
            "answer": name,
            **_figures(section, part),
            "player": pair and pair.machine.name,
            "gap": pair and pair.means.gap,
            "gap_interval": pair and pair.means.interval,
        }
        for name, (part, pair) in subgroups(section, trait, smallest_on_screen(section)).items()
    ]


def breakdowns_json(comparison: Comparison, section: Section, humans: Cohort) -> Json:
    machines = [pair.machine for pair in section.pairs]
    theirs = {machine.name: by_item(machine) for machine in machines}

    def rows(key: str, parts: Mapping[str, Cohort]) -> list[Json]:
        return [{key: name, **_figures(section, part)} for name, part in parts.items()]

    def means(parts: Mapping[str, Cohort | None]) -> Json:
        return {
            name: part.measured(section.outcome).mean for name, part in parts.items() if part and part.runs
        }

    change = learning(humans, section.outcome)
    return {
        "conditions": section.conditions.hash,
        "items": [
            row | {"machines": means({name: parts.get(row["item"]) for name, parts in theirs.items()})}
            for row in rows("item", by_item(humans))
        ],
        "people": rows("player", _by_person(comparison, section, humans)),
        "order": rows("place", by_position(humans)),
        "learning": change and {"change": change.gap, "interval": change.interval, "p": change.p},
        "confidence": rows("confidence", by_confidence(humans, comparison.rulings)),
        "time": [
            {"band": band, "items": sorted(items), **_figures(section, humans.on(items))}
            | {"machines": means({machine.name: machine.on(items) for machine in machines})}
            for band, items in by_time(humans).items()
        ],
    }


def success_json(cohort: Cohort) -> Json:
    figures = asdict(cohort.success)
    return figures if cohort.rate else dict.fromkeys(figures) | {"runs": len(cohort.runs)}


def _figures(section: Section, part: Cohort) -> Json:
    mean = part.measured(section.outcome).mean
    return {
        "people": part.people,
        **success_json(part),
        "mean": mean,
        "median_seconds": part.median_seconds,
    }
