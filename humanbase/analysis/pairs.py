"""People against each machine player, on the items that both played."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import fsum

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.differences import Difference, holm
from humanbase.analysis.intervals import ALPHA, Sample
from humanbase.analysis.measures import Measure, measures_of
from humanbase.formats import counted, p_value, people


@dataclass(frozen=True)
class Pair:
    """Both sides hold only the shared items. `holm_p` corrects the primary test for several machines."""

    humans: Cohort
    machine: Cohort
    outcome: Measure
    differences: dict[str, Difference]
    holm_p: float | None = None

    @property
    def items(self) -> int:
        return len(self.humans.items)

    @property
    def primary(self) -> Difference:
        return self.differences[self.outcome.name]

    @property
    def sentence(self) -> str:
        outcome, difference, item = self.outcome, self.primary, self.humans.benchmark.item_name
        shared = f"the one {item}" if self.items == 1 else f"the {counted(self.items, item)}"
        facts = (
            f"On {shared} that both played, {people(self.humans.people)} "
            f"{outcome.achieved.format(outcome.written(difference.people))} and {self.machine.label} "
            f"{outcome.written(difference.machine)}: a gap of {outcome.gap_written(difference.gap)}"
        )
        if self.humans.people == 1:
            return f"{facts}. One person gives no interval, so nothing follows about people in general."
        if difference.interval is None or difference.p is None:
            return f"{facts}. The gap never varied, so it has no interval and the result is inconclusive."
        evidence = f"95% interval {outcome.gap_written.span(difference.interval)}; {p_value(difference.p)}"
        return f"{facts} ({evidence}). {self._conclusion()}"

    def _conclusion(self) -> str:
        difference = self.primary
        if difference.verdict == "inconclusive":
            if difference.excludes_zero or (difference.p is not None and difference.p < ALPHA):
                return "The result is inconclusive: the interval and the test disagree, so it is borderline."
            return "The result is inconclusive, which does not mean that they are equal."
        verdict = "People did better" if difference.verdict == "people_ahead" else "People did worse"
        if self.items == 1:
            verdict += f" on this {self.humans.benchmark.item_name}, which says nothing of others"
        if self.holm_p is not None and self.holm_p >= ALPHA:
            verdict += f", though not after correcting for several comparisons (Holm {p_value(self.holm_p)})"
        return f"{verdict}."


def pair_up(humans: Cohort, machines: Sequence[Cohort], primary: Measure) -> list[Pair]:
    pairs = [_pair(humans, machine, primary) for machine in machines if humans.items & machine.items]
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
    theirs = defaultdict(list)
    for each, value in zip(machine.runs, machine.values(measure), strict=True):
        theirs[each.run.item].append(value)
    means = {item: fsum(values) / len(values) for item, values in theirs.items()}
    ours = Sample(humans.values(measure), humans.players, humans.clusters, by_unit=not measure.is_rate)
    return ours, [means[each.run.item] for each in humans.runs]


def _pair(humans: Cohort, machine: Cohort, primary: Measure) -> Pair:
    ours, theirs = humans.on(machine.items), machine.on(humans.items)
    measures = measures_of(humans.benchmark)
    return Pair(ours, theirs, primary, {m.name: m.difference(*aligned(ours, theirs, m)) for m in measures})
