"""People against each machine player, on the items that both played."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import fsum

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.differences import Difference, holm
from humanbase.analysis.intervals import ALPHA, Sample
from humanbase.analysis.measures import Measure, PrimaryOutcome
from humanbase.analysis.wins import Wins, count_wins


@dataclass(frozen=True)
class Pair:
    """`humans` and `machine` hold only the shared items, and `overall` has their means over all their runs.

    `holm_p` corrects the primary test for there being several machines. `margin` is that of equivalence.
    """

    humans: Cohort
    machine: Cohort
    declared: PrimaryOutcome
    differences: dict[str, Difference]
    wins: Wins
    overall: tuple[float, float]
    margin: float | None
    holm_p: float | None = None

    @property
    def items(self) -> int:
        return len(self.humans.items)

    @property
    def outcome(self) -> Measure:
        return self.declared.measure

    @property
    def means(self) -> Difference:
        return self.differences[self.outcome.name]

    @property
    def primary(self) -> Difference:
        """What the verdict rests on."""
        return self.wins.difference if self.declared.by_wins else self.means

    @property
    def equivalent(self) -> bool | None:
        """Whether the whole interval lies within the margin. None without a margin."""
        interval = self.primary.interval
        return None if self.margin is None else bool(interval and max(map(abs, interval)) < self.margin)

    @property
    def fails_holm(self) -> bool:
        return self.holm_p is not None and self.holm_p >= ALPHA


def pair_up(
    humans: Cohort, machines: Sequence[Cohort], primary: PrimaryOutcome, margin: float | None = None
) -> list[Pair]:
    pairs = [_pair(humans, machine, primary, margin) for machine in machines if humans.items & machine.items]
    tested = {
        index: pair.primary.p
        for index, pair in enumerate(pairs)
        if pair.machine.kind != "policy" and pair.primary.p is not None
    }
    if len(tested) > 1:
        for index, corrected in zip(tested, holm(list(tested.values())), strict=True):
            pairs[index] = replace(pairs[index], holm_p=corrected)
    return pairs


def aligned(humans: Cohort, machine: Cohort, measure: Measure) -> tuple[Sample, list[float]]:
    """The people's runs, and beside each the machine's mean on that item. It must have played them all."""
    means = {item: fsum(values) / len(values) for item, values in machine.values_by_item(measure).items()}
    ours = Sample(humans.values(measure), humans.players, humans.clusters, by_unit=not measure.is_rate)
    return ours, [means[each.run.item] for each in humans.runs]


def _pair(humans: Cohort, machine: Cohort, primary: PrimaryOutcome, margin: float | None) -> Pair:
    ours, theirs = humans.on(machine.items), machine.on(humans.items)
    differences = {
        each.name: each.difference(*aligned(ours, theirs, each), (ours.ceiling(each), theirs.ceiling(each)))
        for each in humans.measures
    }
    results = Sample(ours.values(primary.wins_on), ours.players, ours.clusters)
    items = [each.run.item for each in ours.runs]
    wins = count_wins(results, items, theirs.values_by_item(primary.wins_on), primary.wins_on.direction)
    overall = humans.measured(primary.measure).mean, machine.measured(primary.measure).mean
    return Pair(ours, theirs, primary, differences, wins, overall, margin)
