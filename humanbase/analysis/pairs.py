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
    """`humans` and `machine` hold only the shared items, and `overall` has their means over all their runs.

    `holm_p` corrects the primary test for there being several machines. `margin` is that of equivalence.
    """

    humans: Cohort
    machine: Cohort
    outcome: Measure
    differences: dict[str, Difference]
    overall: tuple[float, float]
    margin: float | None
    holm_p: float | None = None

    @property
    def items(self) -> int:
        return len(self.humans.items)

    @property
    def primary(self) -> Difference:
        return self.differences[self.outcome.name]

    @property
    def equivalent(self) -> bool | None:
        """Whether the whole interval lies within the margin. None without a margin."""
        interval = self.primary.interval
        return None if self.margin is None else bool(interval and max(map(abs, interval)) < self.margin)

    @property
    def fails_holm(self) -> bool:
        return self.holm_p is not None and self.holm_p >= ALPHA

    @property
    def sentence(self) -> str:
        outcome, difference, item = self.outcome, self.primary, self.humans.benchmark.item_name
        shared = f"the one {item}" if self.items == 1 else f"the {counted(self.items, item)}"
        facts = (
            f"On {shared} that both played, {people(self.humans.people)} "
            f"{outcome.achieved.format(outcome.written(difference.people))} and {self.machine.label} "
            f"{outcome.written(difference.machine)}: a gap of {outcome.gap_written(difference.gap)}"
        )
        if outcome.gap_written.seems_to_miscount(difference.people, difference.machine):
            facts += ", worked out before rounding"
        if self.humans.people == 1:
            ending = ". One person gives no interval, so nothing follows about people in general."
        elif difference.interval is None or difference.p is None:
            ending = ". The gap never varied, so it has no interval and the result is inconclusive."
        else:
            evidence = (
                f"95% interval {outcome.gap_written.span(difference.interval)}; {p_value(difference.p)}"
            )
            ending = f" ({evidence}). {self._conclusion()}{self._equivalence()}"
        return f"{facts}{ending}{self._against_overall()}"

    def _against_overall(self) -> str:
        """Why a figure here is not the one in the table of outcomes."""
        written, item = self.outcome.written, self.humans.benchmark.item_name
        names, shared = ("people", self.machine.name), (self.primary.people, self.primary.machine)
        sides = zip(names, map(written, self.overall), map(written, shared), strict=True)
        others = [f"{whole} for {name}" for name, whole, here in sides if whole != here]
        if not others:
            return ""
        return (
            f" Over all runs the figure is {' and '.join(others)}; here only shared {item}s count, each as "
            "often as people played it."
        )

    def _equivalence(self) -> str:
        if self.margin is None or self.primary.interval is None:
            return ""
        margin, (low, high) = f"the margin of {self.outcome.gap_written(self.margin)}", self.primary.interval
        if self.equivalent:
            return f" The whole interval lies within {margin}, so the two match."
        if low > self.margin or high < -self.margin:
            return f" The whole interval lies beyond {margin}, so the two do not match."
        return f" The interval reaches beyond {margin}, so a match cannot be concluded."

    def _conclusion(self) -> str:
        difference = self.primary
        if difference.verdict == "inconclusive":
            if self.equivalent:
                return "Neither side is shown to be ahead."
            if difference.excludes_zero or (difference.p is not None and difference.p < ALPHA):
                return "The result is inconclusive: the interval and the test disagree, so it is borderline."
            return "The result is inconclusive, which does not mean that they are equal."
        verdict = "People did better" if difference.verdict == "people_ahead" else "People did worse"
        if self.items == 1:
            verdict += f" on this {self.humans.benchmark.item_name}, which says nothing of others"
        if self.holm_p and self.fails_holm:
            verdict += f", though not after correcting for several comparisons (Holm {p_value(self.holm_p)})"
        return f"{verdict}."


def pair_up(
    humans: Cohort, machines: Sequence[Cohort], primary: Measure, margin: float | None = None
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
    theirs = defaultdict(list)
    for each, value in zip(machine.runs, machine.values(measure), strict=True):
        theirs[each.run.item].append(value)
    means = {item: fsum(values) / len(values) for item, values in theirs.items()}
    ours = Sample(humans.values(measure), humans.players, humans.clusters, by_unit=not measure.is_rate)
    return ours, [means[each.run.item] for each in humans.runs]


def _pair(humans: Cohort, machine: Cohort, primary: Measure, margin: float | None) -> Pair:
    ours, theirs = humans.on(machine.items), machine.on(humans.items)
    measures = measures_of(humans.benchmark)
    differences = {each.name: each.difference(*aligned(ours, theirs, each)) for each in measures}
    overall = humans.measured(primary).mean, machine.measured(primary).mean
    return Pair(ours, theirs, primary, differences, overall, margin)
