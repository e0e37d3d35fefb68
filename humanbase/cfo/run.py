"""The one door to the CFO simulation: every player's commands come through here into the record."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from humanbase.cfo.policies import play_references
from humanbase.cfo.record import REFUSED, Exchange, ReplayError, Setting, as_stored, replay, summary
from sessions import Player, Study, StudyError
from sessions.clock import Times
from sessions.errors import OutOfTurnError
from sessions.recorder import COMMAND, Recorder
from sessions.runs import Purpose, Status
from sessions.values import Json
from sim_core.commands import parse_command
from sim_core.desk import Desk
from sim_core.replies import Observation, Reply

_TIME_LIMIT = "time_limit_seconds"
_KEPT_OF_A_REFUSAL = 2000


def open_cfo_run(
    study: Study,
    player: Player,
    seed: int,
    conditions: Setting | Json,
    purpose: Purpose,
    time_limit_seconds: float | None = None,
    provenance: Json | None = None,
) -> "CfoRun":
    """Resume the player's open run with this seed, these conditions and this purpose, or start one."""
    stored = Setting.of(conditions).stored
    limit = {_TIME_LIMIT: time_limit_seconds} if time_limit_seconds else {}
    with study.database.write():
        runs = study.runs.find(
            player_id=player.id, item=str(seed), conditions=stored.hash, purpose=purpose, status="open"
        ) or [study.start_run(player, str(seed), stored, purpose, provenance={**(provenance or {}), **limit})]
    return CfoRun(study, runs[-1].id)


class CfoRun:
    """An open run, taken over from any other window. Nothing is returned before it is committed.

    On a `StorageError` nothing has changed and the call may be repeated. After an `OutOfTurnError`
    that names another window, this object is of no more use.
    """

    def __init__(self, study: Study, run_id: str, *, monotonic: Callable[[], float] = time.monotonic) -> None:
        run = study.runs.get(run_id)
        self.id, self.seed, self.purpose = run.id, int(run.item), run.purpose
        self.status: Status = run.status
        self.result: Json = {}
        # What a client wants stored beside the result, such as a model's count of malformed replies.
        self.extra_result: Json = {}
        self._study = study
        self._setting = Setting.of(study.runs.conditions(run.conditions).data)
        self._is_person = study.players.get(run.player_id).kind == "human"
        self._time_limit: float | None = run.provenance.get(_TIME_LIMIT)
        idle_after = study.protocol.cfo.idle_after_seconds if self._is_person else None
        # Taking over comes first, so that no other window adds a command after these are read.
        self._recorder = Recorder(study.database, run.id, idle_after=idle_after, monotonic=monotonic)
        self._episode = self._setting.rules.episode(self.seed)
        opening = self._episode.observation
        try:
            self.exchanges = replay(self._episode, study.runs.events(run.id, COMMAND))
        except ReplayError as error:
            raise StudyError(
                f"Run {run.id} cannot be resumed, since {error}; restore the study from a backup."
            ) from None
        self.desk = Desk(self._episode.terms, opening, self.exchanges)
        self.resumed = bool(self.exchanges) or run.times.wall > 0

    @property
    def briefing(self) -> str:
        return self._episode.briefing

    @property
    def schemas(self) -> dict[str, Json]:
        return self._episode.schemas

    @property
    def observation(self) -> Observation:
        return self._episode.observation

    @property
    def next_step(self) -> int:
        return len(self.exchanges) + 1

    @property
    def times(self) -> Times:
        return self._recorder.clock.read()

    @property
    def seconds_left(self) -> float | None:
        return None if self._time_limit is None else max(0.0, self._time_limit - self.times.on_task)

    def send(self, command: object, step: int | None = None) -> Reply:
        """Carry out a command model or mapping. `step` is the number that the sender expects it to have."""
        if step is not None and step != self.next_step:
            raise OutOfTurnError(f"Command {step} is out of turn, since the next is {self.next_step}.")
        if self.status != "open":
            return self._episode.refuse("The run has ended and takes no more commands.")
        reply = self._episode.send(command)
        if not reply.ok:
            return self.refuse(repr(command), reply.error or "")
        exchange = (parse_command(command), reply)
        self._commit(exchange)
        self.exchanges.append(exchange)
        self.desk.learn(*exchange)
        return reply

    def refuse(self, sent: str, error: str) -> Reply:
        """Answer and record input that changed nothing. It takes no step number."""
        reply = self._episode.refuse(error)
        if self.status == "open":
            self.touch()
            self.note_event(REFUSED, {"sent": sent[:_KEPT_OF_A_REFUSAL], "error": error})
        return reply

    def note_event(self, kind: str, data: Json) -> None:
        self._recorder.add(kind, data)

    def start_clock(self) -> None:
        if self.status == "open":
            self._recorder.switch_clock("running")

    def pause(self) -> None:
        if self.status == "open":
            self._recorder.switch_clock("paused")

    def touch(self) -> None:
        self._recorder.clock.touch()

    def heartbeat(self) -> None:
        """Record the time so far, and end the run if that is its limit."""
        if self.status == "open" and self.seconds_left == 0:
            self._end("timed_out")
        else:
            self._recorder.heartbeat()

    def give_up(self, reason: str) -> None:
        self._end("gave_up", {"reason": reason})

    def close(self) -> None:
        """Stop the clock and leave the run open."""
        try:
            self._recorder.switch_clock("stopped")
        except OutOfTurnError:
            # Whoever took the run over keeps its time now.
            self._recorder.clock.switch("stopped")

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """One commit. Ending a run stops its clock, which must run on if the commit fails."""
        clock_state = self._recorder.clock.state
        try:
            with self._study.database.write():
                yield
        except BaseException:
            self._recorder.clock.switch(clock_state)
            raise

    def _commit(self, exchange: Exchange) -> None:
        try:
            with self._all_or_nothing():
                self._recorder.add_commands(self.next_step, [as_stored(exchange)])
                if self._episode.outcome:
                    self._end("finished")
        except BaseException:
            # The engine is one command ahead of the record, so wind it back.
            self.status, self.result = "open", {}
            self._episode = self._setting.rules.episode(self.seed)
            for command, _ in self.exchanges:
                self._episode.send(command)
            raise

    def _end(self, status: Status, details: Json | None = None) -> None:
        truth = self._episode.truth()
        result = {**self.extra_result, **(details or {}), **summary(truth)}
        with self._all_or_nothing():
            self._recorder.finish(status, result, truth.model_dump_json())
            if self._is_person:
                play_references(self._study, self.seed, self._setting, self.purpose)
        self.status, self.result = status, result
