"""Write one open run: its commands, its other events and its time."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sessions.errors import OutOfTurnError
from sessions.record.clock import Clock, ClockState, Times
from sessions.record.database import Database
from sessions.record.runs import Run, Status
from sessions.record.values import Json, new_id, now, pack, to_json

COMMAND = "command"
END = "end"
HEARTBEAT = "heartbeat"
CLOCK_STARTED = "clock_started"
_END_RUN = "UPDATE runs SET status = ?, result = ?, ended_at = last_seen_at, writer = NULL WHERE id = ?"
_CLOCK_EVENTS = {"running": CLOCK_STARTED, "paused": "clock_paused", "stopped": "clock_stopped"}

# A mapping, or JSON text that is stored as it stands.
Payload = Json | str
_NewEvent = tuple[str, int | None, Payload | None, Payload | None]


class Recorder:
    """The run's one writer. Making one takes the run over from any other, which is refused from then on.

    A method has committed when it returns, or raises `StorageError` or `OutOfTurnError` and wrote nothing.
    For a person give `idle_after`, and call `heartbeat` every `HEARTBEAT_SECONDS`.
    """

    def __init__(
        self,
        database: Database,
        run_id: str,
        *,
        idle_after: float | None = None,
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self.run_id = run_id
        self._database = database
        self._token = new_id()
        with database.write() as connection:
            so_far = connection.execute(
                "SELECT active_ms, idle_ms, paused_ms FROM runs WHERE id = ? AND status = 'open'", (run_id,)
            ).fetchone()
            if so_far is None:
                raise OutOfTurnError(f"Run {run_id} has already ended; start another.")
            connection.execute("UPDATE runs SET writer = ? WHERE id = ?", (self._token, run_id))
        self.clock = Clock(Times.from_milliseconds(*so_far), idle_after=idle_after, monotonic=monotonic)

    def add_commands(self, first_step: int, exchanges: Sequence[tuple[Payload, Payload]]) -> None:
        """Append commands with their replies. `first_step` is the number that the caller expects next."""
        self.clock.touch()
        with self._holding_the_run() as connection:
            (last_step,) = connection.execute(
                "SELECT coalesce(max(step), 0) FROM events WHERE run_id = ? AND step IS NOT NULL",
                (self.run_id,),
            ).fetchone()
            if first_step != last_step + 1:
                raise OutOfTurnError(
                    f"Command {first_step} is out of turn, since the next is {last_step + 1}; reopen the run."
                )
            self._insert(connection, _commands(first_step, exchanges))

    def add(self, kind: str, data: Payload | None = None) -> None:
        """Append an event outside the numbering of commands."""
        with self._holding_the_run() as connection:
            self._insert(connection, [(kind, None, data, None)])

    def switch_clock(self, state: ClockState) -> None:
        if state != self.clock.state:
            self.add(_CLOCK_EVENTS[state])
            self.clock.switch(state)

    def heartbeat(self) -> None:
        if self.clock.state != "stopped":
            self.add(HEARTBEAT)

    def finish(self, status: Status, result: Json, details: Payload | None = None) -> None:
        """End the run. `result` is the short summary that tables read; `details` goes in the last event."""
        with self._holding_the_run() as connection:
            self._insert(connection, [_end(status, result, details)])
            connection.execute(_END_RUN, (status, to_json(result), self.run_id))
        self.clock.switch("stopped")

    @contextmanager
    def _holding_the_run(self) -> Iterator[sqlite3.Connection]:
        with self._database.write() as connection:
            run = connection.execute(
                "SELECT status, writer FROM runs WHERE id = ?", (self.run_id,)
            ).fetchone()
            if run is None or run["status"] != "open":
                raise OutOfTurnError("This run has ended, so nothing more can be added to it.")
            if run["writer"] != self._token:
                raise OutOfTurnError("This run was opened in another window; continue there.")
            yield connection

    def _insert(self, connection: sqlite3.Connection, events: list[_NewEvent]) -> None:
        (last_seq,) = connection.execute(
            "SELECT coalesce(max(seq), 0) FROM events WHERE run_id = ?", (self.run_id,)
        ).fetchone()
        stamp = (now(), *self.clock.read().milliseconds())
        _insert_events(connection, self.run_id, last_seq + 1, stamp, events)
        connection.execute(
            "UPDATE runs SET last_seen_at = ?, active_ms = ?, idle_ms = ?, paused_ms = ? WHERE id = ?",
            (*stamp, self.run_id),
        )


def record_whole_run(
    connection: sqlite3.Connection,
    run: Run,
    exchanges: Sequence[tuple[Payload, Payload]],
    result: Json,
    details: Payload,
) -> Run:
    """Finish a run that took no time, in the transaction that started it. So no other writer has seen it."""
    events = [*_commands(1, exchanges), _end("finished", result, details)]
    _insert_events(connection, run.id, 1, (run.started_at, 0, 0, 0), events)
    connection.execute(_END_RUN, ("finished", to_json(result), run.id))
    return replace(run, status="finished", result=result, ended_at=run.last_seen_at)


def _commands(first_step: int, exchanges: Sequence[tuple[Payload, Payload]]) -> list[_NewEvent]:
    return [(COMMAND, step, command, reply) for step, (command, reply) in enumerate(exchanges, first_step)]


def _end(status: Status, result: Json, details: Payload | None) -> _NewEvent:
    return END, None, {"status": status, "result": result}, details


def _insert_events(
    connection: sqlite3.Connection,
    run_id: str,
    first_seq: int,
    stamp: tuple[str, int, int, int],
    events: list[_NewEvent],
) -> None:
    connection.executemany(
        "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (run_id, seq, kind, step, *stamp, pack(data), pack(reply))
            for seq, (kind, step, data, reply) in enumerate(events, first_seq)
        ],
    )
