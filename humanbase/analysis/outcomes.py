"""The outcomes on which people and machines are compared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from humanbase.analysis.differences import Difference, mean_difference, rate_difference, score_difference
from humanbase.analysis.samples import Sample
from humanbase.analysis.standing import Rulings
from humanbase.formats import Format, dollars, months, percent, points
from sessions import Run


@dataclass(frozen=True)
class Outcome:
    """`name` is as in the protocol's `primary_outcome`. `achieved` words a value in a sentence."""

    name: str
    benchmark: str
    title: str
    achieved: str
    written: Format
    gap_written: Format
    difference: Callable[[Sample, Sequence[float]], Difference]

    @property
    def is_rate(self) -> bool:
        return self.difference is rate_difference

    def value(self, run: Run, rulings: Rulings) -> float:
        return float(rulings.succeeded(run) if self.is_rate else run.result[self.name])


OUTCOMES = {
    outcome.name: outcome
    for outcome in (
        Outcome("survival", "cfo", "survival", "survived {} of runs", percent, points, rate_difference),
        Outcome("score", "cfo", "score", "scored {} on average", dollars, dollars, score_difference),
        Outcome("net_score", "cfo", "net score", "netted {} on average", dollars, dollars, score_difference),
        Outcome(
            "months_survived",
            "cfo",
            "months survived",
            "lasted {} on average",
            months,
            months,
            mean_difference,
        ),
        Outcome("success", "web", "success", "passed {} of attempts", percent, points, rate_difference),
    )
}


def outcomes_of(benchmark: str) -> list[Outcome]:
    return [outcome for outcome in OUTCOMES.values() if outcome.benchmark == benchmark]


def primary_outcome(benchmark: str, declared: str) -> Outcome:
    """The declared outcome, or the benchmark's rate where the declared one belongs to the other."""
    return OUTCOMES[declared] if OUTCOMES[declared].benchmark == benchmark else outcomes_of(benchmark)[0]
