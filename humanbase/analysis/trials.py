"""How a machine's result varies when it plays the same items again."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from math import comb, sqrt
from statistics import fmean, stdev, variance

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.intervals import Interval, rate_interval
from humanbase.analysis.measures import Measure

# On fewer items, trials may happen to look unrelated, which would promise too much of further ones.
_FEWEST_FOR_LIKENESS = 9


@dataclass(frozen=True)
class Trials:
    """Over the `items` that have at least `k` trials. `means` has the result of each whole trial.

    `spread` is the standard deviation of those, and `item_spread` that between the trials of one item.
    `pass_all` is pass^k, the chance that k trials of an item all succeed, and `pass_any` that any does.
    They are None where runs do not pass or fail.
    """

    k: int
    items: int
    mean: float
    means: list[float]
    spread: float
    item_spread: float
    pass_all: float | None
    pass_all_interval: Interval | None
    pass_any: float | None


def trials_of(machine: Cohort, measure: Measure) -> Trials | None:
    """k is the commonest number of trials among the items that were played more than once."""
    if not machine.has_trials:
        return None
    results = machine.values_by_item(measure)
    counts = Counter(len(values) for values in results.values() if len(values) > 1)
    k = min(counts, key=lambda trials: (-counts[trials], trials))
    results = {item: values for item, values in results.items() if len(values) >= k}
    passes = machine.by_item(float(each.passed) for each in machine.runs)
    by_unit = not measure.is_rate

    def always(outcome: float) -> dict[Hashable, list[float]]:
        """The share of the ways to pick k trials in which all have this outcome."""
        return {item: [comb(passes[item].count(outcome), k) / comb(len(passes[item]), k)] for item in results}

    means = [
        machine.item_means({item: [values[trial]] for item, values in results.items()}, by_unit=by_unit).mean
        for trial in range(k)
    ]
    every, never = machine.item_means(always(1)), machine.item_means(always(0))
    return Trials(
        k,
        len(results),
        machine.item_means(results, by_unit=by_unit).mean,
        means,
        stdev(means),
        sqrt(fmean(map(variance, results.values()))),
        *((every.mean, rate_interval(every), 1 - never.mean) if machine.rate else (None, None, None)),
    )


def likeness(machine: Cohort, measure: Measure) -> float | None:
    """The correlation between two trials of one item, if the runs vary and enough items show it."""
    values = machine.values(measure)
    again = [each for each in machine.by_item(values).values() if len(each) > 1]
    if len(again) < _FEWEST_FOR_LIKENESS or not (total := variance(values)):
        return None
    return max(0.0, 1 - fmean(map(variance, again)) / total)
