"""What one run costs: people's pay, and what models were charged."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.earnings import earned_by
from humanbase.analysis.standing import Rulings
from humanbase.formats import cents
from humanbase.turns.roles import RoleCounts
from sessions import Player, Run, Study
from sessions.people.hours import pay_for, payable_seconds
from sessions.people.terms import terms_of
from sessions.protocol.protocol import Protocol

DOLLAR = "USD"


@dataclass(frozen=True)
class Cost:
    """The mean over the `runs` whose cost is known. `dollars` is None if the currency has no rate."""

    amount: float
    currency: str
    dollars: float | None
    runs: int


@dataclass(frozen=True)
class Pay:
    """Each person's pay, spread over their runs by the time that these took. Keys are run ids."""

    by_run: Mapping[str, float]
    currency: str
    usd_rate: float | None

    @classmethod
    def of(cls, study: Study, every_run: Iterable[Run], cohorts: list[Cohort], rulings: Rulings) -> "Pay":
        counted = {one for cohort in cohorts if cohort.kind == "human" for one in cohort.players}
        runs_of = defaultdict(list)
        for run in every_run:
            if run.player_id in counted:
                runs_of[run.player_id].append(run)
        by_run: dict[str, float] = {}
        for person, runs in runs_of.items():
            if (earned := _earned(study, study.players.get(person), runs, rulings)) is not None:
                by_run |= _shared_out(earned, runs)
        return cls(by_run, study.protocol.currency, dollars_for_one(study.protocol))

    def cost(self, cohort: Cohort) -> Cost | None:
        if cohort.kind != "human":
            known = [each.result.cost for each in cohort.runs if each.result.cost is not None]
            return Cost(fmean(known), DOLLAR, fmean(known), len(known)) if known else None
        if not (paid := [self.by_run[each.run.id] for each in cohort.runs if each.run.id in self.by_run]):
            return None
        return Cost(fmean(paid), self.currency, self.usd_rate and self.usd_rate * fmean(paid), len(paid))


def role_cost(cohort: Cohort) -> float | None:
    """The mean in dollars for the models in other roles. None if there were none, or a price is unknown."""
    costs = [counts.role_cost for counts in role_counts(cohort)]
    return sum(filter(None, costs)) / len(cohort.runs) if costs and None not in costs else None


def role_counts(cohort: Cohort) -> list[RoleCounts]:
    """Of the runs in which another role was called."""
    return [counts for one in cohort.runs if (counts := RoleCounts.read(one.run.result)).role_calls]


def dollars_for_one(protocol: Protocol) -> float | None:
    """What one unit of the currency of pay is worth, if that is known."""
    return 1 if protocol.currency == DOLLAR else protocol.usd_rate


def _earned(study: Study, person: Player, runs: list[Run], rulings: Rulings) -> float | None:
    """None if no pay is stated for their work."""
    if person.is_guest:
        return None
    rate, (earned, _) = terms_of(study, person.id).hourly_pay, earned_by(study, person, rulings)
    if rate is None and not earned.reward:
        return None
    return earned.total(cents(pay_for(payable_seconds(study, person, runs), rate or 0))) / 100


def _shared_out(earned: float, runs: list[Run]) -> dict[str, float]:
    """A retry also takes the share of the tries that it replaces."""
    seconds: dict[str, float] = {}
    for run in (run for run in runs if run.purpose != "practice"):
        seconds[run.id] = run.times.active + seconds.pop(run.retry_of or "", 0)
    total = sum(seconds.values())
    return {key: earned * (own / total if total else 1 / len(seconds)) for key, own in seconds.items()}
