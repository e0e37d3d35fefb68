"""The coordinator's view of a study at one moment."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from humanbase.benchmark import find_benchmark, installed_benchmarks, missing_notices
from humanbase.formats import counted
from humanbase.participants.design import changes
from humanbase.participants.exposure import exposure_rows
from humanbase.participants.journey import Journey, Step, tries
from sessions import Player, Run, Study
from sessions.assignment import assignment_of, parts_assigned
from sessions.codes import completion_code
from sessions.consent import CONSENT, has_declined
from sessions.coverage import ItemCoverage, assigned_runs, coverage_of, items_left, people_needed
from sessions.hours import SITTING, payable_seconds
from sessions.pack import PackMark
from sessions.people import Tombstone, is_pilot, participants
from sessions.questions import AIDS, OUTSIDE_HELP
from sessions.rulings import GradeRuling, excluded_ids, unruled_faults

LONG_IDLE_SECONDS = 600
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
    round_trip_ms: float | None = None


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


class Flags:
    """What the coordinator should look into. A flag never changes a result."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.faults = {run.id for run in unruled_faults(study)}
        self.unreviewed = {run.id for run in awaiting_review(study)}
        self._excluded = excluded_ids(study)
        self._exposed = {row.player for row in exposure_rows(study)}

    def of_person(self, player: Player) -> list[str]:
        aids = tries(self._study, player, "exit", AIDS)[-1:]
        in_runs = Counter(flag for run in assigned_runs(self._study, player) for flag in self.of_run(run))
        return [
            *(["excluded"] if player.id in self._excluded else []),
            *(f"{flag} ({counted(count, 'run')})" for flag, count in in_runs.items()),
            *(["earlier exposure"] if player.name in self._exposed else []),
            *(["outside help"] if any(aid.answer in OUTSIDE_HELP for aid in aids) else []),
        ]

    def of_run(self, run: Run) -> list[str]:
        if run.id in self._excluded:
            return ["excluded"]
        raised = {
            "reported fault": run.id in self.faults,
            "awaiting review": run.id in self.unreviewed,
            "implausibly fast": _is_too_fast(self._study, run),
            "long idle": run.times.idle >= LONG_IDLE_SECONDS,
        }
        own = find_benchmark(run.benchmark).result.of(run).flags if run.result else []
        return [flag for flag, holds in raised.items() if holds] + own


def _is_too_fast(study: Study, run: Run) -> bool:
    ended_by_player = run.status in ("finished", "gave_up")
    return ended_by_player and run.times.active < find_benchmark(run.benchmark).fastest_plausible(study, run)


def study_status(study: Study) -> Status:
    with study.database.snapshot():
        flags = Flags(study)
        people = [_person(study, player, flags) for player in participants(study)]
        for left in Tombstone.all(study).values():
            people.append(PersonStatus(left.player, left.pilot, "withdrawn", None, left.seconds, [], None))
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
    step = _step(Journey(study, player)) if assignment_of(study, player) else None
    stage = _stage(study, player, step, seen=last_seen is not None) if step else "nothing assigned"
    raised = flags.of_person(player)
    done = step and step.stage in ("complete", "released", "screened_out")
    if last_seen and not done and not has_declined(study, player):
        away = datetime.now(UTC) - datetime.fromisoformat(last_seen)
        raised += [f"away for {away.days} days"] if away >= LONG_ABSENCE else []
    seconds = payable_seconds(study, player)
    return PersonStatus(
        player.name,
        is_pilot(player),
        stage,
        last_seen,
        seconds,
        raised,
        shown_completion_code(study, player),
        _round_trip_ms(study, player),
    )


def _round_trip_ms(study: Study, player: Player) -> float | None:
    """In the latest run that measured it."""
    runs = reversed(study.runs.find(player_id=player.id))
    delays = (find_benchmark(run.benchmark).round_trip_ms(study, run) for run in runs)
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
        return "declined" if seen else "invited"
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
    return completion_code(player)


def awaiting_review(study: Study) -> list[Run]:
    """Answers that no grader could settle, and nobody has ruled on."""
    ruled = {run_id: ruling.grade for run_id, ruling in GradeRuling.all(study).items()}
    grades = (
        (run, ruled.get(run.id) or find_benchmark(run.benchmark).verdict(run)) for run in study.runs.stream()
    )
    return [run for run, grade in grades if grade == "needs_review"]
