"""A study's results: for each fingerprint, its groups and its pairs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.costs import Pay
from humanbase.analysis.gathering import gather
from humanbase.analysis.looks import EarlyLooks, early_looks
from humanbase.analysis.machine_pairs import MachinePair, machine_pairs
from humanbase.analysis.measures import Measure, PrimaryOutcome, primary_outcome
from humanbase.analysis.pairs import Pair, pair_up
from humanbase.analysis.standing import Rulings
from humanbase.analysis.unfinished import count_unfinished
from humanbase.benchmark.interface import Benchmark, missing_notices
from humanbase.benchmark.outcomes import ceilings_of
from humanbase.errors import UserError
from sessions import Run, Study
from sessions.people.assignment import assignment_of
from sessions.people.protocol_changes import ProtocolVersion
from sessions.protocol.protocol import PROTOCOL
from sessions.record.runs import Conditions, Purpose
from sessions.record.values import Json

HeadlineRule = Literal["named", "strongest", "most_items", "script"]


@dataclass(frozen=True)
class AnalysisPlan:
    """What the protocol says now, and whether it said so when people played.

    `draws` has the benchmark's table in each protocol version under which those people got their items.
    """

    named: list[str]
    named_beforehand: bool
    margin_beforehand: bool
    earlier_outcomes: list[str]
    draws: list[Json]


@dataclass(frozen=True)
class Section:
    """Everything under one fingerprint. The headline is about `leading_pair`, which `rule` has chosen."""

    benchmark: Benchmark
    conditions: Conditions
    measures: Sequence[Measure]
    declared: PrimaryOutcome
    cohorts: list[Cohort]
    repeats: Cohort | None
    pairs: list[Pair]
    leading_pair: Pair | None
    rule: HeadlineRule
    has_guests: bool
    plan: AnalysisPlan
    ceilings: Mapping[str, float]
    pay: Pay

    @property
    def outcome(self) -> Measure:
        return self.declared.measure

    @property
    def rate(self) -> Measure | None:
        return next((each for each in self.measures if each.is_rate), None)

    @property
    def outcome_alone(self) -> Measure:
        """What the headline gives while no machine has played. A score says little until one has."""
        return self.rate if self.rate and self.outcome.kind == "score" else self.outcome

    @property
    def title(self) -> str:
        return f"{self.benchmark.title}: {self.conditions.label}"

    @property
    def humans(self) -> Cohort | None:
        return next((cohort for cohort in self.cohorts if cohort.kind == "human"), None)

    @property
    def other_rivals(self) -> list[Pair]:
        """The pairs with models and outside programs, apart from the headline's."""
        return [
            pair for pair in self.pairs if pair.machine.kind != "policy" and pair is not self.leading_pair
        ]

    @cached_property
    def machine_pairs(self) -> list[MachinePair]:
        return machine_pairs(self.cohorts, self.declared)

    @property
    def tests(self) -> list[str]:
        """The names of the tests that the verdicts rest on."""
        return sorted({pair.primary.test for pair in self.pairs if pair.primary.test})


@dataclass(frozen=True)
class Comparison:
    """`cohorts` holds every group, also those of which no run counts. `names` are by player id.

    `planned` names the protocol's benchmarks. `missing` has a notice for each used one that is not installed.
    """

    title: str
    purposes: tuple[Purpose, ...]
    exclusions: bool
    rulings: Rulings
    cohorts: list[Cohort]
    sections: list[Section]
    names: dict[str, str]
    planned: list[str]
    missing: list[str]
    early_looks: EarlyLooks | None = None

    @property
    def awaits_runs(self) -> bool:
        """No run counts, and no missing benchmark may be the reason."""
        return not self.sections and not self.missing


def compare(
    study: Study, include: Collection[Purpose] = (), *, exclusions: bool = True, without: Collection[str] = ()
) -> Comparison:
    """Scored runs count, and those of the purposes in `include`. `without` has ids of players to ignore."""
    purposes: tuple[Purpose, ...] = tuple(dict.fromkeys(["scored", *include]))
    with study.database.snapshot():
        every_run = study.runs.find()
        rulings, missing = Rulings.of(study, every_run), missing_notices(study)
        cohorts = gather(study, every_run, rulings, purposes, exclusions=exclusions, without=without)
        count_unfinished(study, cohorts)
        names = {player.id: player.name for player in study.players.all()}
        by_conditions: dict[str, list[Cohort]] = {}
        for cohort in cohorts:
            if cohort.runs or cohort.repeats:
                by_conditions.setdefault(cohort.conditions, []).append(cohort)
        pay = Pay.of(study, every_run, cohorts, rulings)
        sections = sorted(
            (_section(study, members, pay) for members in by_conditions.values()), key=_prominence
        )
        title, planned, looks = study.protocol.title, study.protocol.benchmarks, early_looks(study)
    return Comparison(title, purposes, exclusions, rulings, cohorts, sections, names, planned, missing, looks)


def _prominence(section: Section) -> tuple[str, int, int, str]:
    by_people = len(section.humans.runs) if section.humans else 0
    runs = sum(len(cohort.runs) for cohort in section.cohorts)
    return section.benchmark.name, -by_people, -runs, section.conditions.hash


def _section(study: Study, members: list[Cohort], pay: Pay) -> Section:
    first, benchmark = members[0], members[0].benchmark
    declared = primary_outcome(first.measures, study.protocol.primary_outcome, study.protocol.wins_on)
    _check_worst(members, declared)
    conditions = study.runs.conditions(first.conditions)
    ceilings = ceilings_of(benchmark, first.measures, conditions)
    for cohort in members:
        cohort.ceilings = ceilings
    cohorts = [cohort for cohort in members if cohort.runs]
    by_people = [each.run for each in first.runs] if first.kind == "human" else []
    guests = any(study.players.get(player).is_guest for player in {run.player_id for run in by_people})
    repeats = first.only(first.repeats) if first.repeats else None
    margin = study.protocol.equivalence_margin.get(declared.name)
    margin = margin / 100 if margin and declared.measure.is_rate else margin
    pairs = pair_up(first, cohorts[1:], declared, margin) if by_people else []
    plan = _plan(study, first, declared, by_people)
    leading, rule = _leading_pair(first, pairs, plan.named)
    return Section(
        benchmark,
        conditions,
        first.measures,
        declared,
        cohorts,
        repeats,
        pairs,
        leading,
        rule,
        guests,
        plan,
        ceilings,
        pay,
    )


def _check_worst(cohorts: list[Cohort], declared: PrimaryOutcome) -> None:
    """Stopping early must never be better than a run that was played to its end."""
    for measure in (each for each in cohorts[0].measures if each.kind == "amount"):
        # An outcome that decides nothing may leave its direction unsaid, and state only its field's default.
        if measure.worst and measure not in (declared.measure, declared.wins_on):
            continue
        worse = [value for cohort in cohorts for value in cohort.beyond_worst(measure)]
        if worse and any(cohort.at_worst(measure) for cohort in cohorts):
            raise UserError(
                f"A run that was not finished would count as {measure.worst:g} in {measure.title}, which is "
                f"better than another run's {worse[0]:g}; give the outcome {measure.name!r} of "
                f"{cohorts[0].benchmark.name} its true `worst` value, and say whether `lower_is_better`."
            )


def _leading_pair(humans: Cohort, pairs: list[Pair], names: list[str]) -> tuple[Pair | None, HeadlineRule]:
    def strength(pair: Pair) -> tuple[float, int]:
        return pair.outcome.direction * pair.means.machine, pair.items

    by_name = {pair.machine.name: pair for pair in pairs}
    if named := [by_name[name] for name in names if name in by_name]:
        return named[0], "named"
    rivals = [pair for pair in pairs if pair.machine.kind != "policy"]
    if qualified := [pair for pair in rivals if 2 * pair.items > len(humans.items)]:
        return max(qualified, key=strength), "strongest"
    if rivals:
        return max(rivals, key=lambda pair: (pair.items, strength(pair))), "most_items"
    usual = by_name.get(humans.benchmark.baseline_script or "")
    return usual or max(pairs, key=lambda pair: (pair.items, strength(pair)), default=None), "script"


def _plan(study: Study, group: Cohort, outcome: PrimaryOutcome, by_people: list[Run]) -> AnalysisPlan:
    now, versions = study.protocol, {run.protocol_version for run in by_people if run.purpose == "scored"}
    then = [each for key, each in ProtocolVersion.all(study).items() if key in versions]
    margins = {each.equivalence_margin.get(outcome.name) for each in then}
    declared = {primary_outcome(group.measures, each.primary_outcome, each.wins_on).title for each in then}
    return AnalysisPlan(
        now.compare_with,
        named_beforehand=bool(then) and all(each.compare_with == now.compare_with for each in then),
        margin_beforehand=margins == {now.equivalence_margin.get(outcome.name)},
        earlier_outcomes=sorted(declared - {outcome.title}),
        draws=_draws(study, group.benchmark, {run.player_id for run in by_people}),
    )


def _draws(study: Study, benchmark: Benchmark, players: set[str]) -> list[Json]:
    assignments = (assignment_of(study, study.players.get(player)) for player in players)
    versions = sorted({assignment.protocol for assignment in assignments if assignment})
    records = (study.records.latest(PROTOCOL, version) for version in versions)
    return [record.data.get(benchmark.name, {}) for record in records if record]
