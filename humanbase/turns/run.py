"""An open run of an environment. Every player's commands come through here into the record."""

import asyncio
from collections.abc import Callable
from typing import TypeVar, cast

from humanbase.benchmark.run_data import ReplayError, Result
from humanbase.errors import is_explained, log_notice
from humanbase.models.events import Completion, ModelReply
from humanbase.turns.base_run import ENDED, BaseTurnRun, CallRole, turn_benchmark
from humanbase.turns.commands import checked_command
from humanbase.turns.environment import (
    Environment,
    EnvironmentFaultError,
    RefusedError,
    Reply,
    RoleRequest,
    UndoneError,
)
from humanbase.turns.record import NOT_RESUMED, OPENED, Opening, as_recorded, play_again, take_step
from humanbase.turns.roles import ROLE_CALL, RecordedRoles, RoleCall
from humanbase.turns.thread import EnvironmentThread, StoppedError
from sessions import Study
from sessions.errors import OutOfTurnError
from sessions.record.recorder import Payload
from sessions.record.runs import Status
from sessions.record.values import Json

_Value = TypeVar("_Value")
_CLOSED = "This run has been closed; open it again to carry on."


class _Playing:
    """One environment, with its thread and its calls to other roles. After any failure, a new one is made."""

    def __init__(self, study: Study, run: "TurnRun", call_role: CallRole) -> None:
        self._run, self._call_role = run, call_role
        self.roles = RecordedRoles(study.runs.events(run.id, ROLE_CALL), self._call, self._keep)
        self._failure: Exception | None = None
        self.environment: Environment = run.benchmark.environment(study, run.item, run.setting, self._ask)
        self._thread = EnvironmentThread()

    async def do(self, work: Callable[[], _Value]) -> _Value:
        """A call to a role that failed spoils the work, even if the environment has caught the error."""
        try:
            value = await self._thread.do(work)
        except Exception as error:
            if not (self._failure or self._thread.is_stopped):
                raise _as_fault(error) from error.__cause__
        if self._thread.is_stopped:
            raise OutOfTurnError(_CLOSED)
        if self._failure:
            raise self._failure
        return value

    def close(self) -> None:
        self._thread.stop()
        try:
            self.environment.close()
        except Exception as error:
            # The run is safe, and whoever closes it can do nothing about this.
            log_notice(error)

    # The environment's thread calls these.

    def _ask(self, request: RoleRequest) -> ModelReply:
        if self._failure:
            raise self._failure
        try:
            return self.roles.ask(request)
        except Exception as error:
            self._failure = error if is_explained(error) else _as_fault(error)
            raise

    def _call(self, request: RoleRequest) -> Completion:
        async def call() -> Completion:
            return await self._call_role(request)

        return self._thread.on_the_loop(call)

    def _keep(self, call: RoleCall) -> None:
        async def keep() -> None:
            self._run.note_event(ROLE_CALL, call)

        self._thread.on_the_loop(keep)


def _as_fault(error: Exception) -> Exception:
    """Whatever an environment raises, it is never the player's result."""
    if isinstance(error, RefusedError | EnvironmentFaultError | ReplayError | StoppedError):
        return error
    if is_explained(error):
        return EnvironmentFaultError(str(error))
    # Its text may hold what the player must not see.
    return EnvironmentFaultError(f"The task met an unexpected {type(error).__name__}. {log_notice(error)}")


class TurnRun(BaseTurnRun):
    """Call `start` first, and `close` in the end. Commands that are sent together are taken in turn.

    After any error the run is still open, and the same call may be made again. An `EnvironmentFaultError`
    is not the player's doing, so whoever gives up trying ends the run with `end_by_fault`.
    """

    def __init__(self, study: Study, run_id: str, *, monotonic: Callable[[], float] | None = None) -> None:
        super().__init__(study, run_id, monotonic=monotonic)
        self.setting = study.runs.conditions(self.conditions)
        self.benchmark = turn_benchmark(self.setting)
        self._call_role: CallRole | None = None
        self._playing: _Playing | None = None
        self._turn = asyncio.Lock()

    async def start(self, call_role: CallRole) -> Opening:
        self._call_role = call_role
        async with self._turn:
            await self._ready()
        assert self.history.opening
        return self.history.opening

    async def send(self, command: object, *, unlisted: bool = False) -> Reply:
        """Carry out a command. The reply is committed before it is returned.

        The benchmark's own scripts may send an `unlisted` command, which no schema need allow.
        """
        async with self._turn:
            if self.status == "open" and self._call_role is None:
                raise OutOfTurnError(_CLOSED)
            if self._may_move():
                try:
                    checked = cast(Json, command) if unlisted else checked_command(command, self.commands)
                    return await self._step(checked)
                except RefusedError as refusal:
                    return self.refuse(repr(command), str(refusal))
                except OutOfTurnError:
                    # The player may have given up while they waited.
                    if self.status == "open":
                        raise
            return self.refusal(ENDED)

    async def answer(self, command: object) -> Reply:
        return await self.send(command)

    def close(self) -> None:
        """A step that is under way is broken off."""
        self._call_role = None
        self._wind_back()
        super().close()

    async def _step(self, command: Json) -> Reply:
        # A command is work, even from a client that never started the clock or has paused it.
        self.start_clock()
        playing = await self._ready()
        environment = playing.environment
        playing.roles.begin(self.next_step, replay=False)
        reply, result = await self._apart(
            playing, lambda: (as_recorded(take_step(environment, command)), environment.result())
        )
        self._keep_step(command, reply, result)
        return reply

    async def _ready(self) -> _Playing:
        if self._playing:
            return self._playing
        if self._call_role is None:
            raise OutOfTurnError(_CLOSED)
        try:
            with self.off_the_clock():
                self._playing = playing = _Playing(self._study, self, self._call_role)
        except Exception as error:
            raise (error if is_explained(error) else _as_fault(error)) from None
        environment = playing.environment
        try:
            opening, result = await self._apart(
                playing, lambda: (play_again(environment, playing.roles, self.history), environment.result())
            )
        except (ReplayError, RefusedError) as error:
            self._wind_back()
            problem = NOT_RESUMED if self.history.opening else "cannot be started"
            raise EnvironmentFaultError(f"Run {self.id} {problem}, since {error}.") from None
        if self.history.opening is None:
            self._commit(lambda: self._recorder.add(OPENED, opening.model_dump_json()), "finished", result)
            self.history.opening = opening
        return playing

    async def _apart(self, playing: _Playing, work: Callable[[], _Value]) -> _Value:
        """The environment works off the clock, since the player must wait."""
        try:
            with self.off_the_clock():
                return await playing.do(work)
        except BaseException as error:
            if isinstance(error, UndoneError) or not isinstance(error, RefusedError):
                self._wind_back()
            raise

    def _wind_back(self) -> None:
        playing, self._playing = self._playing, None
        if playing:
            playing.close()

    def _full_result(self, result: Result) -> Json:
        roles = RecordedRoles(self._study.runs.events(self.id, ROLE_CALL))
        return roles.counts().stored() | super()._full_result(result)

    def _store_end(self, status: Status, result: Json, details: Payload | None = None) -> Json:
        stored = super()._store_end(status, result, details)
        if self._turn.locked() and status != "finished":
            self._wind_back()
        return stored
