"""The coordinator's view of a study at one moment."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from humanbase.participants.changes import changes
from humanbase.participants.flags import Flags
from humanbase.participants.items import pool_of
from humanbase.participants.journey import BENCHMARKS, Journey
from sessions import Player, Study
from sessions.assignment import Part, assignment_of, parts_assigned
from sessions.codes import completion_code
from sessions.consent import CONSENT, has_declined
from sessions.cover import Cover, assigned_runs, cover_of, items_left, people_needed
from sessions.hours import SITTING, payable_seconds
from sessions.people import WITHDRAWAL, is_pilot, participants
from sessions.recorder import COMMAND
from sessions.runs import Benchmark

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
_NAMES = {"cfo": "CFO", "web": "web"}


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
    benchmark: Benchmark
    source: str
    people_per_item: int
    people_needed: int
    items: list[Cover]


@dataclass(frozen=True)
class Status:
    title: str
    people: list[PersonStatus]
    cover: list[PoolStatus]
    faults_to_rule_on: int
    answers_to_review: int
    changes: list[str]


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
        )


def cover(study: Study) -> list[PoolStatus]:
    statuses = []
    for benchmark in BENCHMARKS:
        if benchmark in study.protocol.benchmarks or parts_assigned(study, benchmark):
            pool = pool_of(study, benchmark)
            items = cover_of(study, pool)
            needed = people_needed(pool, items)
            statuses.append(PoolStatus(benchmark, pool.source, pool.people_per_item, needed, items))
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
        return f"{_NAMES[part.benchmark]} {step.stage}"
    return _STAGES.get(step.stage) or _progress(study, player, part)


def _latest_benchmark(journey: Journey, otherwise: Part) -> Benchmark:
    """The unfinished benchmark that they last played, if any."""
    study, player = journey.study, journey.player
    unfinished = {part.benchmark for part in journey.parts if items_left(study, player, part)}
    runs = [run for run in study.runs.find(player_id=player.id) if run.benchmark in unfinished]
    return runs[-1].benchmark if runs else otherwise.benchmark


def _progress(study: Study, player: Player, part: Part) -> str:
    place = f"{len(part.items) - len(items_left(study, player, part)) + 1} of {len(part.items)}"
    if part.benchmark == "web":
        return f"web task {place}"
    stage = f"CFO run {place}" if len(part.items) > 1 else "CFO run"
    for run in assigned_runs(study, player, "cfo"):
        if run.status == "open":
            last = study.runs.last_event(run.id, COMMAND)
            return f"{stage}, month {last.reply['observation']['month'] if last else 1}"
    return stage
