"""A study's results: for each fingerprint, its groups and its pairs."""

from collections.abc import Collection
from dataclasses import dataclass

from humanbase.analysis.cohorts import Cohort, gather
from humanbase.analysis.measures import PERCENT, Measure, primary_measure
from humanbase.analysis.pairs import Pair, pair_up
from humanbase.analysis.standing import Rulings
from humanbase.benchmark import Benchmark, missing_notices
from humanbase.formats import counted, listed, people
from sessions import Study
from sessions.protocol import PROTOCOL
from sessions.runs import Conditions, Purpose


@dataclass(frozen=True)
class Section:
    """Everything under one fingerprint. `earlier_outcomes` were primary when some of its people played."""

    benchmark: Benchmark
    conditions: Conditions
    outcome: Measure
    cohorts: list[Cohort]
    repeats: Cohort | None
    pairs: list[Pair]
    has_guests: bool
    earlier_outcomes: list[str]

    @property
    def title(self) -> str:
        return f"{self.benchmark.title}: {self.conditions.label}"

    @property
    def humans(self) -> Cohort | None:
        return next((cohort for cohort in self.cohorts if cohort.kind == "human"), None)

    @property
    def leading_pair(self) -> Pair | None:
        """Against the machine that did best beside people, of those that played the most of their items."""
        rivals = [pair for pair in self.pairs if pair.machine.kind != "policy"]
        baseline = [pair for pair in self.pairs if pair.machine.name == self.benchmark.baseline_script]
        pairs = rivals or baseline or self.pairs
        return max(pairs, key=lambda pair: (pair.items, -pair.primary.gap), default=None)

    @property
    def headline(self) -> str:
        if self.leading_pair:
            return self.leading_pair.sentence
        if not (humans := self.humans):
            return (
                "No person has a run that counts under these conditions, so there is no human baseline yet."
            )
        bounds = humans.success.rate_interval
        return (
            f"On {counted(len(humans.items), self.benchmark.item_name)}, {people(humans.people)} "
            f"{self.benchmark.outcomes[0].achieved.format(PERCENT(humans.success.rate))}"
            f"{f' (95% interval {PERCENT.span(bounds)})' if bounds else ''}. "
            "No machine has played the same under these conditions, so there is no comparison yet."
        )


@dataclass(frozen=True)
class Comparison:
    """`cohorts` holds every group, also those of which no run counts. `missing` holds notices."""

    title: str
    purposes: tuple[Purpose, ...]
    exclusions: bool
    rulings: Rulings
    cohorts: list[Cohort]
    sections: list[Section]
    missing: list[str]

    @property
    def warnings(self) -> list[str]:
        """How this view departs from the study's own result."""
        found = list(self.missing)
        if extra := [purpose for purpose in self.purposes if purpose != "scored"]:
            found.append(f"This includes {listed(extra)} runs, so it is not the study's result.")
        if not self.exclusions:
            found.append("Exclusions are ignored here: excluded players and runs count like any other.")
        if not self.sections:
            found.append(
                "No run counts yet, so nothing can be concluded. Invite people with "
                "`humanbase study invite`, or record a machine with `humanbase run`."
            )
        return found


def compare(study: Study, include: Collection[Purpose] = (), *, exclusions: bool = True) -> Comparison:
    """Scored runs count, and so do those of the purposes in `include`."""
    purposes: tuple[Purpose, ...] = tuple(dict.fromkeys(["scored", *include]))
    with study.database.snapshot():
        rulings, missing = Rulings.of(study), missing_notices(study)
        cohorts = gather(study, rulings, purposes, exclusions=exclusions)
        by_conditions: dict[str, list[Cohort]] = {}
        for cohort in cohorts:
            if cohort.runs or cohort.repeats:
                by_conditions.setdefault(cohort.conditions, []).append(cohort)
        sections = sorted((_section(study, members) for members in by_conditions.values()), key=_prominence)
    return Comparison(study.protocol.title, purposes, exclusions, rulings, cohorts, sections, missing)


def _prominence(section: Section) -> tuple[str, int, int, str]:
    by_people = len(section.humans.runs) if section.humans else 0
    runs = sum(len(cohort.runs) for cohort in section.cohorts)
    return section.benchmark.name, -by_people, -runs, section.conditions.hash


def _section(study: Study, members: list[Cohort]) -> Section:
    first, benchmark = members[0], members[0].benchmark
    outcome = primary_measure(benchmark, study.protocol.primary_outcome)
    cohorts = [cohort for cohort in members if cohort.runs]
    by_people = [each.run for each in first.runs] if first.kind == "human" else []
    versions = {run.protocol_version for run in by_people if run.purpose == "scored"}
    declared = {
        primary_measure(benchmark, record.data["primary_outcome"]).title
        for version, record in study.records.latest_by_key(PROTOCOL).items()
        if version in versions
    }
    guests = any(study.players.get(player).is_guest for player in {run.player_id for run in by_people})
    repeats = first.only(first.repeats) if first.repeats else None
    pairs = pair_up(first, cohorts[1:], outcome) if by_people else []
    conditions, earlier = study.runs.conditions(first.conditions), sorted(declared - {outcome.title})
    return Section(benchmark, conditions, outcome, cohorts, repeats, pairs, guests, earlier)
