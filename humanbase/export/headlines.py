"""A data release's table of headlines, from which `reproduce.py` works."""

from collections.abc import Iterator

from humanbase.analysis.comparison import Comparison
from humanbase.export.tables import TableRows
from humanbase.reports.benchmark_report import Column
from humanbase.reports.headline import headline
from humanbase.reports.rows import column_of
from sessions.record.values import Json

_COLUMNS = (
    Column("conditions", "text", "The fingerprint, as in the column pooled_under of runs."),
    Column("title", "text", "The benchmark, and the label of its conditions."),
    Column("outcome", "text", "The column of runs on which the headline rests."),
    Column("kind", "text", "rate, score or amount."),
    Column("by_wins", "boolean", "The verdict is on who wins more often, and not on the gap."),
    Column("wins_on", "text", "The column of runs that decides who wins an item."),
    Column("lowest_wins", "boolean", "In that column, lower is better."),
    Column("ceiling", "number", "Where the outcome's interval takes unseen high results to lie, if known."),
    Column("machine", "text", "The player whom the headline compares people with."),
    Column("has_passes", "boolean", "Runs pass or fail, as the column passed says."),
    Column("clustered", "boolean", "The interval allows for clusters as well as for people."),
    Column("sentence", "text", "The headline as humanbase gives it for these runs."),
)


def headlines_table(comparison: Comparison) -> TableRows:
    return TableRows(_COLUMNS, _rows(comparison))


def _rows(comparison: Comparison) -> Iterator[Json]:
    for section in (section for section in comparison.sections if section.humans):
        pair = section.leading_pair
        outcome, wins_on = section.outcome if pair else section.outcome_alone, section.declared.wins_on
        yield {
            "conditions": section.conditions.hash,
            "title": section.title,
            "outcome": "passed" if outcome.is_rate else column_of(section.benchmark, outcome),
            "kind": outcome.kind,
            "by_wins": bool(pair) and section.declared.by_wins,
            "wins_on": "passed" if wins_on.is_rate else column_of(section.benchmark, wins_on),
            "lowest_wins": wins_on.lower_is_better,
            "ceiling": None if outcome.is_rate else section.ceilings.get(outcome.name),
            "machine": pair and pair.machine.name,
            "has_passes": bool(section.rate),
            "clustered": bool(pair) or not section.benchmark.items_are_seeds,
            "sentence": headline(section),
        }
