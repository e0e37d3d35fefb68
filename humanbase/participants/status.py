"""The coordinator's view of a study at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from humanbase.benchmark import Benchmark, find_benchmark, installed_benchmarks, missing_notices
from humanbase.participants.design import changes
from humanbase.participants.flags import AWAY, Flag, Flags, awaiting_review
from humanbase.participants.journey import Journey, Step
from sessions import Player, Run, Study
from sessions.assignment import assignment_of, parts_assigned
from sessions.consent import CONSENT, has_declined
from sessions.coverage import ItemCoverage, coverage_of, items_left, people_needed
from sessions.enrolment import completion_code_of
from sessions.hours import SITTING, payable_seconds
from sessions.pack import PackMark
from sessions.people import Place, Tombstone, is_pilot, participants
from sessions.places import Places, places
from sessions.rulings import unruled_faults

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
_NO_PLACE = "no place"
_ENDED = (_NO_PLACE, "complete", "released", "screened out", "declined", "withdrawn")


@dataclass(frozen=True)
class PersonStatus:
    player: str
    pilot: bool
    stage: str
    last_seen: str | None
    seconds: float
    flags: list[str]
    completion_code: str | None
    round_trip_ms: float | None = None
    items_done: int = 0
    items_assigned: int = 0

    @property
    def has_ended(self) -> bool:
        return self.stage.partition(":")[0] in _ENDED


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
        marks = [study.records.latest(kind, player.id) for kind in (CONSENT, SITTING)]
        last_seen = max(
            [mark.at for mark in marks if mark] + [run.last_seen_at for run in runs], default=None
        )
        stage, assigned, left = "nothing assigned", 0, 0
        if assignment_of(study, player):
            journey = Journey(study, player)
            stage = _stage(study, player, _step(journey), seen=last_seen is not None)
            if stage not in _ENDED and (place := Place.latest(study, player.id)) and not place.held:
                stage = ": ".join(filter(None, (_NO_PLACE, place.reason)))
            assigned = sum(len(part.items) for part in journey.parts)
            left = sum(len(items_left(study, player, part)) for part in journey.parts)
        raised = flags.of_person(player, runs)
        status = PersonStatus(
            player.name,
            is_pilot(player),
            stage,
            last_seen,
            payable_seconds(study, player),
            list(map(str, raised)),
            shown_completion_code(study, player),
            _round_trip_ms(study, runs),
            assigned - left,
            assigned,
        )
        absence = [Flag(AWAY, [f"last seen at {last_seen}"])] if last_seen and not status.has_ended else []
        return cls(player.id, status, raised, next(iter(flags.not_dismissed(player, absence)), None))

    @classmethod
    def withdrawn(cls, left: Tombstone) -> "Person":
        return cls(left.key, PersonStatus(left.player, left.pilot, "withdrawn", None, left.seconds, [], None))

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
        return Status(
            study.protocol.title,
            sorted((person.status for person in people), key=lambda person: (person.pilot, person.player)),
            cover(study),
            len(unruled_faults(study)),
            len(awaiting_review(study)),
            changes(study),
            missing_notices(study),
            places(study),
        )


def benchmarks_in_use(study: Study) -> list[Benchmark]:
    """Those that the protocol lists, or that anyone was invited to."""
    return [
        benchmark
        for benchmark in installed_benchmarks(study)
        if benchmark.name in study.protocol.benchmarks or parts_assigned(study, benchmark.name)
    ]


def cover(study: Study) -> list[PoolStatus]:
    statuses = []
    for pool in (benchmark.pool(study) for benchmark in benchmarks_in_use(study)):
        items = coverage_of(study, pool)
        needed = people_needed(pool, items)
        statuses.append(PoolStatus(pool.benchmark, pool.source, pool.people_per_item, needed, items))
    return statuses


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
    return (
        Journey(study, player, lambda name: name == runs[-1].benchmark).next_step()
        if step.part and runs
        else step
    )


def _stage(study: Study, player: Player, step: Step, *, seen: bool) -> str:
    if step.stage == "consent" and (not seen or has_declined(study, player)):
        return "declined" if seen else "joined" if Place.latest(study, player.id) else "invited"
    if step.part is None:
        return _STAGES[step.stage]
    benchmark = find_benchmark(step.part.benchmark)
    if step.stage == "runs":
        number = len(step.part.items) - len(items_left(study, player, step.part)) + 1
        return benchmark.describe_progress(study, player, step.part, number)
    return f"{benchmark.short_title} {'is not installed' if step.stage == 'elsewhere' else step.stage}"


def shown_completion_code(study: Study, player: Player) -> str | None:
    """A pack is in its participant's hands, so it keeps the code back until they have finished."""
    is_packed = PackMark.latest(study, player.id) is not None
    if is_packed and getattr(_step(Journey(study, player)), "stage", None) != "complete":
        return None
    return completion_code_of(study, player)
