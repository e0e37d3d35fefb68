"""The chance that a planned study finds a gap, and from it the gap it can find or the people it needs."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from math import sqrt

from humanbase.analysis.differences import mid_p
from humanbase.analysis.intervals import ALPHA, t_critical

MOST_PEOPLE = 2000

# Of the number of people and the true gap.
Power = Callable[[int, float], float]


def t_power(spread: float) -> Power:
    """For the paired t test, where `spread` is the standard deviation of one person's gap."""
    from scipy.special import nctdtr

    def power(people: int, gap: float) -> float:
        shift, critical = abs(gap) / spread * sqrt(people), t_critical(people - 1)
        if shift > 10 * critical:
            # So far out the distribution function loses its precision.
            return 1.0
        return 1 - float(nctdtr(people - 1, shift, critical))

    return power


def survival_power(machine_rate: float) -> Power:
    """Exact, for McNemar's mid-p test: one run a person, and the two sides' luck taken as unrelated."""
    import numpy
    from scipy.special import bdtr

    def power(people: int, gap: float) -> float:
        rate = min(1.0, machine_rate + gap)
        ahead, behind = rate * (1 - machine_rate), (1 - rate) * machine_rate
        if not ahead:
            return 0.0
        discordant = numpy.arange(people + 1)
        chances = numpy.diff(bdtr(discordant, people, ahead + behind), prepend=0)
        most = numpy.array([_most_behind(votes) for votes in range(people + 1)])
        enough = most >= 0
        return float(chances[enough] @ bdtr(most[enough], discordant[enough], behind / (ahead + behind)))

    return power


@cache
def _most_behind(votes: int) -> int:
    """In how many of so many discordant pairs people may be behind and still be found ahead; or -1."""
    return bisect_left(range(votes // 2 + 1), ALPHA, key=lambda behind: mid_p(votes - behind, behind)) - 1


def detectable_gap(power: Power, people: int, wanted: float, largest: float) -> float | None:
    """The smallest gap found with the wanted chance, or None if not even the largest possible is."""
    if power(people, largest) < wanted:
        return None
    low, high = 0.0, largest
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (low, middle) if power(people, middle) >= wanted else (middle, high)
    return high


def people_needed(power: Power, gap: float, wanted: float) -> int | None:
    """None past `MOST_PEOPLE`. An exact test's power is ragged, so every size is tried in turn."""
    return next((people for people in range(2, MOST_PEOPLE + 1) if power(people, gap) >= wanted), None)
