"""One group's runs under one fingerprint, and their figures."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, median
from typing import Any, Literal, NamedTuple, TypeVar, cast

from humanbase.analysis.intervals import Interval, Sample, rate_interval
from humanbase.analysis.measures import Measure
from humanbase.analysis.standing import Standing
from humanbase.analysis.unseen import Ceiling
from humanbase.benchmark.interface import Benchmark
from humanbase.benchmark.outcomes import counted_value, own_value
from humanbase.benchmark.run_data import Provenance, Result
from sessions import Run
from sessions.record.players import PlayerKind

_Result = TypeVar("_Result", bound=Result)
_Figures = TypeVar("_Figures")

KIND_LABELS = {"human": "", "model": "model", "external": "unsupervised", "policy": "scripted"}

# Why an item has no result.
Missing = Literal["awaiting_review", "fault", "ungraded", "unfinished"]


class GradedRun(NamedTuple):
    """A run with its result and provenance read, and with any ruling applied to `passed`."""

    run: Run
    result: Result
    provenance: Provenance
    passed: bool
    cluster: str
    # In the interrupted attempts that this one follows.
    earlier_seconds: float = 0.0
    # It was not played to its end, so its numbers may count as the worst.
    stopped: bool = False


@dataclass(frozen=True)
class Rate:
    runs: int
    successes: int
    rate: float
    rate_interval: Interval | None


@dataclass
class Cohort:
    """All people together, or one machine player. `runs` are those that count."""

    name: str
    kind: PlayerKind
    benchmark: Benchmark
    conditions: str
    measures: Sequence[Measure]
    runs: list[GradedRun] = field(default_factory=list)
    repeats: list[GradedRun] = field(default_factory=list)
    set_aside: list[tuple[Run, Standing]] = field(default_factory=list)
    missing: Counter[Missing] = field(default_factory=Counter)
    ceilings: Mapping[str, float] = field(default_factory=dict)
    _figures: dict[object, Any] = field(default_factory=dict)

    @property
    def label(self) -> str:
        """The name wherever it stands alone, so that a script is never taken for a person or a model."""
        marked = self.kind in ("policy", "external")
        return f"{self.name} ({self.kind_label})" if marked else self.name

    @property
    def kind_label(self) -> str:
        return "recorded" if self.is_played_back else KIND_LABELS[self.kind]

    @property
    def is_played_back(self) -> bool:
        return bool(self.runs) and all(each.provenance.played_back for each in self.runs)

    @property
    def rate(self) -> Measure | None:
        """Without one, no run passes or fails, and `success` means nothing."""
        return next((each for each in self.measures if each.is_rate), None)

    @property
    def unfinished(self) -> int:
        return self.missing.total()

    @property
    def has_trials(self) -> bool:
        """Whether this is a machine that played some item more than once."""
        return self.kind != "human" and len(self.items) < len(self.runs)

    @cached_property
    def items(self) -> set[str]:
        return {each.run.item for each in self.runs}

    @cached_property
    def players(self) -> list[str]:
        return [each.run.player_id for each in self.runs]

    @cached_property
    def clusters(self) -> list[str]:
        return [each.cluster for each in self.runs]

    @cached_property
    def people(self) -> int:
        return len(set(self.players)) if self.kind == "human" else 0

    @cached_property
    def passes(self) -> Sample:
        """All trials of an item make one value, so that they never count as more items."""
        passed = [float(each.passed) for each in self.runs]
        return self.item_means(self.by_item(passed)) if self.has_trials else self.sample(passed)

    @cached_property
    def success(self) -> Rate:
        interval = None if self.people == 1 else rate_interval(self.passes)
        return Rate(len(self.runs), sum(each.passed for each in self.runs), self.passes.mean, interval)

    @property
    def has_imported_runs(self) -> bool:
        return any(each.provenance.graded_elsewhere for each in self.runs)

    @property
    def left_out(self) -> Counter[Standing]:
        return Counter(standing for _, standing in self.set_aside)

    @property
    def worst_case_rate(self) -> float:
        successes = self.success.rate * len(self.runs) if self.has_trials else self.success.successes
        return successes / (len(self.runs) + self.unfinished)

    def worst_case_mean(self, measure: Measure) -> float | None:
        """With each missing run at the worst value. None if a run has shown that there are worse ones."""
        if self.beyond_worst(measure):
            return None
        total = self.measured(measure).mean * len(self.runs) + (measure.worst or 0) * self.unfinished
        return total / (len(self.runs) + self.unfinished)

    def at_worst(self, measure: Measure) -> int:
        """How many runs have no number of their own."""
        return sum(own_value(measure, each.result, stopped=each.stopped) is None for each in self.runs)

    def beyond_worst(self, measure: Measure) -> list[float]:
        return [
            value for value in self.values(measure) if measure.direction * (value - (measure.worst or 0)) < 0
        ]

    @cached_property
    def median_seconds(self) -> float | None:
        timed = [
            each.run.times.active + each.earlier_seconds
            for each in self.runs
            if (each.run.times.wall or each.earlier_seconds) and each.provenance.timed
        ]
        return median(timed) if timed and self.kind != "policy" else None

    def results(self, model: type[_Result]) -> list[_Result]:
        """`model` is the benchmark's own, which gives the results their type."""
        return cast(list[_Result], [each.result for each in self.runs])

    def figures(self, work_out: Callable[["Cohort"], _Figures]) -> _Figures:
        """A benchmark's own figures for this group, worked out only once."""
        if work_out not in self._figures:
            self._figures[work_out] = work_out(self)
        return cast(_Figures, self._figures[work_out])

    def sample(self, values: Iterable[float], *, by_unit: bool = False) -> Sample:
        """Of one value for each run. For people the unit is the person, and for a machine the cluster."""
        if self.kind != "human":
            return Sample(list(values), self.clusters, None, by_unit)
        topics = None if self.benchmark.items_are_seeds else self.clusters
        return Sample(list(values), self.players, topics, by_unit)

    def by_item(self, values: Iterable[float]) -> dict[Hashable, list[float]]:
        """One value for each run, under its item, in the order in which they were played."""
        results: dict[Hashable, list[float]] = defaultdict(list)
        for each, value in zip(self.runs, values, strict=True):
            results[each.run.item].append(value)
        return dict(results)

    def values_by_item(self, measure: Measure) -> dict[Hashable, list[float]]:
        return self.by_item(self.values(measure))

    def item_means(self, results: Mapping[Hashable, Sequence[float]], *, by_unit: bool = False) -> Sample:
        """A machine's sample with one value for each of these items."""
        clusters: dict[Hashable, str] = {each.run.item: each.cluster for each in self.runs}
        return Sample(list(map(fmean, results.values())), [clusters[item] for item in results], None, by_unit)

    def first_trials(self) -> "Cohort":
        return (
            self.only({each.run.item: each for each in reversed(self.runs)}.values())
            if self.has_trials
            else self
        )

    def values(self, measure: Measure) -> list[float]:
        if measure.is_rate:
            return [float(each.passed) for each in self.runs]
        return [float(counted_value(measure, each.result, stopped=each.stopped)) for each in self.runs]

    def measured(self, measure: Measure) -> Sample:
        return self.passes if measure.is_rate else self.sample(self.values(measure), by_unit=True)

    def ceiling(self, measure: Measure) -> Ceiling:
        return Ceiling(self.ceilings.get(measure.name), self.kind == "policy" and measure.kind == "score")

    def interval(self, measure: Measure) -> Interval | None:
        """Of the group's mean. One person gives none."""
        return None if self.people == 1 else measure.interval(self.measured(measure), self.ceiling(measure))

    def on(self, items: set[str]) -> "Cohort":
        return self if self.items <= items else self.only(one for one in self.runs if one.run.item in items)

    def only(self, runs: Iterable[GradedRun]) -> "Cohort":
        return Cohort(
            self.name,
            self.kind,
            self.benchmark,
            self.conditions,
            self.measures,
            list(runs),
            ceilings=self.ceilings,
        )

    def split(self, keys: Iterable[str]) -> dict[str, "Cohort"]:
        """By one key for each run."""
        parts = defaultdict(list)
        for key, each in zip(keys, self.runs, strict=True):
            parts[key].append(each)
        return {key: self.only(parts[key]) for key in sorted(parts)}
