"""Who wins more often: the shared items that each side won, with an exact interval and test."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum

from humanbase.analysis.differences import Difference
from humanbase.analysis.intervals import ALPHA, Interval, Labels, Sample, effective_size


@dataclass(frozen=True)
class Wins:
    """Each item counts once. If a side played it several times, it is split as the pairs of runs came out.

    Comparing the sides' means on an item would not do: one run beats the mean of several equal ones more
    often than not, where failures are rare. `worth` is below 1 where items share a person or a cluster, and
    None for a single person, who gives no interval.
    """

    people: float
    machine: float
    items: int
    worth: float | None

    @property
    def decided(self) -> float:
        return self.people + self.machine

    @property
    def ties(self) -> float:
        return round(self.items - self.decided, 9)

    @property
    def exact(self) -> bool:
        return self.worth == 1

    def interval(self, won: float, out_of: float) -> Interval | None:
        """Clopper and Pearson's, for the share that `won` is of `out_of`."""
        from scipy.special import betaincinv

        if not (self.worth and out_of):
            return None
        hits, misses = self.worth * won, self.worth * round(out_of - won, 9)
        return Interval(
            float(betaincinv(hits, misses + 1, ALPHA / 2)) if hits else 0.0,
            float(betaincinv(hits + 1, misses, 1 - ALPHA / 2)) if misses else 1.0,
        )

    @property
    def difference(self) -> Difference:
        """Between the sides' shares of the items that were not tied, with the sign test."""
        from scipy.special import betainc

        share = self.people / self.decided if self.decided else 0.5
        plain = Difference(share, 1 - share, 2 * share - 1)
        if not (self.worth and (interval := self.interval(self.people, self.decided))):
            return plain
        fewer, more = sorted((self.worth * self.people, self.worth * self.machine))
        return replace(
            plain,
            interval=Interval(2 * interval.low - 1, 2 * interval.high - 1),
            test="exact sign test" if self.exact else "sign test on an effective sample size",
            p=min(1.0, 2 * float(betainc(more, fewer + 1, 0.5))),
        )


def count_wins(
    people: Sample, items: Labels, machine: Mapping[Hashable, Sequence[float]], direction: int = 1
) -> Wins:
    """`items` line up with the people's runs, and `machine` has all its results on each of them."""
    runs_on = Counter(items)
    won, lost = [], []
    for ours, item in zip(people.values, items, strict=True):
        pairs = len(machine[item]) * runs_on[item]
        won.append(sum(ours > theirs for theirs in machine[item]) / pairs)
        lost.append(sum(ours < theirs for theirs in machine[item]) / pairs)
    if direction < 0:
        won, lost = lost, won
    worth = _worth(people, items, won, lost) if people.unit_count > 1 else None
    return Wins(round(fsum(won), 9), round(fsum(lost), 9), len(runs_on), worth)


def _worth(people: Sample, items: Labels, won: list[float], lost: list[float]) -> float:
    """How many independent items each decided item is worth (Korn and Graubard)."""
    decided = [run for run in range(len(items)) if won[run] or lost[run]]
    units, topics = ([labels[run] for run in decided] for labels in (people.units, people.topics or items))
    on = [items[run] for run in decided]
    if all(len(set(zip(labels, on, strict=True))) == len(set(labels)) for labels in (units, topics)):
        return 1.0
    shares = Sample([won[run] / (won[run] + lost[run]) for run in decided], units, topics)
    return min(1.0, effective_size(shares) / (fsum(won) + fsum(lost)))
