"""An open run with its clock and time limit, which hold whatever client drives it.

A person's run moves, and its clock runs, only while they can see it and act on it.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Self

from humanbase.benchmark.attendance import Attendance, attendance
from humanbase.benchmark.interface import find_benchmark
from humanbase.benchmark.run_data import Provenance, Result, Stored
from sessions import Player, Run, Study, StudyError
from sessions.errors import OutOfTurnError
from sessions.record.clock import HEARTBEAT_SECONDS, ClockState, StoppableTime, Times
from sessions.record.recorder import Payload, Recorder
from sessions.record.runs import Conditions, Purpose, Status
from sessions.record.values import Json

# An event: the person was cut off from the run while its clock was running.
BREAK = "break"
# An event: the person has been kept waiting, off the clock, for a minute more.
WAITING = "waiting"
WAIT_NOTED_AFTER_SECONDS = 60.0
_WAIT_NOTE_HOLDS = timedelta(seconds=90)
_SHORTEST_BEAT_SECONDS = 0.25


class UnseenError(StudyError):
    """The person cannot see the run just now, so it has not moved."""

    def __init__(self) -> None:
        super().__init__("The screen was interrupted just then. Please try again.")


class LiveRun:
    """Making one takes the run over from any other window. Nothing is returned before it is committed.

    On a `StorageError` nothing has changed and the call may be repeated. After an `OutOfTurnError`
    that names another window, this object is of no more use.
    """

    def __init__(self, study: Study, run_id: str, *, monotonic: Callable[[], float] | None = None) -> None:
        run = study.runs.get(run_id)
        self.id, self.item, self.conditions, self.purpose = run.id, run.item, run.conditions, run.purpose
        self.status: Status = run.status
        self._study = study
        self._is_person = study.players.get(run.player_id).kind == "human"
        # Nobody watches over a machine, which is therefore always there.
        self.attendance = attendance if self._is_person else Attendance()
        self._breaks_noted = self.attendance.breaks
        self._moved_at = self.attendance.now()
        self._waiting_since: float | None = None
        self._time_limit = Provenance.of(run).time_limit_seconds
        idle_after = (
            find_benchmark(run.benchmark).table(study).idle_after_seconds if self._is_person else None
        )
        self._time = StoppableTime(monotonic or self.attendance.seconds)
        self._recorder = Recorder(study.database, run.id, idle_after=idle_after, monotonic=self._time)
        # Only missed heartbeats show that the machine slept. A client that sends none gets no free time.
        self._recorder.clock.watched = False

    @classmethod
    def open(
        cls,
        study: Study,
        player: Player,
        item: str,
        conditions: Conditions,
        purpose: Purpose,
        provenance: Provenance | None = None,
    ) -> Self:
        """Resume the player's open run of this item, or start one. A participant gets the time limit."""
        benchmark = find_benchmark(conditions.benchmark)
        usual = benchmark.starting_provenance(study, conditions)
        stored = usual.stored()
        is_assigned = player.kind == "human" and purpose in ("scored", "pilot")
        if is_assigned and (limit := benchmark.table(study).time_limit_seconds):
            stored |= Provenance(time_limit_seconds=min(limit, usual.time_limit_seconds or limit)).stored()
        stored |= provenance.stored() if provenance else {}
        with study.database.write():
            runs = study.runs.find(
                player_id=player.id, item=item, conditions=conditions.hash, purpose=purpose, status="open"
            ) or [study.start_run(player, item, conditions, purpose, provenance=stored)]
        return cls(study, runs[-1].id)

    @property
    def study(self) -> Study:
        return self._study

    @property
    def times(self) -> Times:
        return self._recorder.clock.read()

    @property
    def seconds_left(self) -> float | None:
        return None if self._time_limit is None else max(0.0, self._time_limit - self.times.on_task)

    @property
    def is_followed(self) -> bool:
        """Whether the person has been shown the last move. Whatever moves a run by itself waits for that."""
        return self.attendance.has_seen(self._moved_at)

    def note_event(self, kind: str, data: Stored) -> None:
        self._recorder.add(kind, data.stored())

    def start_clock(self) -> None:
        if self.status == "open":
            self._switch_clock("running")

    def pause(self) -> None:
        if self.status == "open":
            self._switch_clock("paused")

    def stop_clock(self) -> None:
        """Unlike a pause, the time that follows is paid as the rest of the visit is."""
        if self.status == "open":
            self._switch_clock("stopped")

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """For a wait that is not the player's doing. Heartbeats and pausing go on meanwhile."""
        self._time.set_stopped(True)
        self._waiting_since = self.attendance.now()
        try:
            yield
        finally:
            self._time.set_stopped(False)
            self._waiting_since = None

    def touch(self) -> None:
        self._recorder.clock.touch()

    def heartbeat(self) -> None:
        """Record the time so far, and end the run at its limit. Call this every few seconds, or never."""
        if self._may_go_on():
            self._recorder.heartbeat()
            self._note_long_wait()
        self._recorder.clock.watched = self._is_person

    def finish(self, result: Result) -> None:
        """End the run with this result, unless its time has run out."""
        if self._may_move():
            self._end("finished", result)

    def give_up(self, reason: str) -> None:
        self._note_break()
        self._end("gave_up", Result(reason=reason))

    async def until_attended(self) -> None:
        while not self.attendance.is_present:
            await asyncio.sleep(_SHORTEST_BEAT_SECONDS)

    def close(self) -> None:
        """Stop the clock and leave the run open."""
        try:
            self._switch_clock("stopped")
        except OutOfTurnError:
            # Whoever took the run over keeps its time now.
            self._recorder.clock.switch("stopped")

    def seconds_to_next_beat(self, usual: float = HEARTBEAT_SECONDS) -> float:
        """Fewer than usual just before the time limit."""
        is_near = self.seconds_left is not None and self._recorder.clock.state == "running"
        left = (self.seconds_left or 0.0) + 0.05 if is_near else usual
        return min(usual, max(_SHORTEST_BEAT_SECONDS, left))

    async def _next_beat(self) -> None:
        await asyncio.sleep(self.seconds_to_next_beat())
        # Nothing changes in a break, and the limit may be a moment away for all of it.
        await self.until_attended()

    def _switch_clock(self, state: ClockState) -> None:
        if state != self._recorder.clock.state:
            self._note_break()
            self._recorder.switch_clock(state)

    def _note_long_wait(self) -> None:
        """A visit stops paying after minutes with no sign of life, and may be in another process."""
        since, now = self._waiting_since, self.attendance.now()
        if self._is_person and since is not None and now - since >= WAIT_NOTED_AFTER_SECONDS:
            self._recorder.add(WAITING)
            self._waiting_since = now

    def _note_break(self) -> None:
        breaks = self.attendance.breaks
        if breaks > self._breaks_noted and self._recorder.clock.state == "running":
            self._recorder.add(BREAK)
        self._breaks_noted = breaks

    @property
    def _is_out_of_time(self) -> bool:
        """Not in the first moments of a break, before anyone could know of it."""
        limit = self._time_limit
        return limit is not None and self.times.on_task - self.attendance.seconds_in_doubt >= limit

    def _may_go_on(self) -> bool:
        if self.status == "open":
            self._note_break()
            if self._is_out_of_time:
                self._end("timed_out", Result())
        return self.status == "open"

    def _may_move(self, *, by_itself: bool = False) -> bool:
        """Ask before each move. False if the run has ended, and `UnseenError` if the person would miss it."""
        if not self._may_go_on():
            return False
        if not (self.is_followed if by_itself else self.attendance.is_present):
            raise UnseenError
        self._moved_at = self.attendance.now()
        return True

    def _end(self, status: Status, result: Result) -> None:
        self._store_end(status, result.stored())

    def _store_end(self, status: Status, result: Json, details: Payload | None = None) -> Json:
        """Returns the result as it was stored."""
        if self._had_a_break():
            result = result | Result(after_break=True).stored()
        self._recorder.finish(status, result, details)
        self.status = status
        return result

    def _had_a_break(self) -> bool:
        return self._study.runs.last_event(self.id, BREAK) is not None


def is_kept_waiting(study: Study, run: Run) -> bool:
    noted = study.runs.last_event(run.id, WAITING)
    return noted is not None and datetime.now(UTC) - datetime.fromisoformat(noted.at) < _WAIT_NOTE_HOLDS
