"""How the scripted policies fare here, beside their results on the original simulator."""

from collections.abc import Iterable, Sequence
from statistics import fmean, median
from typing import NamedTuple

from sim_core.episode import Episode
from sim_core.market import MarketHistory, MarketWindow, market_window
from sim_core.policies import POLICIES, play_policy
from sim_core.scenario import Scenario


class Target(NamedTuple):
    """Survival in percent and mean months survived, and how far from each we may be."""

    survival: float
    months: float
    survival_tolerance: float = 4
    months_tolerance: float = 5


# 50 seeds each, from the README of paulbruffett/agentic-procedural-graphs.
ORIGINAL = {
    "never": Target(0, 33),
    "equity-once": Target(0, 57),
    "debt-greedy": Target(0, 79),
    "equity-small": Target(56, 105, 10, 10),
    "equity-floor": Target(74, 111, 10, 10),
    "equity-greedy": Target(100, 131),
}


class PolicyResult(NamedTuple):
    """Survival in percent; means of months, rounds and money raised; medians of the scores."""

    policy: str
    survival: float
    months: float
    rounds: float
    raised: float
    score: float
    net_score: float
    target: Target | None

    @property
    def within_tolerance(self) -> bool | None:
        """None where there is no published result."""
        if (target := self.target) is None:
            return None
        return (
            abs(self.survival - target.survival) <= target.survival_tolerance
            and abs(self.months - target.months) <= target.months_tolerance
        )


def calibrate(
    scenario: Scenario,
    seeds: Sequence[int],
    market: MarketHistory | None = None,
    policies: Iterable[str] = POLICIES,
) -> list[PolicyResult]:
    window = market_window(scenario, market)
    return [_play(name, scenario, window, seeds) for name in policies]


def _play(name: str, scenario: Scenario, market: MarketWindow, seeds: Sequence[int]) -> PolicyResult:
    outcomes, rounds, raised = [], [], []
    for seed in seeds:
        episode = Episode(scenario, seed, market)
        outcomes.append(play_policy(POLICIES[name], episode))
        truth = episode.truth()
        rounds.append(truth.rounds)
        raised.append(truth.raised)
    return PolicyResult(
        policy=name,
        survival=100 * fmean(outcome.survived for outcome in outcomes),
        months=fmean(outcome.months_survived for outcome in outcomes),
        rounds=fmean(rounds),
        raised=fmean(raised),
        score=median(outcome.score for outcome in outcomes),
        net_score=median(outcome.net_score for outcome in outcomes),
        target=ORIGINAL.get(name) if scenario.name == "standard" else None,
    )


def calibration_table(results: Iterable[PolicyResult]) -> str:
    """In Markdown, padded so that it also reads well in a terminal."""
    header = [
        "Policy",
        "Original",
        "Survival",
        "Months",
        "In tolerance",
        "Rounds",
        "Raised",
        "Score",
        "Net score",
    ]
    rows = [header, ["---"] * len(header), *map(_cells, results)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _cells(result: PolicyResult) -> list[str]:
    target = result.target
    return [
        result.policy,
        f"{target.survival:g}%, {target.months:g}" if target else "",
        f"{result.survival:.1f}%",
        f"{result.months:.1f}",
        {True: "yes", False: "NO", None: ""}[result.within_tolerance],
        f"{result.rounds:.1f}",
        *(f"${dollars / 1e6:.0f}M" for dollars in (result.raised, result.score, result.net_score)),
    ]
