"""The coordinator's view of a study at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from humanbase.benchmark.interface import benchmarks_in_use, find_benchmark, missing_notices
from humanbase.benchmark.resources import Usage, usages
from humanbase.coordination.design_changes import changes
from humanbase.coordination.flags import AWAY, Flag, Flags, awaiting_review
from humanbase.coordination.server_note import ServerNote
from humanbase.participants.journey import Journey, Step
from sessions import Player, Run, Study
from sessions.copies.pack_mark import PackMark
from sessions.people.assignment import assignment_of, parts_of
from sessions.people.consent import Consent, has_declined
from sessions.people.coverage import ItemCoverage, coverage_of, items_left, people_needed
from sessions.people.enrolment import completion_code_of
from sessions.people.hours import SITTING, payable_seconds
from sessions.people.person import Place, Tombstone, is_pilot, participants
from sessions.people.places import Places, places
from sessions.people.rulings import unruled_faults

LONG_ABSENCE = timedelta(days=7)
_STAGES = {"consent": "consent again", "background": "background questions", "exit": "exit questions"}

State = Literal[
    "not_started", "taking_part", "complete", "released", "screened_out", "declined", "no_place", "withdrawn"
]


@dataclass(frozen=True)
class PersonStatus:
    """`stage` is for reading, and a benchmark words part of it. Code goes by `state`."""

    player: str
    pilot: bool
    state: State
    stage: str
    last_seen: str | None
    seconds: float
    flags: list[str]
    completion_code: str | None
    round_trip_ms: float | None = None
    items_done: int = 0
    items_assigned: int = 0
    held_up_by: str | None = None

    @property
    def has_ended(self) -> bool:
        return self.state not in ("not_started", "taking_part")

    @property
    def is_released(self) -> bool:
        return self.state in ("released", "screened_out")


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
    places: Places | None = None
    # The pseudonyms of those who wait at their link, in order, and what they wait for.
    queue: Sequence[str] = ()
    queue_notice: str = ""
    resources: Sequence[Usage] = ()


@dataclass(frozen=True)
class Person:
    """All that the record says of a participant. It holds until their rows or the protocol change."""

    id: str
    status: PersonStatus
    flags: Sequence[Flag] = ()
    # The flag that they will get if they stay away.
    absence: Flag | None = None

    @classmethod
    def read(cls, study: Study, player: Player) -> "Person":
        runs, flags = study.runs.find(player_id=player.id), Flags(study)
        marks = [study.records.latest(kind, player.id) for kind in (Consent.kind, SITTING)]
        last_seen = max(
            [mark.at for mark in marks if mark] + [run.last_seen_at for run in runs], default=None
        )
        state: State = "not_started"
        stage, assigned, left = "nothing assigned", 0, 0
        if assignment_of(study, player):
            journey = Journey(study, player)
            state, stage = _state_and_stage(study, player, _step(journey), seen=last_seen is not None)
            assigned = sum(len(part.items) for part in journey.parts)
            left = sum(len(items_left(study, player, part)) for part in journey.parts)
        raised = flags.of_person(player, runs)
        status = PersonStatus(
            player.name,
            is_pilot(player),
            state,
            stage,
            last_seen,
            payable_seconds(study, player),
            list(map(str, raised)),
            shown_completion_code(study, player),
            _round_trip_ms(study, runs),
            assigned - left,
            assigned,
            held_up_by(study, player) if state == "taking_part" else None,
        )
        absence = [Flag(AWAY, [f"last seen at {last_seen}"])] if last_seen and not status.has_ended else []
        return cls(player.id, status, raised, next(iter(flags.not_dismissed(player, absence)), None))

    @classmethod
    def withdrawn(cls, left: Tombstone) -> "Person":
        status = PersonStatus(left.player, left.pilot, "withdrawn", "withdrawn", None, left.seconds, [], None)
        return cls(left.key, status)

    def at(self, now: datetime) -> "Person":
        """With the flag that only time raises."""
        if not (self.absence and self.status.last_seen):
            return self
        if (away := now - datetime.fromisoformat(self.status.last_seen)) < LONG_ABSENCE:
            return self
        flags = [*self.flags, replace(self.absence, label=f"away for {away.days} days")]
        return Person(self.id, replace(self.status, flags=list(map(str, flags))), flags)


def study_status(study: Study) -> Status:
    with study.database.snapshot():
        now = datetime.now(UTC)
        people = [Person.read(study, player).at(now) for player in participants(study)]
        people += map(Person.withdrawn, Tombstone.all(study).values())
        server, names = ServerNote.read(study), {person.id: person.status.player for person in people}
        return Status(
            study.protocol.title,
            sorted((person.status for person in people), key=lambda person: (person.pilot, person.player)),
            cover(study),
            len(unruled_faults(study)),
            len(awaiting_review(study)),
            changes(study),
            missing_notices(study),
            places(study),
            [names[key] for key in server.queue if key in names],
            server.queue_sentence,
            usages(study),
        )


def cover(study: Study) -> list[PoolStatus]:
    statuses = []
    for pool in (benchmark.pool(study) for benchmark in benchmarks_in_use(study)):
        items = coverage_of(study, pool)
        needed = people_needed(pool, items)
        statuses.append(PoolStatus(pool.benchmark, pool.source, pool.people_per_item, needed, items))
    return statuses


def held_up_by(study: Study, player: Player) -> str | None:
    causes = (find_benchmark(part.benchmark).held_up_by(study, player) for part in parts_of(study, player))
    return next(filter(None, causes), None)


def _round_trip_ms(study: Study, runs: list[Run]) -> float | None:
    """In the latest run that measured it."""
    delays = (find_benchmark(run.benchmark).round_trip_ms(study, run) for run in reversed(runs))
    return next((delay for delay in delays if delay is not None), None)


def _step(journey: Journey) -> Step:
    """Someone may do their parts out of order, so this is in the unfinished part that they last played."""
    study, player = journey.study, journey.player
    step = journey.next_step()
    unfinished = {part.benchmark for part in journey.parts if items_left(study, player, part)}
    runs = [run for run in study.runs.find(player_id=player.id) if run.benchmark in unfinished]
    if step.part and runs:
        return Journey(study, player, lambda name: name == runs[-1].benchmark).next_step()
    return step


def _state_and_stage(study: Study, player: Player, step: Step, *, seen: bool) -> tuple[State, str]:
    if step.stage == "complete" or step.stage == "released" or step.stage == "screened_out":
        return step.stage, step.stage.replace("_", " ")
    if step.stage == "consent" and has_declined(study, player):
        return "declined", "declined"
    if (place := Place.latest(study, player.id)) and not place.held:
        return "no_place", f"no place: {place.reason}" if place.reason else "no place"
    if step.stage == "consent" and not seen:
        return "not_started", "joined" if place else "invited"
    return "taking_part", _stage(study, player, step)


def _stage(study: Study, player: Player, step: Step) -> str:
    if step.part is None:
        return _STAGES.get(step.stage, step.stage)
    benchmark = find_benchmark(step.part.benchmark)
    if step.stage == "runs":
        number = len(step.part.items) - len(items_left(study, player, step.part)) + 1
        progress = benchmark.describe_progress(study, player, step.part, number)
        return f"{progress}, after a fault" if benchmark.held_up_by(study, player) else progress
    return f"{benchmark.short_title} {'is not installed' if step.stage == 'elsewhere' else step.stage}"


def shown_completion_code(study: Study, player: Player) -> str | None:
    """A pack is in its participant's hands, so it keeps the code back until they have finished."""
    is_packed = PackMark.latest(study, player.id) is not None
    if is_packed and Journey(study, player).next_step().stage != "complete":
        return None
    return completion_code_of(study, player)
