"""Whole 132-month episodes a second on one core, through sim_core alone.

Only runs that reach the horizon are counted, so that an early bankruptcy cannot flatter the figure.
"""

import sys
import time

from sim_core import POLICIES, Episode, load_scenario, play_policy

TARGET = 50
SEEDS = 100
# From the lightest whole run to the heaviest: `prudent` closes the books nearly every month.
PLAYERS = ("equity-greedy", "equity-floor", "prudent")


def episodes_per_second(policy: str) -> float:
    scenario = load_scenario("standard")
    play_policy(POLICIES[policy], Episode(scenario, seed=0))
    seconds = []
    for seed in range(1, SEEDS + 1):
        start = time.process_time()
        outcome = play_policy(POLICIES[policy], Episode(scenario, seed))
        if outcome.survived:
            seconds.append(time.process_time() - start)
    return len(seconds) / sum(seconds)


def main() -> int:
    rates = {policy: episodes_per_second(policy) for policy in PLAYERS}
    for policy, rate in rates.items():
        print(
            f"{policy:<14}{rate:6.0f} whole episodes a second, {rate / TARGET:.2f} × the target of {TARGET}"
        )
    return int(min(rates.values()) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
