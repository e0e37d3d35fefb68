"""Simulated studies whose "people" are mixes of our own scripted policies, playing the real simulation."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from math import comb, sqrt
from random import Random
from statistics import fmean, pvariance

from humanbase.analysis.differences import Difference
from humanbase.analysis.intervals import Interval, Sample, rate_interval
from humanbase.analysis.measures import measures_of, primary_outcome
from humanbase.analysis.power import power
from humanbase.analysis.simulated import Design, Recorded
from humanbase.analysis.unseen import Ceiling
from humanbase.analysis.wins import count_wins
from humanbase.benchmark.interface import find_benchmark
from humanbase.cfo.conditions import CfoConditions
from humanbase.reports.power import Figure, Known, assume
from sim_core import POLICIES, Episode, conditions, load_scenario, play_policy

SCENARIOS = ("standard", "blind", "crash", "shuffled", "stewardship", "practice")
# Not those from which the ceilings are worked out.
SEEDS = range(1001, 1101)
CFO = find_benchmark("cfo")
MEASURES = {each.name: each for each in measures_of(CFO)}

# Each policy's weight.
Mix = Mapping[str, float]
MIXES: dict[str, Mix] = {
    "careful": {"prudent": 45, "two-rounds": 35, "equity-floor": 20},
    "10% hoard": {"prudent": 40.5, "two-rounds": 31.5, "equity-floor": 18, "equity-max": 10},
    "15% hoard": {"prudent": 38, "two-rounds": 30, "equity-floor": 17, "equity-max": 15},
    "30% hoard": {"two-rounds": 70, "equity-max": 30},
    "most fail": {"never": 60, "equity-small": 25, "equity-max": 15},
    "skilled": {"diligent": 50, "prudent": 30, "equity-max": 20},
}


@cache
def results(scenario: str, policy: str) -> dict[str, list[float]]:
    """For each outcome, the policy's result on each of the seeds."""
    rules = load_scenario(scenario)
    played = [play_policy(POLICIES[policy], Episode(rules, seed)) for seed in SEEDS]
    fields = {name: "survived" if measure.is_rate else name for name, measure in MEASURES.items()}
    return {name: [float(getattr(each, field) or 0) for each in played] for name, field in fields.items()}


@cache
def ceiling(scenario: str, outcome: str, *, scripted: bool = False) -> Ceiling:
    stored = CfoConditions.of(conditions(load_scenario(scenario))).stored
    return Ceiling(CFO.ceilings(stored).get(outcome), scripted and MEASURES[outcome].kind == "score")


@dataclass(frozen=True)
class Side:
    scenario: str
    mix: Mix
    scripted: bool = False

    def play(self, random: Random, outcome: str, seeds: list[int]) -> list[float]:
        policies = random.choices(list(self.mix), list(self.mix.values()), k=len(seeds))
        return [
            results(self.scenario, name)[outcome][seed] for name, seed in zip(policies, seeds, strict=True)
        ]

    def truth(self, outcome: str) -> float:
        return fmean(
            [fmean(results(self.scenario, name)[outcome]) for name in self.mix], list(self.mix.values())
        )

    def ceiling(self, outcome: str) -> Ceiling:
        return ceiling(self.scenario, outcome, scripted=self.scripted)


def _seeds(random: Random, count: int) -> list[int]:
    return random.choices(range(len(SEEDS)), k=count)


def mean_interval(random: Random, side: Side, outcome: str, size: int) -> Interval | None:
    sample = Sample(side.play(random, outcome, _seeds(random, size)), range(size), by_unit=True)
    return MEASURES[outcome].interval(sample, side.ceiling(outcome))


def gap(random: Random, people: Side, machine: Side, outcome: str, size: int, trials: int = 1) -> Difference:
    """Each person has a seed of their own, which the machine plays too."""
    seeds = _seeds(random, size)
    ours = Sample(people.play(random, outcome, seeds), range(size), range(size))
    ceilings = people.ceiling(outcome), machine.ceiling(outcome)
    played = [machine.play(random, outcome, seeds) for _ in range(trials)]
    return MEASURES[outcome].difference(ours, list(map(fmean, zip(*played, strict=True))), ceilings)


def wins(random: Random, people: Side, machine: Side, size: int, trials: int = 1) -> Difference:
    seeds = _seeds(random, size)
    ours = Sample(people.play(random, "score", seeds), range(size), range(size))
    theirs = {item: machine.play(random, "score", [seed] * trials) for item, seed in enumerate(seeds)}
    return count_wins(ours, range(size), theirs).difference


def survival_coverage(rate: float, size: int) -> float:
    """Exactly, from the chance of each number of survivors."""
    total = 0.0
    for alive in range(size + 1):
        low, high = rate_interval(Sample([1.0] * alive + [0.0] * (size - alive), range(size)))
        if low <= rate <= high:
            total += comb(size, alive) * rate**alive * (1 - rate) ** (size - alive)
    return total


def coverage_of(intervals: list[Interval | None], truth: float) -> float:
    """Of the intervals that could be given."""
    return fmean(each.low - 1e-9 <= truth <= each.high + 1e-9 for each in intervals if each)


def mix_coverage(scenario: str, size: int, studies: int) -> dict[str, float]:
    """For each kind of interval, the lowest coverage over the mixes."""
    found: dict[str, list[float]] = {}
    machines = Side(scenario, MIXES["most fail"]), Side(scenario, {"equity-floor": 1}, scripted=True)
    for number, (name, mix) in enumerate(MIXES.items()):
        people, machine, random = (
            Side(scenario, mix),
            machines[number % 2],
            Random(f"{scenario} {name} {size}"),
        )
        covered = {"survival": survival_coverage(people.truth("survival"), size)}
        for outcome in ("score", "net_score", "owners_value", "months_survived"):
            intervals = [mean_interval(random, people, outcome, size) for _ in range(studies)]
            covered[MEASURES[outcome].title] = coverage_of(intervals, people.truth(outcome))
        for outcome in ("survival", "score"):
            intervals = [gap(random, people, machine, outcome, size).interval for _ in range(studies)]
            truth = people.truth(outcome) - machine.truth(outcome)
            covered[f"gap in {outcome}"] = coverage_of(intervals, truth)
        for kind, share in covered.items():
            found.setdefault(kind, []).append(share)
    return {kind: min(shares) for kind, shares in found.items()}


def false_positives(size: int, studies: int) -> Iterator[tuple[str, float]]:
    """The share of studies that put a side ahead, where neither is."""
    random = Random(size)

    def share(verdicts: Iterator[Difference]) -> float:
        return fmean(each.verdict != "inconclusive" for each in verdicts)

    for scenario, mix in (("standard", "15% hoard"), ("stewardship", "most fail")):
        side, name = Side(scenario, MIXES[mix]), f"{scenario}, both sides “{mix}”"
        for outcome in ("survival", "score"):
            yield f"{name}: {outcome}", share(gap(random, side, side, outcome, size) for _ in range(studies))
        yield f"{name}: wins", share(wins(random, side, side, size) for _ in range(studies))
        yield f"{name}: wins, 5 trials", share(wins(random, side, side, size, 5) for _ in range(studies))
    for scenario, mix in (("standard", "15% hoard"), ("stewardship", "most fail")):
        side, again = Side(scenario, MIXES[mix]), Random(size)
        for outcome in ("survival", "score"):
            found = share(gap(again, side, side, outcome, size, 5) for _ in range(studies))
            yield f"{scenario}, both sides “{mix}”: {outcome}, 5 trials", found
    steady = Side("standard", {"two-rounds": 1}, scripted=True)
    hoarders = steady.truth("score") / Side("standard", {"equity-max": 1}).truth("score")
    wild = Side("standard", {"equity-max": hoarders, "never": 1 - hoarders})
    found = share(gap(random, wild, steady, "score", size) for _ in range(studies))
    yield "standard, hoarders and bankrupts against two-rounds: score", found


def stated_and_real_power(
    people: Side, machine: Side, outcome: str, size: int, studies: int, *, pilot: bool
) -> tuple[float, float]:
    """What `study power` says from two policies' means and spread, or runs, and what playing them gives."""
    declared = primary_outcome(measures_of(CFO), outcome)
    name = declared.measure.name
    (ours,), (theirs,) = (
        [results(side.scenario, one)[name] for one in side.mix] for side in (people, machine)
    )
    gaps = [one - other for one, other in zip(ours, theirs, strict=True)]
    top = machine.ceiling(name)
    known = Known(
        Figure(fmean(theirs)), Figure(sqrt(pvariance(gaps))), ceiling=top.value, scripted=top.scripted
    )
    known = replace(known, recorded=Recorded(ours, theirs, paired=True)) if pilot else known
    players, _ = assume(CFO, declared, known, 1, fmean(gaps))
    random = Random(f"{people} {size}")
    verdicts = Counter(
        (
            wins(random, people, machine, size)
            if declared.by_wins
            else gap(random, people, machine, name, size)
        ).verdict
        for _ in range(studies)
    )
    real = verdicts["people_ahead" if fmean(gaps) > 0 else "machine_ahead"] / studies
    return power(players, Design.unshared(size, 1), fmean(gaps), studies), real
