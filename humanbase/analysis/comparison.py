"""A study's results: for each fingerprint, its groups, its pairs and what must be said beside them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from humanbase.analysis import caveats
from humanbase.analysis.cohorts import ITEM_NAMES, Cohort, gather
from humanbase.analysis.fingerprints import what_differs
from humanbase.analysis.groups import CfoGroup, WebGroup, describe
from humanbase.analysis.outcomes import OUTCOMES, Outcome, primary_outcome
from humanbase.analysis.pairs import Pair, pair_up
from humanbase.analysis.published import PUBLICATIONS, Publication
from humanbase.analysis.standing import Rulings
from humanbase.formats import counted, listed, people, percent, span
from sessions import Study
from sessions.protocol import PROTOCOL
from sessions.runs import Conditions, Purpose

_BENCHMARK_TITLES = {"cfo": "CFO simulation", "web": "Web tasks"}
# Where no model has played, the headline measures people against the script that needs no information.
_YARDSTICK = "equity-greedy"


@dataclass(frozen=True)
class Section:
    """Everything under one fingerprint. `groups` line up with `cohorts`."""

    conditions: Conditions
    outcome: Outcome
    cohorts: list[Cohort]
    groups: list[CfoGroup | WebGroup]
    repeats: CfoGroup | WebGroup | None
    pairs: list[Pair]
    notes: list[str]

    @property
    def title(self) -> str:
        return f"{_BENCHMARK_TITLES[self.conditions.benchmark]}: {self.conditions.label}"

    @property
    def humans(self) -> Cohort | None:
        return next((cohort for cohort in self.cohorts if cohort.kind == "human"), None)

    @property
    def leading_pair(self) -> Pair | None:
        """Against the machine that did best beside people, of those that played the most of their items."""
        rivals = [pair for pair in self.pairs if pair.kind != "policy"]
        rivals = rivals or [pair for pair in self.pairs if pair.player == _YARDSTICK] or self.pairs
        return max(rivals, key=lambda pair: (pair.items, -pair.primary.gap), default=None)

    @property
    def headline(self) -> str:
        if self.leading_pair:
            return self.leading_pair.sentence
        if not self.humans:
            return (
                "No person has a run that counts under these conditions, so there is no human baseline yet."
            )
        group = self.groups[0]
        rate = OUTCOMES["survival" if group.benchmark == "cfo" else "success"]
        interval = f" (95% interval {span(group.rate_interval, percent)})" if group.rate_interval else ""
        items = counted(group.items, ITEM_NAMES[group.benchmark])
        return (
            f"On {items}, {people(group.people or 0)} {rate.achieved.format(percent(group.rate))}{interval}. "
            "No machine has played the same under these conditions, so there is no comparison yet."
        )


@dataclass(frozen=True)
class Comparison:
    """`cohorts` holds every group, also those of which no run counts."""

    title: str
    purposes: tuple[Purpose, ...]
    exclusions: bool
    rulings: Rulings
    cohorts: list[Cohort]
    sections: list[Section]

    @property
    def publications(self) -> list[Publication]:
        benchmarks = {section.conditions.benchmark for section in self.sections}
        return [each for each in PUBLICATIONS if each.benchmark in benchmarks or not benchmarks]

    @property
    def warnings(self) -> list[str]:
        """How this view departs from the study's result proper."""
        found = []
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
    """Scored runs count, and those of the purposes in `include`. It only reads, and sees one moment."""
    purposes = tuple(dict.fromkeys(["scored", *include]))
    with study.database.snapshot():
        rulings = Rulings.of(study)
        cohorts = gather(study, rulings, purposes, exclusions=exclusions)
        by_conditions: dict[str, list[Cohort]] = {}
        for cohort in cohorts:
            if cohort.runs or cohort.repeats:
                by_conditions.setdefault(cohort.conditions, []).append(cohort)
        sections = [_section(study, rulings, members) for members in by_conditions.values()]
    sections.sort(key=_prominence)
    for section in sections:
        first = next(each for each in sections if each.conditions.benchmark == section.conditions.benchmark)
        if section is not first:
            section.notes.insert(
                0,
                f"These runs never pool with those under {first.conditions.hash} ({first.conditions.label}). "
                f"What differs here: {what_differs(section.conditions, first.conditions)}.",
            )
    return Comparison(study.protocol.title, purposes, exclusions, rulings, cohorts, sections)


def _prominence(section: Section) -> tuple[str, int, int, str]:
    by_people = len(section.humans.runs) if section.humans else 0
    runs = sum(group.runs for group in section.groups)
    return section.conditions.benchmark, -by_people, -runs, section.conditions.hash


def _section(study: Study, rulings: Rulings, members: list[Cohort]) -> Section:
    conditions = study.runs.conditions(members[0].conditions)
    outcome = primary_outcome(conditions.benchmark, study.protocol.primary_outcome)
    cohorts = [cohort for cohort in members if cohort.runs]
    groups = [describe(cohort, rulings) for cohort in cohorts]
    repeats = describe(members[0].only(members[0].repeats), rulings) if members[0].repeats else None
    notes = [note for group in groups for note in caveats.of_figures(group)]
    notes += [note for cohort in cohorts for note in caveats.of_runs(cohort, rulings)]
    notes += caveats.of_provenance(cohorts)
    pairs = []
    if cohorts and cohorts[0].kind == "human":
        pairs = pair_up(cohorts[0], cohorts[1:], rulings, outcome)
        notes += caveats.of_pairing(cohorts[0], cohorts[1:])
        notes += _of_design(study, cohorts[0], conditions, outcome)
    return Section(conditions, outcome, cohorts, groups, repeats, pairs, notes)


def _of_design(study: Study, humans: Cohort, conditions: Conditions, outcome: Outcome) -> Iterator[str]:
    if any(study.players.get(player).is_guest for player in {run.player_id for run in humans.runs}):
        yield "All runs made without a study code count as one person's, first and later ones alike."
    versions = {run.protocol_version for run in humans.runs if run.purpose == "scored"}
    declared = {
        primary_outcome(conditions.benchmark, record.data["primary_outcome"]).title
        for version, record in study.records.latest_by_key(PROTOCOL).items()
        if version in versions
    }
    if earlier := sorted(declared - {outcome.title}):
        yield f"The primary outcome is now {outcome.title}, but was {listed(earlier)} when people played."
    if conditions.benchmark == "web" and conditions.label.startswith("webarena"):
        from web_tasks.faults import known_fault
        from web_tasks.tasks import Edition

        edition = Edition(conditions.data["edition"])
        if faulty := sorted((item for item in humans.items if known_fault(edition, int(item))), key=int):
            yield f"People's results include tasks whose checks are known to be faulty: {listed(faulty)}."
