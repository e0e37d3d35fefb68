"""What a power calculation assumes: a stated figure, or one from the runs that the study has."""

from dataclasses import dataclass
from math import sqrt
from statistics import stdev

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.comparison import Comparison, Section
from humanbase.analysis.outcomes import Outcome
from humanbase.analysis.pairs import aligned
from humanbase.analysis.power import (
    MOST_PEOPLE,
    Power,
    detectable_gap,
    people_needed,
    survival_power,
    t_power,
)
from humanbase.analysis.published import PUBLICATIONS
from humanbase.errors import UserError
from humanbase.formats import counted, people, percent

_PUBLISHED_SURVIVAL = PUBLICATIONS[0].rows[1].rate
_TOO_FEW_TO_TRUST = 10


@dataclass(frozen=True)
class Assumption:
    """`basis` says where the figure behind `power` comes from."""

    outcome: Outcome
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


def of_rate(outcome: Outcome, rate: float, source: str = "as stated") -> Assumption:
    basis = f"The machine survives {percent(rate)} of runs ({source}), and each person plays once."
    return Assumption(outcome, survival_power(rate), 1 - rate, basis)


def of_spread(outcome: Outcome, spread: float, source: str = "as stated") -> Assumption:
    basis = f"One person's gap has a standard deviation of {outcome.gap_written(spread)} ({source})."
    return Assumption(outcome, t_power(spread), 1.0 if outcome.is_rate else 100 * spread, basis)


def from_record(comparison: Comparison, outcome: Outcome, against: str | None = None) -> Assumption:
    sections = [each for each in comparison.sections if each.conditions.benchmark == outcome.benchmark]
    sections = [each for each in sections if against is None or _cohort(each, against)]
    if against and not sections:
        raise UserError(f"No run by {against!r} counts here; `humanbase compare` lists the players.")
    found = from_section(comparison, sections[0], outcome, against) if sections else None
    if found is None and outcome.name == "survival":
        return of_rate(
            outcome, _PUBLISHED_SURVIVAL, "the published mean of 11 models; `--rate` states another"
        )
    if found is None:
        raise UserError(
            f"The study has no two people whose {outcome.title} differs, so it gives no spread; "
            "state one with `--spread`, or run a pilot."
        )
    return found


def from_section(
    comparison: Comparison, section: Section, outcome: Outcome, against: str | None = None
) -> Assumption | None:
    """Against the named machine, or else a model or outside program. None where the runs do not say."""
    leading = section.leading_pair
    rivals = [cohort for cohort in section.cohorts if cohort.kind in ("model", "external")]
    name = against or (leading.player if leading and leading.kind != "policy" else None)
    machine = _cohort(section, name) if name else next(iter(rivals), None)
    rulings, humans = comparison.rulings, section.humans
    if outcome.name == "survival":
        if machine is None:
            return None
        source = f"{counted(len(machine.runs), 'run')} by {machine.label}"
        return of_rate(outcome, machine.sample(rulings.succeeded).mean, source)
    if humans is None:
        return None
    if machine and machine.items & humans.items:
        ours, theirs = aligned(humans, machine, outcome, rulings)
        gaps = ours.with_values([one - other for one, other in zip(ours.values, theirs, strict=True)])
        other_side = f"against {machine.label}"
    else:
        gaps = humans.sample(lambda run: outcome.value(run, rulings))
        other_side = "against a machine that never varies"
    means = gaps.unit_means()
    if len(means) < 2 or stdev(means) < 1e-9:
        return None
    doubt = ", so few that it may be far off" if len(means) < _TOO_FEW_TO_TRUST else ""
    # A few people may happen to agree more closely than their own runs do, which would promise too much.
    by_chance = stdev(gaps.values) / sqrt(len(gaps.values) / len(means))
    return of_spread(outcome, max(stdev(means), by_chance), f"{people(len(means))} {other_side}{doubt}")


def _cohort(section: Section, name: str) -> Cohort | None:
    return next((each for each in section.cohorts if each.name == name and each.kind != "human"), None)
