"""A mean over runs that are not independent, and its standard error."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import fsum, isclose

Labels = Sequence[Hashable]


@dataclass(frozen=True)
class Sample:
    """Each value belongs to a unit (a person, or a machine's seed), and perhaps to a topic (a template).

    Runs weigh alike, or with `by_unit` units do, which makes the mean a mean of the units' means.
    """

    values: Sequence[float]
    units: Labels
    topics: Labels | None = None
    by_unit: bool = False

    def with_values(self, values: Sequence[float]) -> "Sample":
        return replace(self, values=values)

    @cached_property
    def unit_count(self) -> int:
        return len(set(self.units))

    @cached_property
    def weights(self) -> list[float]:
        if not self.by_unit:
            return [1 / len(self.values)] * len(self.values)
        sizes = Counter(self.units)
        return [1 / (len(sizes) * sizes[unit]) for unit in self.units]

    @cached_property
    def mean(self) -> float:
        if self.alike:
            return float(self.values[0])
        if not self.by_unit:
            return fsum(self.values) / len(self.values)
        return fsum(weight * value for weight, value in zip(self.weights, self.values, strict=True))

    @cached_property
    def alike(self) -> bool:
        return isclose(min(self.values), max(self.values))

    @cached_property
    def clusterings(self) -> list[Labels]:
        """The ways in which runs hang together. One topic for all is the setting, and no cluster."""
        ways = [self.units, *([self.topics] if self.topics and len(set(self.topics)) > 1 else [])]
        return [labels for labels in ways if len(set(labels)) < len(labels)]

    @cached_property
    def degrees_of_freedom(self) -> int:
        return min((len(set(labels)) for labels in self.clusterings), default=len(self.values)) - 1

    @cached_property
    def least_size(self) -> float:
        """How many independent runs the sample is worth if each cluster is all of a kind (Kish)."""
        sizes = (
            1 / fsum(share**2 for share in totals(labels, self.weights).values())
            for labels in self.clusterings
        )
        return min(sizes, default=len(self.values))

    @cached_property
    def variance(self) -> float:
        """Of the mean: cluster-robust, two-way (Cameron, Gelbach and Miller), and at least each one-way."""
        if self.alike or not self.degrees_of_freedom:
            return 0.0
        residuals = [w * (value - self.mean) for w, value in zip(self.weights, self.values, strict=True)]
        one_way = [_robust(labels, residuals) for labels in self.clusterings or [self.units]]
        if len(one_way) == 2:
            cells = list(zip(*self.clusterings, strict=True))
            one_way.append(sum(one_way) - _robust(cells, residuals))
        # Clusters with equal means leave only rounding error, which must not pass for a spread.
        return max(one_way) if max(one_way) > 1e-20 * fsum(r * r for r in residuals) else 0.0

    def unit_means(self) -> list[float]:
        sizes = Counter(self.units)
        return [total / sizes[unit] for unit, total in totals(self.units, self.values).items()]


def totals(labels: Labels, values: Sequence[float]) -> dict[Hashable, float]:
    sums: dict[Hashable, float] = defaultdict(float)
    for label, value in zip(labels, values, strict=True):
        sums[label] += value
    return sums


def _robust(labels: Labels, residuals: Sequence[float]) -> float:
    sums = totals(labels, residuals).values()
    return len(sums) / (len(sums) - 1) * fsum(total**2 for total in sums)
