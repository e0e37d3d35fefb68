"""How often the 95% intervals hold the truth, in seeded, made-up studies of 5, 8 and 20 people."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from math import exp, sqrt
from random import Random
from statistics import NormalDist, fmean

import click

from humanbase.analysis.differences import rate_difference, score_difference
from humanbase.analysis.intervals import Interval, Sample, rate_interval, score_interval, t_interval, wilson
from sim_core import POLICIES, Episode, load_scenario, play_policy

TARGET = 0.92
SIZES = (5, 8, 20)
POLICY_SEEDS = 200
_quantile = NormalDist().inv_cdf

# One study: our interval, and the textbook one that it replaces.
Trial = Callable[[Random, int], tuple[Interval | None, Interval | None]]


@dataclass(frozen=True)
class Case:
    name: str
    truth: float
    trial: Trial
    # `compare` warns of these, which our intervals do not cover well enough at these sizes.
    warned: bool = False


def task_results(
    random: Random, people: int, rates: tuple[float, float], person_share: float, overlap: bool
) -> tuple[Sample, list[float]]:
    """20 tasks each, two to a template. Shares of a hidden difficulty come from the person and template."""
    template_share = 0.3
    templates = 10 if overlap else 10 * people
    ease = [random.gauss(0, sqrt(template_share)) for _ in range(templates)]
    machine = [
        float(ease[task // 2] + random.gauss(0, sqrt(1 - template_share)) < _quantile(rates[1]))
        for task in range(2 * templates)
    ]
    noise, bar = sqrt(1 - template_share - person_share), _quantile(rates[0])
    rows = []
    for person in range(people):
        skill = random.gauss(0, sqrt(person_share))
        for task in range(20) if overlap else range(20 * person, 20 * person + 20):
            passed = skill + ease[task // 2] + random.gauss(0, noise) < bar
            rows.append((float(passed), person, task // 2, machine[task]))
    values, units, topics, theirs = zip(*rows, strict=True)
    return Sample(values, units, topics), list(theirs)


def scores(
    random: Random, people: int, survival: tuple[float, float], skew: float, seeds: int | None = None
) -> tuple[Sample, list[float]]:
    """One run each. Survivors' scores are log-normal with mean 1, and both sides meet the seed's luck."""

    def play(luck: float, rate: float) -> float:
        if 0.5 * luck + random.gauss(0, sqrt(0.75)) > _quantile(rate):
            return 0.0
        return exp(random.gauss(0, skew) - skew**2 / 2)

    luck = [random.gauss(0, 1) for _ in range(seeds or people)]
    machine = [play(each, survival[1]) for each in luck]
    played = [person % len(luck) for person in range(people)]
    ours = Sample([play(luck[seed], survival[0]) for seed in played], range(people), played, by_unit=True)
    return ours, [machine[seed] for seed in played]


def _unclustered(sample: Sample, less: list[float]) -> Sample:
    gaps = [ours - theirs for ours, theirs in zip(sample.values, less, strict=True)]
    return Sample(gaps, range(len(gaps)))


def success_case(rate: float, person_share: float, overlap: bool) -> Case:
    def trial(random: Random, people: int) -> tuple[Interval, Interval]:
        sample, _ = task_results(random, people, (rate, 0.5), person_share, overlap)
        return rate_interval(sample), wilson(sample.mean, len(sample.values))

    people, tasks = "unlike" if person_share > 0.2 else "like", "same" if overlap else "own"
    return Case(f"Success {rate:.0%}, {people} people, {tasks} tasks", rate, trial)


def success_gap_case(rates: tuple[float, float], overlap: bool) -> Case:
    def trial(random: Random, people: int) -> tuple[Interval | None, Interval | None]:
        sample, theirs = task_results(random, people, rates, 0.2, overlap)
        return rate_difference(sample, theirs).interval, t_interval(_unclustered(sample, theirs))

    name = f"Gap in success, {rates[0]:.0%} and {rates[1]:.0%}, {'same' if overlap else 'own'} tasks"
    return Case(name, rates[0] - rates[1], trial)


def score_case(survival: float, skew: float) -> Case:
    def trial(random: Random, people: int) -> tuple[Interval | None, Interval | None]:
        sample, _ = scores(random, people, (survival, 0.5), skew)
        return score_interval(sample), t_interval(sample)

    return Case(f"Score, {survival:.0%} survive, log SD {skew}", survival, trial, warned=skew > 0.5)


def score_gap_case(survival: tuple[float, float], skew: float, seeds: int | None = None) -> Case:
    def trial(random: Random, people: int) -> tuple[Interval | None, Interval | None]:
        sample, theirs = scores(random, people, survival, skew, seeds)
        return score_difference(sample, theirs).interval, t_interval(_unclustered(sample, theirs))

    shared = f", {seeds} seeds" if seeds else ""
    name = f"Gap in score, {survival[0]:.0%} and {survival[1]:.0%}, log SD {skew}{shared}"
    return Case(name, survival[0] - survival[1], trial)


def survival_gap_case(survival: tuple[float, float], seeds: int | None = None) -> Case:
    def trial(random: Random, people: int) -> tuple[Interval | None, Interval | None]:
        sample, scored = scores(random, people, survival, 0.2, seeds)
        ours = Sample([float(score > 0) for score in sample.values], sample.units, sample.topics)
        theirs = [float(score > 0) for score in scored]
        return rate_difference(ours, theirs).interval, t_interval(_unclustered(ours, theirs))

    name = f"Gap in survival, {survival[0]:.0%} and {survival[1]:.0%}{f', {seeds} seeds' if seeds else ''}"
    return Case(name, survival[0] - survival[1], trial)


@cache
def policy_scores(name: str) -> list[float]:
    scenario = load_scenario("standard")
    return [play_policy(POLICIES[name], Episode(scenario, seed)).score for seed in range(POLICY_SEEDS)]


def simulation_case(*policies: str) -> Case:
    """Scores as the simulation really gives them, to people who each play like one of these scripts."""
    pool = [score for name in policies for score in policy_scores(name)]

    def trial(random: Random, people: int) -> tuple[Interval | None, Interval | None]:
        sample = Sample(random.choices(pool, k=people), range(people), by_unit=True)
        return score_interval(sample), t_interval(sample)

    return Case(f"Score, as played by {', '.join(policies)}", fmean(pool), trial)


def cases() -> Iterator[Case]:
    for rate in (0.5, 0.78, 0.88, 0.95):
        yield success_case(rate, 0.1, overlap=True)
        yield success_case(rate, 0.4, overlap=True)
        yield success_case(rate, 0.4, overlap=False)
    for overlap in (True, False):
        yield success_gap_case((0.78, 0.15), overlap)
        yield success_gap_case((0.7, 0.7), overlap)
    for skew in (0.2, 0.5, 1.0):
        for survival in (0.3, 0.6, 0.8, 0.95):
            yield score_case(survival, skew)
    yield simulation_case("equity-floor")
    yield simulation_case("equity-small")
    yield simulation_case("equity-floor", "equity-greedy", "prudent")
    yield simulation_case("never", "equity-floor", "equity-max", "prudent")
    for rates in ((0.9, 0.25), (0.6, 0.6)):
        yield survival_gap_case(rates)
        yield survival_gap_case(rates, seeds=4)
        yield score_gap_case(rates, 0.5)
        yield score_gap_case(rates, 0.5, seeds=4)
        yield score_gap_case(rates, 1.0)


def measure(case: Case, people: int, studies: int) -> tuple[float, float]:
    """For our interval and the textbook's: the share that hold the truth, of those that could be given."""
    random = Random(f"{case.name} {people}")
    ours, textbook = zip(*(case.trial(random, people) for _ in range(studies)), strict=True)

    def share(intervals: tuple[Interval | None, ...]) -> float:
        held = [each.low <= case.truth <= each.high for each in intervals if each]
        return sum(held) / len(held)

    return share(ours), share(textbook)


@click.command(help=__doc__)
@click.option("--studies", default=4000, show_default=True, help="Made-up studies for each figure.")
def main(studies: int) -> None:
    print(f"| Case | {' | '.join(f'{size} people' for size in SIZES)} |\n| --- |{' --- |' * len(SIZES)}")
    missed = []
    for case in cases():
        covers = [measure(case, people, studies) for people in SIZES]
        cells = " | ".join(f"{ours:.1%} ({textbook:.0%})" for ours, textbook in covers)
        print(f"| {case.name}{' *' if case.warned else ''} | {cells} |", flush=True)
        if not case.warned and min(ours for ours, _ in covers) < TARGET:
            missed.append(case.name)
    print("\nIn brackets, the textbook interval on the same studies. * `compare` warns of this case.")
    if missed:
        sys.exit(f"Under {TARGET:.0%}: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
