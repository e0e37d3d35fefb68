"""Models and outside programs against each other, on the items that both played."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.differences import Difference, holm
from humanbase.analysis.intervals import ALPHA
from humanbase.analysis.measures import PrimaryOutcome
from humanbase.analysis.wins import count_wins


@dataclass(frozen=True)
class MachinePair:
    """In each difference, `first` stands where people otherwise do. The verdict rests on `primary`."""

    first: Cohort
    second: Cohort
    means: Difference
    primary: Difference
    holm_p: float | None = None

    @property
    def items(self) -> int:
        return len(self.first.items)

    @property
    def ahead(self) -> Cohort | None:
        """Nobody chose this pair beforehand, so only a lead that survives Holm's correction counts."""
        if self.holm_p is None or self.holm_p >= ALPHA:
            return None
        return self.first if self.primary.verdict == "people_ahead" else self.second


def machine_pairs(cohorts: Sequence[Cohort], declared: PrimaryOutcome) -> list[MachinePair]:
    machines = [each for each in cohorts if each.kind in ("model", "external")]
    pairs = [
        _pair(one.on(other.items), other.on(one.items), declared)
        for one, other in combinations(machines, 2)
        if one.items & other.items
    ]
    tested = {index: pair.primary.p for index, pair in enumerate(pairs) if pair.primary.p is not None}
    for index, corrected in zip(tested, holm(list(tested.values())), strict=True):
        pairs[index] = replace(pairs[index], holm_p=corrected)
    return pairs


def _pair(first: Cohort, second: Cohort, declared: PrimaryOutcome) -> MachinePair:
    measure = declared.measure
    ours, theirs = (side.values_by_item(measure) for side in (first, second))
    means = measure.difference(
        first.item_means(ours, by_unit=not measure.is_rate),
        second.item_means({item: theirs[item] for item in ours}).values,
        (first.ceiling(measure), second.ceiling(measure)),
    )
    if not declared.by_wins:
        return MachinePair(first, second, means, means)
    items = [each.run.item for each in first.runs]
    wins = count_wins(first.sample(first.values(measure)), items, theirs, measure.direction)
    return MachinePair(first, second, means, wins.difference)
