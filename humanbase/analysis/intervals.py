"""95% intervals for a rate and for a mean score."""

from functools import cache
from math import exp, hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

from humanbase.analysis.samples import Sample

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)
# A few clusters cannot show that their runs are unrelated, so they are taken to correlate at least so much.
LEAST_LIKENESS = 0.1
# With two or three people the log scale would give a top in the thousands of times the mean.
_WIDEST_LOG_MARGIN = 1.5


class Interval(NamedTuple):
    low: float
    high: float

    def joined(self, other: "Interval | None") -> "Interval":
        return Interval(min(self.low, other.low), max(self.high, other.high)) if other else self


@cache
def t_critical(degrees_of_freedom: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, 1 - ALPHA / 2))


def wilson(rate: float, size: float) -> Interval:
    """Wilson's score interval. The size may be an effective one, and so a fraction."""
    shrink = Z**2 / size
    centre = (rate + shrink / 2) / (1 + shrink)
    margin = sqrt(shrink * rate * (1 - rate) + shrink**2 / 4) / (1 + shrink)
    return Interval(centre - margin if rate > 0 else 0.0, centre + margin if rate < 1 else 1.0)


def effective_size(outcomes: Sample) -> float:
    """How many independent runs would pin the rate down as well (Korn and Graubard)."""
    runs, rate = len(outcomes.values), outcomes.mean
    if not outcomes.clusterings:
        return runs
    if outcomes.alike or not outcomes.degrees_of_freedom:
        return outcomes.least_size
    size = min(runs, rate * (1 - rate) / outcomes.variance) if outcomes.variance else runs
    size *= (Z / t_critical(outcomes.degrees_of_freedom)) ** 2
    most = 1 / ((1 - LEAST_LIKENESS) / runs + LEAST_LIKENESS / outcomes.least_size)
    return max(outcomes.least_size, min(size, most))


def rate_interval(outcomes: Sample) -> Interval:
    return wilson(outcomes.mean, effective_size(outcomes))


def t_interval(sample: Sample) -> Interval | None:
    """Student's interval, or None where there is no spread to go by."""
    if not sample.variance:
        return None
    margin = t_critical(sample.degrees_of_freedom) * sqrt(sample.variance)
    return Interval(sample.mean - margin, sample.mean + margin)


def score_interval(scores: Sample) -> Interval | None:
    """Student's interval, widened for the bankruptcies and high scores that a small sample often lacks.

    None with one unit, or where every score is 0 and so nothing says what a survivor would score.
    """
    if not scores.degrees_of_freedom or not any(scores.values):
        return None
    interval = _two_part(scores).joined(t_interval(scores))
    if min(scores.values) < 0:
        return interval
    # Scores that stop at 0 and have no ceiling lean right, so the top is also taken on the log scale.
    relative_margin = t_critical(scores.degrees_of_freedom) * sqrt(scores.variance) / scores.mean
    leaning = scores.mean * exp(min(relative_margin, _WIDEST_LOG_MARGIN))
    return Interval(max(0.0, interval.low), max(interval.high, leaning))


def survival_of(scores: Sample) -> Sample:
    return scores.with_values([float(score != 0) for score in scores.values])


def _two_part(scores: Sample) -> Interval:
    """The mean is survival times the survivors' mean: combine an interval for each (Zou and Donner)."""
    survival = survival_of(scores)
    survivors_mean = scores.mean / survival.mean
    among_survivors = scores.with_values(
        [score - survivors_mean if score else 0.0 for score in scores.values]
    )
    spread = t_critical(scores.degrees_of_freedom) * sqrt(among_survivors.variance)
    low, high = sorted(rate * survivors_mean for rate in rate_interval(survival))
    return Interval(
        scores.mean - hypot(scores.mean - low, spread), scores.mean + hypot(high - scores.mean, spread)
    )
