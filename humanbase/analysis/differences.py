"""The paired difference between people and a machine: its interval, its test and what follows from them."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import comb, erfc, hypot, sqrt
from typing import Literal

from humanbase.analysis.intervals import (
    ALPHA,
    Interval,
    Sample,
    Z,
    rate_interval,
    t_interval,
    totals,
)
from humanbase.analysis.unseen import NO_CEILING, Ceiling, interval_with_unseen, p_with_unseen

Ceilings = tuple[Ceiling, Ceiling]
Verdict = Literal["people_ahead", "machine_ahead", "inconclusive"]

_NO_CEILINGS = NO_CEILING, NO_CEILING
# The steps in which the level of an interval is searched.
_LEVELS = 10**8


@dataclass(frozen=True)
class Difference:
    """People minus the machine. The two sides are weighted alike, so `gap` is their plain difference.

    There is a `p` only with an interval, and it is under ALPHA just when that interval excludes 0.
    """

    people: float
    machine: float
    gap: float
    interval: Interval | None = None
    test: str | None = None
    p: float | None = None
    lower_is_better: bool = False

    @property
    def verdict(self) -> Verdict:
        if self.p is None or self.p >= ALPHA:
            return "inconclusive"
        return "people_ahead" if (self.gap > 0) != self.lower_is_better else "machine_ahead"


def rate_difference(
    people: Sample, machine_values: Sequence[float], ceilings: Ceilings = _NO_CEILINGS
) -> Difference:
    """Newcombe's paired interval, on effective sizes. `machine_values` line up with the people's runs."""
    machine, gaps = _sides(people, machine_values)
    if people.unit_count < 2:
        return Difference(people.mean, machine.mean, gaps.mean)
    correlation = _correlation(people, machine, gaps)
    if correlation > 0:
        # Newcombe's correction, without which sides that agree on every item would leave no interval.
        spread = sqrt(people.mean * (1 - people.mean) * machine.mean * (1 - machine.mean))
        correlation = max(0.0, correlation - 1 / (2 * len(gaps.values) * spread))
    fixed = _one_item(people)

    def newcombe(z: float) -> Interval:
        theirs = None if fixed else rate_interval(machine, z)
        return _combined(people, rate_interval(people, z), machine, theirs, correlation)

    interval, (test, p) = newcombe(Z), _rate_test(gaps)
    # A gap of 0 is ruled out only if both the test and the interval do so. The bolder one gives way.
    if p >= ALPHA:
        interval = interval.joined(Interval(0.0, 0.0))
    elif _holds_zero(interval):
        level = bisect_left(range(_LEVELS), True, key=lambda step: _holds_zero(newcombe(Z * step / _LEVELS)))
        test, p = "inverted Newcombe interval", max(ALPHA, erfc(Z * level / _LEVELS / sqrt(2)))
    return Difference(people.mean, machine.mean, gaps.mean, interval, test, p)


def score_difference(
    people: Sample, machine_values: Sequence[float], ceilings: Ceilings = _NO_CEILINGS
) -> Difference:
    """The paired t interval and test, allowing for unseen runs that would favour either side."""
    machine, gaps = _sides(people, machine_values)
    if people.unit_count < 2 or not (any(people.values) or any(machine.values)):
        return Difference(people.mean, machine.mean, gaps.mean)
    our_fall, our_rise = _surprises(people, ceilings[0], machine)
    their_fall, their_rise = (0.0, 0.0) if _one_item(people) else _surprises(machine, ceilings[1], people)
    below = max(hypot(our_fall, their_rise), gaps.mean - min(gaps.values))
    above = max(hypot(our_rise, their_fall), max(gaps.values) - gaps.mean)
    if not (below or above):
        return Difference(people.mean, machine.mean, gaps.mean)
    p = p_with_unseen(gaps, below if gaps.mean > 0 else above)
    p = max(p, _t_test(gaps)[1]) if gaps.variance else p
    test = f"{'cluster-robust ' * bool(gaps.clusterings)}paired t test with allowance for unseen results"
    interval = interval_with_unseen(gaps, below, above)
    return Difference(people.mean, machine.mean, gaps.mean, interval, test, p)


def mean_difference(
    people: Sample, machine_values: Sequence[float], ceilings: Ceilings = _NO_CEILINGS
) -> Difference:
    """The plain paired t interval. Amounts that lie between 0 and a ceiling are treated as scores are."""
    if ceilings[0].value is not None:
        return score_difference(people, machine_values, ceilings)
    machine, gaps = _sides(people, machine_values)
    plain = Difference(people.mean, machine.mean, gaps.mean)
    if people.unit_count < 2 or not gaps.variance:
        return plain
    test, p = _t_test(gaps)
    return replace(plain, interval=t_interval(gaps), test=test, p=p)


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


def _holds_zero(interval: Interval) -> bool:
    return interval.low <= 0 <= interval.high


def _surprises(side: Sample, ceiling: Ceiling, other: Sample) -> tuple[float, float]:
    """What a side loses when a survivor fails, and what it gains in a run at its ceiling."""
    survival = side.with_values([float(value != 0) for value in side.values]).mean
    fall = (side.mean / survival if survival else 0.0) - min(0.0, *side.values)
    # A side that always scored 0 shows no scale of its own, so it borrows the other's.
    return fall, ceiling.above(max((side if survival else other).values)) - side.mean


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
