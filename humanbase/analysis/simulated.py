"""Simulated studies: who plays what, and how people and a machine are assumed to play."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import inf, log, sqrt
from statistics import fmean
from typing import NamedTuple

import numpy
from numpy.random import Generator, default_rng
from numpy.typing import NDArray

from humanbase.analysis.differences import Ceilings
from humanbase.analysis.intervals import Sample
from humanbase.analysis.measures import Measure
from humanbase.analysis.unseen import NO_CEILING
from humanbase.analysis.wins import count_wins

# The standard deviation of survivors' scores, as a share of their mean. Our careful policies are near it.
_SURVIVORS_SPREAD = 0.08
# Where no trials are on record. A model often fails on the same items again.
HABIT_SHARE = 0.5

Floats = NDArray[numpy.float64]


class Design:
    """Who plays which item, and the item's cluster: one entry in each list for each run by a person."""

    def __init__(self, people: Sequence[Hashable], items: Sequence[Hashable], clusters: Sequence[Hashable]):
        self.person, self.item, self.cluster = (_numbered(labels) for labels in (people, items, clusters))
        self.runs, self.people = len(people), len(set(people))
        labels = self.person.tolist(), self.cluster.tolist()
        self.layouts = {by_unit: Sample([0.0] * self.runs, *labels, by_unit) for by_unit in (False, True)}

    @classmethod
    def assigned(cls, people: int, per_person: int, clusters: Sequence[str]) -> "Design":
        """Like `study invite`, it gives each person the items that have had the fewest people so far."""
        random, times = default_rng(0), numpy.zeros(len(clusters))
        items = []
        for _ in range(people):
            chosen = numpy.argpartition(times + random.random(len(times)), per_person - 1)[:per_person]
            times[chosen] += 1
            items += chosen.tolist()
        who = [run // per_person for run in range(len(items))]
        return cls(who, items, [clusters[item] for item in items])

    @classmethod
    def unshared(cls, people: int, per_person: int) -> "Design":
        """Every run has an item and a cluster to itself."""
        runs = range(people * per_person)
        return cls([run // per_person for run in runs], runs, runs)


def _numbered(labels: Sequence[Hashable]) -> NDArray[numpy.int64]:
    numbers: dict[Hashable, int] = {}
    return numpy.array([numbers.setdefault(label, len(numbers)) for label in labels])


class Recorded(NamedTuple):
    """The values of each side. If `paired`, those in the same place are from the same item."""

    people: Sequence[float]
    machine: Sequence[float]
    paired: bool = False


@dataclass(frozen=True)
class Players:
    """How people and the machine are assumed to play.

    Each run has a hidden, normally distributed merit. `item_share` of its variance comes from the item's
    cluster, which both sides meet, and `person_share` from the person. The merit then gives the outcome: a
    success, one of the `recorded` values of people and of the machine, or a value with the SD `run_spread`.
    With `by_wins` the verdict is on who wins more often. The machine plays each item `trials` times, and
    `habit_share` of its own luck on an item is the same in every trial.
    """

    outcome: Measure
    machine_mean: float
    item_share: float = 0.0
    person_share: float = 0.0
    run_spread: float = 0.0
    recorded: Recorded | None = None
    ceilings: Ceilings = (NO_CEILING, NO_CEILING)
    by_wins: bool = False
    trials: int = 1
    habit_share: float = HABIT_SHARE

    def play(self, design: Design, gap: float, random: Generator) -> tuple[Floats, Floats]:
        """The outcome of each run by a person, and beside it a row of the machine's trials of that item.

        `gap` is people's lead, so it lowers their mean where lower is better.
        """
        if self.recorded and self.recorded.paired and design.runs == design.people == design.item.max() + 1:
            # Whole pairs keep what no share of variance can: a hard seed often ruins both sides.
            people, machine = numpy.array(self.recorded.people), numpy.array(self.recorded.machine)
            drawn = random.integers(len(people), size=design.runs)
            shape = design.runs, self.trials - 1
            again = numpy.where(
                random.random(shape) < self.habit_share,
                drawn[:, None],
                random.integers(len(people), size=shape),
            )
            scale = (self.machine_mean + gap) / people.mean()
            return people[drawn] * scale, machine[numpy.column_stack([drawn, again])]

        def draw(labels: NDArray[numpy.int64], share: float) -> Floats:
            return random.normal(0, sqrt(share), int(labels.max()) + 1)[labels]

        ease, luck = draw(design.cluster, self.item_share), 1 - self.item_share - self.person_share
        ours = ease + draw(design.person, self.person_share) + random.normal(0, sqrt(luck), design.runs)
        own, habit = 1 - self.item_share, self.habit_share if self.trials > 1 else 1
        theirs = (ease + draw(design.item, own * habit))[:, None]
        if self.trials > 1:
            shape = int(design.item.max()) + 1, self.trials
            theirs = theirs + random.normal(0, sqrt(own * (1 - habit)), shape)[design.item]
        means = self.machine_mean + self.outcome.direction * gap, self.machine_mean
        return self._outcomes(ours, means, 0), self._outcomes(theirs, means, 1)

    def _outcomes(self, merits: Floats, means: tuple[float, float], side: int) -> Floats:
        from scipy.special import ndtr

        mean, most = means[side], self.ceilings[0].value
        if self.outcome.kind == "amount" and most is None:
            return mean + self.run_spread * merits
        ranks: Floats = ndtr(merits)
        if self.outcome.is_rate:
            return (ranks > 1 - mean).astype(float)
        if self.outcome.kind == "amount" and most is not None:
            # Survivors reach the ceiling, so what the others fall short by behaves as a score does.
            short = _with_zeros(1 - ranks, most - mean, most - means[1 - side], 2 * self.run_spread**2, most)
            return numpy.asarray(most - short.clip(max=most), dtype=float)
        if self.recorded and mean > 0:
            values = self.recorded.machine if side else self.recorded.people
            return numpy.quantile(values, ranks, method="inverted_cdf") * (mean / fmean(values))
        variance = self.run_spread**2 * (2 if self.machine_mean > 0 else 1)
        return _with_zeros(ranks, mean, means[1 - side], variance)

    def finds(self, design: Design, gap: float, random: Generator) -> bool:
        """Whether one simulated study puts the right side ahead. A negative gap favours the machine."""
        ours, theirs = self.play(design, gap, random)
        sample = design.layouts[not self.outcome.is_rate].with_values(ours.tolist())
        if self.by_wins:
            items = design.item.tolist()
            trials = dict(zip(items, theirs.tolist(), strict=True))
            found = count_wins(sample, items, trials, self.outcome.direction).difference
        else:
            found = self.outcome.difference(sample, theirs.mean(axis=1).tolist(), self.ceilings)
        return found.verdict == ("people_ahead" if gap > 0 else "machine_ahead")

    def widest_gap(self, sign: int) -> float | None:
        """How far people can be ahead (1) or behind (-1), where the outcome has such a limit."""
        if self.outcome.kind == "amount" and self.ceilings[0].value is None:
            return None
        if sign * self.outcome.direction < 0:
            return max(0.0, self.machine_mean)
        most = {"rate": 1.0, "score": None, "amount": self.ceilings[0].value}[self.outcome.kind]
        return None if most is None else max(0.0, most - self.machine_mean)

    def spread(self, per_person: int, gap: float) -> float:
        """The standard deviation of one person's gap, over items of different clusters and with one trial."""
        design = Design.unshared(max(200, 12_000 // per_person), per_person)
        ours, theirs = self.play(design, gap, default_rng(0))
        return float((ours - theirs[:, 0]).reshape(-1, per_person).mean(axis=1).std())


def _with_zeros(ranks: Floats, mean: float, other: float, variance: float, most: float = inf) -> Floats:
    """One side's scores, where `variance` is that of both sides together and `other` the other's mean.

    What the survivors' spread cannot explain comes from failures. They fall on the weaker side until they
    account for half of the gap, and from there on both sides.
    """
    from scipy.special import ndtri

    if mean <= 0:
        return numpy.zeros(ranks.shape)
    weaker, stronger = sorted((mean, max(0.0, other)))
    squares = weaker**2 + stronger**2
    relative = min(_SURVIVORS_SPREAD**2, variance / squares)
    # A side's mean times its survivors' mean, summed over both sides, is what gives that variance.
    products, halfway = (variance + squares) / (1 + relative), (weaker + stronger) / 2
    both = products / (weaker * halfway + stronger**2)
    if mean == stronger > weaker:
        survivors_mean = stronger * both
    else:
        survivors_mean = (
            halfway * both if both >= 1 or mean == stronger else (products - stronger**2) / weaker
        )
    survivors_mean = max(mean, min(most, survivors_mean))
    among_survivors = 1 - (1 - ranks) * survivors_mean / mean
    width = sqrt(log(1 + relative))
    scores = survivors_mean * numpy.exp(width * ndtri(among_survivors.clip(1e-9, 1 - 1e-9)) - width**2 / 2)
    return numpy.where(among_survivors > 0, scores, 0.0)
