"""Whole 132-month episodes a second on one core, through sim_core alone.

Only runs that reach the horizon are counted, so that an early bankruptcy cannot flatter the figure.
"""

import statistics
import sys
import time

from sim_core import POLICIES, Episode, load_scenario, play_policy

SEEDS = 300
# From the lightest whole run to the heaviest: `prudent` closes the books nearly every month.
TARGETS = {"equity-greedy": 50, "equity-floor": 150, "prudent": 50}


def episodes_per_second() -> dict[str, float]:
    """The policies take turns and the median counts, so that a busy moment hits none of them alone."""
    scenario = load_scenario("standard")
    seconds: dict[str, list[float]] = {policy: [] for policy in TARGETS}
    for seed in range(SEEDS):
        for policy in TARGETS:
            start = time.process_time()
            outcome = play_policy(POLICIES[policy], Episode(scenario, seed))
            if outcome.survived:
                seconds[policy].append(time.process_time() - start)
    return {policy: 1 / statistics.median(taken) for policy, taken in seconds.items()}


def main() -> int:
    rates = episodes_per_second()
    for policy, rate in rates.items():
        print(f"{policy:<14}{rate:6.0f} whole episodes a second, target {TARGETS[policy]}")
    return int(any(rate < TARGETS[policy] for policy, rate in rates.items()))


if __name__ == "__main__":
    sys.exit(main())
