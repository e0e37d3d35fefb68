"""The coordinator's view of a study at one moment."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from humanbase.benchmark import find_benchmark, installed_benchmarks, missing_notices
from humanbase.participants.design import changes
from humanbase.participants.flags import Flags
from humanbase.participants.journey import Journey
from sessions import Player, Study
from sessions.assignment import Part, assignment_of, parts_assigned
from sessions.codes import completion_code
from sessions.consent import CONSENT, has_declined
from sessions.coverage import ItemCoverage, coverage_of, items_left, people_needed
from sessions.hours import SITTING, payable_seconds
from sessions.people import WITHDRAWAL, is_pilot, participants

LONG_ABSENCE = timedelta(days=7)
_STAGES = {
    "consent": "consent again",
    "background": "background questions",
    "debrief": "debrief",
    "exit": "exit questions",
    "complete": "complete",
    "released": "released",
    "screened_out": "screened out",
}


@dataclass(frozen=True)
class PersonStatus:
    player: str
    pilot: bool
    stage: str
    last_seen: str | None
    seconds: float
    flags: list[str]
    completion_code: str | None


@dataclass(frozen=True)
class PoolStatus:
    benchmark: str
    source: str
    people_per_item: int
    people_needed: int
    items: list[ItemCoverage]


@dataclass(frozen=True)
class Status:
    title: str
    people: list[PersonStatus]
    cover: list[PoolStatus]
    faults_to_rule_on: int
    answers_to_review: int
    changes: list[str]
    missing: list[str]


def study_status(study: Study) -> Status:
    with study.database.snapshot():
        flags = Flags(study)
        people = [_person(study, player, flags) for player in participants(study)]
        for left in study.records.latest_by_key(WITHDRAWAL).values():
            name, pilot, seconds = (left.data[key] for key in ("player", "pilot", "seconds"))
            people.append(PersonStatus(name, pilot, "withdrawn", None, seconds, [], None))
        people.sort(key=lambda person: (person.pilot, person.player))
        return Status(
            study.protocol.title,
            people,
            cover(study),
            len(flags.faults),
            len(flags.unreviewed),
            changes(study),
            missing_notices(study),
        )


def cover(study: Study) -> list[PoolStatus]:
    statuses = []
    for benchmark in installed_benchmarks(study):
        if benchmark.name in study.protocol.benchmarks or parts_assigned(study, benchmark.name):
            pool = benchmark.pool(study)
            items = coverage_of(study, pool)
            needed = people_needed(pool, items)
            statuses.append(PoolStatus(pool.benchmark, pool.source, pool.people_per_item, needed, items))
    return statuses


def _person(study: Study, player: Player, flags: Flags) -> PersonStatus:
    marks = [study.records.latest(kind, player.id) for kind in (CONSENT, SITTING)]
    moments = [mark.at for mark in marks if mark] + [
        run.last_seen_at for run in study.runs.find(player_id=player.id)
    ]
    last_seen = max(moments, default=None)
    stage = _stage(study, player, seen=last_seen is not None)
    raised = flags.of_person(player)
    if last_seen and stage not in ("complete", "released", "screened out", "declined"):
        away = datetime.now(UTC) - datetime.fromisoformat(last_seen)
        raised += [f"away for {away.days} days"] if away >= LONG_ABSENCE else []
    seconds = payable_seconds(study, player)
    return PersonStatus(
        player.name, is_pilot(player), stage, last_seen, seconds, raised, completion_code(player)
    )


def _stage(study: Study, player: Player, *, seen: bool) -> str:
    if assignment_of(study, player) is None:
        return "nothing assigned"
    journey = Journey(study, player)
    step = journey.next_step()
    if step.stage == "consent" and (not seen or has_declined(study, player)):
        return "declined" if seen else "invited"
    if step.part is None:
        return _STAGES[step.stage]
    # Someone who plays in a web browser does the CFO part first, whatever their order.
    step = Journey(study, player, [_latest_benchmark(journey, step.part)]).next_step()
    part = step.part or journey.parts[0]
    if step.stage in ("tutorial", "check"):
        return f"{find_benchmark(part.benchmark).short_title} {step.stage}"
    return _STAGES.get(step.stage) or _progress(study, player, part)


def _latest_benchmark(journey: Journey, otherwise: Part) -> str:
    """The unfinished benchmark that they last played, if any."""
    study, player = journey.study, journey.player
    unfinished = {part.benchmark for part in journey.parts if items_left(study, player, part)}
    runs = [run for run in study.runs.find(player_id=player.id) if run.benchmark in unfinished]
    return runs[-1].benchmark if runs else otherwise.benchmark


def _progress(study: Study, player: Player, part: Part) -> str:
    number = len(part.items) - len(items_left(study, player, part)) + 1
    return find_benchmark(part.benchmark).describe_progress(study, player, part, number)
