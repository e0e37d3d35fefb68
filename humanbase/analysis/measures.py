"""How each kind of outcome is estimated and compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from humanbase.analysis.differences import (
    Ceilings,
    Difference,
    mean_difference,
    rate_difference,
    score_difference,
)
from humanbase.analysis.intervals import Interval, Sample, rate_interval
from humanbase.analysis.unseen import Ceiling, amount_interval, score_interval
from humanbase.benchmark.interface import Benchmark, Metric
from humanbase.benchmark.outcomes import checked, outcomes_of
from sessions import Study
from sessions.protocol.protocol import WIN_SHARE


@dataclass(frozen=True)
class Measure(Metric):
    """A benchmark's metric, with the statistics that go with its kind."""

    @property
    def is_rate(self) -> bool:
        return self.kind == "rate"

    def interval(self, sample: Sample, ceiling: Ceiling) -> Interval | None:
        if self.is_rate:
            return rate_interval(sample)
        return (score_interval if self.kind == "score" else amount_interval)(sample, ceiling)

    def difference(self, people: Sample, machine_values: Sequence[float], ceilings: Ceilings) -> Difference:
        paired = {"rate": rate_difference, "score": score_difference, "amount": mean_difference}[self.kind]
        found = paired(people, machine_values, ceilings)
        return replace(found, lower_is_better=True) if self.lower_is_better else found


def measures_of(benchmark: Benchmark, outcomes: Sequence[Metric] = ()) -> list[Measure]:
    """For these checked outcomes, or else for all that the benchmark declares."""
    return [Measure(**vars(metric)) for metric in outcomes or checked(benchmark, benchmark.outcomes)]


def measures_now(study: Study, benchmark: Benchmark) -> list[Measure]:
    """Those of a run that starts now."""
    return measures_of(benchmark, outcomes_of(benchmark, study))


@dataclass(frozen=True)
class PrimaryOutcome:
    """What the verdict rests on: the gap in `measure`, or with `by_wins` who wins more often on it."""

    measure: Measure
    wins_on: Measure
    by_wins: bool = False

    @property
    def name(self) -> str:
        return WIN_SHARE if self.by_wins else self.measure.name

    @property
    def title(self) -> str:
        return f"who wins more often on {self.measure.title}" if self.by_wins else self.measure.title


def primary_outcome(measures: Sequence[Measure], declared: str, wins_on: str | None = None) -> PrimaryOutcome:
    """The declared outcome, or the first if the declared one belongs to another benchmark."""
    by_name = {each.name: each for each in measures}
    measure = by_name.get(declared, measures[0])
    # A rate leaves most items tied, so a score is preferred.
    score = next((each for each in measures if each.kind == "score"), measure)
    deciding = by_name.get(wins_on or "", score if measure.is_rate else measure)
    by_wins = declared == WIN_SHARE
    return PrimaryOutcome(deciding if by_wins else measure, deciding, by_wins)
