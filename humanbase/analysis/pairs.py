"""People against each machine player, on the items that both played."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from humanbase.analysis.cohorts import ITEM_NAMES, Cohort, labelled, topic
from humanbase.analysis.differences import Difference, holm
from humanbase.analysis.intervals import ALPHA
from humanbase.analysis.outcomes import Outcome, outcomes_of
from humanbase.analysis.samples import Sample
from humanbase.analysis.standing import Rulings
from humanbase.formats import counted, p_value, people, span
from sessions.players import PlayerKind


@dataclass(frozen=True)
class Pair:
    """`holm_p` corrects the primary test for there being several models and outside programs."""

    player: str
    kind: PlayerKind
    benchmark: str
    conditions: str
    items: int
    people: int
    people_runs: int
    machine_runs: int
    outcome: Outcome
    differences: dict[str, Difference]
    holm_p: float | None = None

    @property
    def label(self) -> str:
        return labelled(self.player, self.kind)

    @property
    def primary(self) -> Difference:
        return self.differences[self.outcome.name]

    @property
    def sentence(self) -> str:
        outcome, difference, item = self.outcome, self.primary, ITEM_NAMES[self.benchmark]
        shared = f"the one {item}" if self.items == 1 else f"the {counted(self.items, item)}"
        facts = (
            f"On {shared} that both played, {people(self.people)} "
            f"{outcome.achieved.format(outcome.written(difference.people))} "
            f"and {self.label} {outcome.written(difference.machine)}"
        )
        gap = f"a gap of {outcome.gap_written(difference.gap)}"
        if self.people == 1:
            return f"{facts}: {gap}. One person gives no interval, so nothing follows about people at large."
        if difference.interval is None or difference.p is None:
            return f"{facts}: {gap}. It never varied, so it has no interval and the result is inconclusive."
        evidence = f"95% interval {span(difference.interval, outcome.gap_written)}; {p_value(difference.p)}"
        return f"{facts}: {gap} ({evidence}). {self._conclusion()}"

    def _conclusion(self) -> str:
        difference = self.primary
        if difference.verdict == "inconclusive":
            if difference.excludes_zero or (difference.p is not None and difference.p < ALPHA):
                return "The result is inconclusive: the interval and the test disagree, so it is borderline."
            return "The result is inconclusive, which does not mean that they are equal."
        verdict = "People did better" if difference.verdict == "people_ahead" else "People did worse"
        if self.items == 1:
            verdict += f" on this {ITEM_NAMES[self.benchmark]}, which says nothing of others"
        if self.holm_p is not None and self.holm_p >= ALPHA:
            verdict += f", though not after correcting for several comparisons (Holm {p_value(self.holm_p)})"
        return f"{verdict}."


def pair_up(humans: Cohort, machines: Sequence[Cohort], rulings: Rulings, primary: Outcome) -> list[Pair]:
    pairs = [_pair(humans, machine, rulings, primary) for machine in machines if humans.items & machine.items]
    tested = {
        index: pair.primary.p
        for index, pair in enumerate(pairs)
        if pair.kind != "policy" and pair.primary.p is not None
    }
    if len(tested) > 1:
        for index, corrected in zip(tested, holm(list(tested.values())), strict=True):
            pairs[index] = replace(pairs[index], holm_p=corrected)
    return pairs


def aligned(
    humans: Cohort, machine: Cohort, outcome: Outcome, rulings: Rulings
) -> tuple[Sample, list[float]]:
    """The people's runs on shared items, and beside each the machine's mean on that item."""
    theirs = defaultdict(list)
    for run in machine.runs:
        if run.item in humans.items:
            theirs[run.item].append(outcome.value(run, rulings))
    means = {item: fmean(values) for item, values in theirs.items()}
    runs = [run for run in humans.runs if run.item in means]
    ours = Sample(
        [outcome.value(run, rulings) for run in runs],
        [run.player_id for run in runs],
        [topic(run) for run in runs],
        by_unit=not outcome.is_rate,
    )
    return ours, [means[run.item] for run in runs]


def _pair(humans: Cohort, machine: Cohort, rulings: Rulings, primary: Outcome) -> Pair:
    shared = humans.items & machine.items
    runs = [run for run in humans.runs if run.item in shared]
    return Pair(
        player=machine.name,
        kind=machine.kind,
        benchmark=machine.benchmark,
        conditions=machine.conditions,
        items=len(shared),
        people=len({run.player_id for run in runs}),
        people_runs=len(runs),
        machine_runs=sum(run.item in shared for run in machine.runs),
        outcome=primary,
        differences={
            outcome.name: outcome.difference(*aligned(humans, machine, outcome, rulings))
            for outcome in outcomes_of(machine.benchmark)
        },
    )
