"""The chance that a planned study finds a gap, and from it the gap it can find or the people it needs."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import sqrt
from statistics import stdev

from humanbase.analysis.comparison import Section
from humanbase.analysis.differences import mid_p
from humanbase.analysis.intervals import ALPHA, t_critical
from humanbase.analysis.measures import Measure
from humanbase.analysis.pairs import aligned
from humanbase.errors import UserError
from humanbase.formats import counted, people, percent

MOST_PEOPLE = 2000
_TOO_FEW_TO_TRUST = 10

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


def single_run_power(machine_rate: float) -> Power:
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


@dataclass(frozen=True)
class Assumption:
    """`basis` says where the figure behind `power` comes from."""

    outcome: Measure
    power: Power
    largest_gap: float
    basis: str

    def detects(self, size: int, wanted: float = 0.8) -> float | None:
        return detectable_gap(self.power, size, wanted, self.largest_gap)

    def what_it_detects(self, size: int, wanted: float = 0.8) -> str:
        gap, title = self.detects(size, wanted), self.outcome.title
        if gap is None:
            return f"With {people(size)}, no gap in {title} is found with a chance of {percent(wanted)}."
        return (
            f"With {people(size)}, a gap in {title} of {self.outcome.gap_written(gap)} or more is found "
            f"with a chance of {percent(wanted)}."
        )

    def what_it_takes(self, gap: float, size: int, wanted: float) -> str:
        written = self.outcome.gap_written
        if self.outcome.is_rate and gap > self.largest_gap + 1e-9:
            raise UserError(f"A gap of {written(gap)} would put people above 100%; name a smaller one.")
        needed = people_needed(self.power, gap, wanted)
        return (
            f"A gap of {written(gap)} needs {people(needed) if needed else f'over {MOST_PEOPLE:,} people'}. "
            f"With {size:,} it is found with a chance of {percent(self.power(size, gap))}."
        )


def of_rate(outcome: Measure, rate: float, source: str = "as stated") -> Assumption:
    basis = f"The machine's {outcome.title} is {percent(rate)} ({source}), and each person plays once."
    return Assumption(outcome, single_run_power(rate), 1 - rate, basis)


def of_spread(outcome: Measure, spread: float, source: str = "as stated") -> Assumption:
    basis = f"One person's gap has a standard deviation of {outcome.gap_written(spread)} ({source})."
    return Assumption(outcome, t_power(spread), 1.0 if outcome.is_rate else 100 * spread, basis)


def from_section(section: Section, outcome: Measure, against: str | None = None) -> Assumption | None:
    """Against the named machine, or else a model or outside program. None where the runs do not say."""
    leading, humans = section.leading_pair, section.humans
    name = against or (leading.machine.name if leading and leading.machine.kind != "policy" else None)
    rivals = (
        one for one in section.cohorts if (one.name == name if name else one.kind in ("model", "external"))
    )
    machine = next(rivals, None)
    if outcome.is_rate and section.benchmark.items_are_seeds:
        source = machine and f"{counted(len(machine.runs), 'run')} by {machine.label}"
        return of_rate(outcome, machine.success.rate, source) if machine and source else None
    if humans is None:
        return None
    if machine and machine.items & humans.items:
        ours, theirs = aligned(humans.on(machine.items), machine, outcome)
        gaps = ours.with_values([one - other for one, other in zip(ours.values, theirs, strict=True)])
        other_side = f"against {machine.label}"
    else:
        gaps, other_side = humans.measured(outcome), "against a machine that never varies"
    means = gaps.unit_means()
    if len(means) < 2 or stdev(means) < 1e-9:
        return None
    doubt = ", so few that it may be far off" if len(means) < _TOO_FEW_TO_TRUST else ""
    # A few people may happen to agree more closely than their own runs do, which would promise too much.
    by_chance = stdev(gaps.values) / sqrt(len(gaps.values) / len(means))
    return of_spread(outcome, max(stdev(means), by_chance), f"{people(len(means))} {other_side}{doubt}")
