"""Which runs count in results, and why the others do not."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, get_args

from humanbase.benchmark.interface import Metric, find_benchmark
from humanbase.benchmark.outcomes import has_rate, outcomes_of, own_value
from sessions import Run, Study
from sessions.copies.pack import Unsupervised
from sessions.people.person import participants
from sessions.people.rulings import (
    Exclusion,
    FaultRuling,
    GradeRuling,
    ProblemReport,
    Rating,
    Release,
    is_reported_fault,
)
from sessions.record.runs import Purpose, in_playing_order

_SetAside = Literal["repeat", "practice", "pilot", "demo", "excluded"]
_Unfinished = Literal[
    "open", "abandoned", "retried", "fault", "unconfirmed_fault", "awaiting_review", "ungraded"
]
Standing = Literal["counted", _SetAside, _Unfinished]

# The worst-case rate counts these as failures, so that walking away never improves it.
UNFINISHED: tuple[Standing, ...] = get_args(_Unfinished)


@dataclass(frozen=True)
class Rulings:
    """What was decided after runs ended, and how runs bear on one another. Keys are run ids."""

    grades: Mapping[str, GradeRuling] = field(default_factory=dict)
    faults: Mapping[str, FaultRuling] = field(default_factory=dict)
    # A whole player is excluded under their own id.
    exclusions: Mapping[str, Exclusion] = field(default_factory=dict)
    ratings: Mapping[str, Rating] = field(default_factory=dict)
    # A player may report a fault after an interruption, in place of a retry.
    problems: Collection[str] = frozenset()
    retried: Collection[str] = frozenset()
    released_players: Collection[str] = frozenset()
    played_on_packs: Collection[str] = frozenset()
    repeats: set[str] = field(default_factory=set)
    # By benchmark.
    pooling: dict[str, Callable[[Run], str]] = field(default_factory=dict)
    # Gives a fingerprint's outcomes.
    outcomes_under: Callable[[str], Sequence[Metric]] = lambda _: ()

    @classmethod
    def of(cls, study: Study, every_run: Iterable[Run] | None = None) -> "Rulings":
        """A caller that has read every run may give them, which spares reading people's runs again."""

        @cache
        def outcomes_under(fingerprint: str) -> Sequence[Metric]:
            conditions = study.runs.conditions(fingerprint)
            return outcomes_of(find_benchmark(conditions.benchmark), study, conditions)

        retried = study.database.rows("SELECT retry_of FROM runs WHERE retry_of IS NOT NULL")
        rulings = cls(
            GradeRuling.all(study),
            FaultRuling.all(study),
            {key: ruling for key, ruling in Exclusion.all(study).items() if ruling.excluded},
            Rating.all(study),
            set(ProblemReport.all(study)),
            {row["retry_of"] for row in retried},
            {key for key, ruling in Release.all(study).items() if ruling.released},
            set(Unsupervised.all(study)),
            outcomes_under=outcomes_under,
        )
        for (name,) in study.database.rows("SELECT DISTINCT benchmark FROM conditions"):
            rulings.pooling[name] = find_benchmark(name).pooling(study)
        # Anyone may be at the keyboard as the guest, so nothing says that a guest has played before.
        people: dict[str, list[Run]] = {person.id: [] for person in participants(study)}
        if every_run is None:
            every_run = [run for person in people for run in study.runs.find(player_id=person)]
        for run in every_run:
            if run.player_id in people:
                people[run.player_id].append(run)
        for runs in people.values():
            rulings.repeats.update(_repeats(study, rulings, runs))
        return rulings

    def grade(self, run: Run) -> str | None:
        """The grade that holds. Giving up, running out of time and a rejected fault fail, if any run can."""
        if ruling := self.grades.get(run.id):
            return ruling.grade
        verdict = find_benchmark(run.benchmark).verdict(run)
        # The benchmark may doubt that a player who stopped had a fair chance.
        if not self.stopped(run) or (verdict == "needs_review" and not self.fault_rejected(run)):
            return verdict
        return None if self.has_only_numbers(run) else "fail"

    def outcomes(self, run: Run) -> Sequence[Metric]:
        return self.outcomes_under(self.pooled_under(run))

    def has_only_numbers(self, run: Run) -> bool:
        return bool(outcomes := self.outcomes(run)) and not has_rate(outcomes)

    def stopped(self, run: Run) -> bool:
        """Whether the run was not played to its end, or has only numbers and is ruled a failure."""
        ruled_out = (
            run.id in self.grades and self.grades[run.id].grade == "fail" and self.has_only_numbers(run)
        )
        return run.status in ("gave_up", "timed_out") or self.fault_rejected(run) or ruled_out

    def pooled_under(self, run: Run) -> str:
        return self.pooling[run.benchmark](run) if run.benchmark in self.pooling else run.conditions

    def exclusion(self, run: Run) -> Exclusion | None:
        return self.exclusions.get(run.id) or self.exclusions.get(run.player_id)

    def standing(self, run: Run, include: Collection[Purpose] = (), *, exclusions: bool = True) -> Standing:
        if run.purpose != "scored" and run.purpose not in include:
            return run.purpose
        if exclusions and self.exclusion(run):
            return "excluded"
        return "repeat" if run.id in self.repeats else self.ending(run)

    def ending(self, run: Run) -> Standing:
        """The run's standing by how it ended, whatever its purpose or player."""
        if standing := self.broken_off(run):
            return standing
        if (grade := self.grade(run)) in ("pass", "fail"):
            return "counted"
        if grade is None and self.has_only_numbers(run):
            return "counted" if self.stopped(run) or self._has_its_number(run) else "ungraded"
        return "awaiting_review" if grade == "needs_review" else "ungraded"

    def _has_its_number(self, run: Run) -> bool:
        result = find_benchmark(run.benchmark).result.of(run)
        return own_value(self.outcomes(run)[0], result, stopped=False) is not None

    def broken_off(self, run: Run) -> Standing | None:
        if run.status == "open" or run.status == "abandoned":
            return "abandoned" if run.player_id in self.released_players else run.status
        graded_after_all = run.id in self.grades and run.id not in self.retried
        if run.status == "technical_fault" and not (self.fault_rejected(run) or graded_after_all):
            if (is_reported_fault(run) or run.id in self.problems) and run.id not in self.faults:
                return "unconfirmed_fault"
            return "retried" if run.id in self.retried else "fault"
        return None

    def fault_rejected(self, run: Run) -> bool:
        return run.id in self.faults and not self.faults[run.id].confirmed


def _repeats(study: Study, rulings: Rulings, runs: list[Run]) -> Iterator[str]:
    """Of one person's runs, those that met again what an earlier run had given away, for any purpose."""
    known = set()
    for run in in_playing_order(runs):
        benchmark = find_benchmark(run.benchmark)
        secret = run.benchmark, benchmark.secret(study, run)
        if secret in known:
            yield run.id
        elif benchmark.gives_away(study, run, completed=rulings.broken_off(run) is None):
            known.add(secret)
