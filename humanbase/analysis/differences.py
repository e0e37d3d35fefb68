"""The paired difference between people and a machine: its interval, its test and what follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, sqrt
from typing import Literal

from humanbase.analysis.intervals import (
    ALPHA,
    Interval,
    Sample,
    rate_interval,
    score_interval,
    survival_of,
    t_interval,
    totals,
)

Verdict = Literal["people_ahead", "machine_ahead", "inconclusive"]


@dataclass(frozen=True)
class Difference:
    """People minus the machine. The two sides are weighted alike, so `gap` is their plain difference."""

    people: float
    machine: float
    gap: float
    interval: Interval | None = None
    test: str | None = None
    p: float | None = None

    @property
    def verdict(self) -> Verdict:
        """A side is ahead only where the interval and the test both say so."""
        if self.interval is None or self.p is None or self.p >= ALPHA or not self.excludes_zero:
            return "inconclusive"
        return "people_ahead" if self.gap > 0 else "machine_ahead"

    @property
    def excludes_zero(self) -> bool:
        return self.interval is not None and (self.interval.low > 0 or self.interval.high < 0)


def rate_difference(people: Sample, machine_values: Sequence[float]) -> Difference:
    """Newcombe's paired interval, on effective sizes. `machine_values` line up with the people's runs."""
    machine, gaps = _sides(people, machine_values)
    if people.unit_count < 2:
        return Difference(people.mean, machine.mean, gaps.mean)
    correlation = _correlation(people, machine, gaps)
    if correlation > 0:
        # Newcombe's correction, without which sides that agree on every item would leave no interval.
        spread = sqrt(people.mean * (1 - people.mean) * machine.mean * (1 - machine.mean))
        correlation = max(0.0, correlation - 1 / (2 * len(gaps.values) * spread))
    theirs = None if _one_item(people) else rate_interval(machine)
    interval = _combined(people, rate_interval(people), machine, theirs, correlation)
    return Difference(people.mean, machine.mean, gaps.mean, interval, *_rate_test(gaps))


def score_difference(people: Sample, machine_values: Sequence[float]) -> Difference:
    """The paired t interval, widened as each side's own interval is."""
    machine, gaps = _sides(people, machine_values)
    if people.unit_count < 2 or not any(gaps.values):
        return Difference(people.mean, machine.mean, gaps.mean)
    ours = score_interval(people) or _if_some_had_survived(people, like=machine)
    theirs = score_interval(machine) or _if_some_had_survived(machine, like=people)
    correlation = _correlation(people, machine, gaps)
    interval = _combined(people, ours, machine, None if _one_item(people) else theirs, correlation)
    return Difference(people.mean, machine.mean, gaps.mean, interval.joined(t_interval(gaps)), *_t_test(gaps))


def mean_difference(people: Sample, machine_values: Sequence[float]) -> Difference:
    """The plain paired t interval."""
    machine, gaps = _sides(people, machine_values)
    if people.unit_count < 2:
        return Difference(people.mean, machine.mean, gaps.mean)
    return Difference(people.mean, machine.mean, gaps.mean, t_interval(gaps), *_t_test(gaps))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for making several comparisons."""
    adjusted, floor = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


def _sides(people: Sample, machine_values: Sequence[float]) -> tuple[Sample, Sample]:
    gaps = [ours - theirs for ours, theirs in zip(people.values, machine_values, strict=True)]
    return people.with_values(machine_values), people.with_values(gaps)


def _one_item(people: Sample) -> bool:
    """Then the machine's one result is taken as given, and the difference holds for that item alone."""
    return people.topics is not None and len(set(people.topics)) == 1


def _if_some_had_survived(zeros: Sample, like: Sample) -> Interval:
    """A side that always scored 0 shows no scale of its own, so it borrows the other side's survivors'."""
    most = rate_interval(zeros).high * like.mean / survival_of(like).mean
    return Interval(min(0.0, most), max(0.0, most))


def _correlation(people: Sample, machine: Sample, gaps: Sample) -> float:
    if not (people.variance and machine.variance):
        return 0.0
    covariance = (people.variance + machine.variance - gaps.variance) / 2
    return max(-1.0, min(1.0, covariance / sqrt(people.variance * machine.variance)))


def _combined(
    people: Sample, ours: Interval, machine: Sample, theirs: Interval | None, correlation: float
) -> Interval:
    """An interval for a difference from those of its two sides (the method of variance recovery)."""

    def margin(one: float, other: float) -> float:
        return sqrt(max(0.0, one**2 + other**2 - 2 * correlation * one * other))

    theirs = theirs or Interval(machine.mean, machine.mean)
    gap = people.mean - machine.mean
    return Interval(
        gap - margin(people.mean - ours.low, theirs.high - machine.mean),
        gap + margin(ours.high - people.mean, machine.mean - theirs.low),
    )


def _rate_test(gaps: Sample) -> tuple[str, float]:
    if not gaps.clusterings and set(gaps.values) <= {-1, 0, 1}:
        return "McNemar mid-p test", mid_p(gaps.values.count(1), gaps.values.count(-1))
    if abs(gaps.mean) == 1:
        # One side always succeeded and the other never did. Each cluster counts once a side.
        clusters = gaps.degrees_of_freedom + 1
        return "Fisher's exact test on clusters", 2 / comb(2 * clusters, clusters)
    return _t_test(gaps)


def _t_test(gaps: Sample) -> tuple[str, float]:
    """Where the gaps have no spread t is undefined, and each of the fewest clusters has a vote instead."""
    from scipy.special import stdtr

    if not gaps.variance:
        voters = min(gaps.clusterings, key=lambda labels: len(set(labels)), default=gaps.units)
        votes = totals(voters, gaps.values).values()
        return "mid-p sign test", mid_p(sum(vote > 0 for vote in votes), sum(vote < 0 for vote in votes))
    p = 2 * float(stdtr(gaps.degrees_of_freedom, -abs(gaps.mean) / sqrt(gaps.variance)))
    return "cluster-robust paired t test" if gaps.clusterings else "paired t test", p


def mid_p(ahead: int, behind: int) -> float:
    from scipy.special import bdtr

    if ahead == behind:
        return 1.0
    fewer, votes = min(ahead, behind), ahead + behind
    return float(bdtr(fewer, votes, 0.5) + (bdtr(fewer - 1, votes, 0.5) if fewer else 0.0))
