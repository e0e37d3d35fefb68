"""An open run of an environment. Every player's commands come through here into the record."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from humanbase.benchmark.interface import find_benchmark
from humanbase.benchmark.live_run import LiveRun
from humanbase.benchmark.run_data import ReplayError, Result, Stored
from humanbase.models.events import Completion
from humanbase.turns.benchmark import TurnBenchmark
from humanbase.turns.commands import checked_command
from humanbase.turns.environment import Environment, EnvironmentFaultError, RefusedError, Reply, RoleRequest
from humanbase.turns.record import OPENED, REFUSED, History, Opening, Refusal, as_json, play_again
from humanbase.turns.roles import ROLE_CALL, RecordedRoles, RoleCall
from sessions import Study
from sessions.record.runs import Status
from sessions.record.values import Json

_Value = TypeVar("_Value")
CallRole = Callable[[RoleRequest], Awaitable[Completion]]
_KEPT_OF_A_REFUSAL = 2000


class TurnRun(LiveRun):
    """Call `start` first, and `close` in the end.

    After any error the run is still open, and the same call may be made again. An `EnvironmentFaultError`
    is not the player's doing, so whoever gives up trying ends the run with `end_by_fault`.
    """

    def __init__(self, study: Study, run_id: str, *, monotonic: Callable[[], float] | None = None) -> None:
        # Taking over comes first, so that no other window adds a command after these are read.
        super().__init__(study, run_id, monotonic=monotonic)
        self.setting = study.runs.conditions(self.conditions)
        benchmark = find_benchmark(self.setting.benchmark)
        assert isinstance(benchmark, TurnBenchmark)
        self.benchmark = benchmark
        events = study.runs.events(run_id)
        self.history = History.of(events)
        # What a client wants stored beside the result, such as a model's count of malformed replies.
        self.extra_result = Stored()
        self._roles = RecordedRoles(events, self._call_role, self._keep_role_call)
        self._environment: Environment | None = None
        self._thread: ThreadPoolExecutor | None = None
        self._role_work: Future[Any] | None = None

    @property
    def commands(self) -> Mapping[str, Json]:
        """Those that the player may send now."""
        if self._environment:
            return self._environment.commands
        return self.history.opening.commands if self.history.opening else {}

    async def start(self, call_role: CallRole) -> Opening:
        """Bring a new environment to where the record stands. The run may have ended by then."""
        self._loop, self._call = asyncio.get_running_loop(), call_role
        await self._ready()
        assert self.history.opening
        return self.history.opening

    async def send(self, command: object) -> Reply:
        """Carry out a command. The reply is committed before it is returned."""
        if not self._may_move():
            return Reply(ok=False, error="The run has ended and takes no more commands.")
        environment, step = await self._ready(), len(self.history.exchanges) + 1
        self._roles.begin(step, replay=False)
        try:
            checked = checked_command(command, environment.commands)
            reply, result = await self._apart(lambda: (environment.step(checked), environment.result()))
        except RefusedError as refusal:
            return self.refuse(repr(command), str(refusal))
        self._commit(lambda: self._recorder.add_commands(step, [(checked, as_json(reply))]), result)
        # As it will be read from the record, so that a resumed run shows the same.
        reply = Reply.read(as_json(reply))
        self.history.exchanges.append((checked, reply))
        return reply

    def refuse(self, sent: str, error: str) -> Reply:
        """Answer and record input that changed nothing. It takes no step number."""
        if self.status == "open":
            self.touch()
            self.note_event(REFUSED, Refusal(sent=sent[:_KEPT_OF_A_REFUSAL], error=error))
        return Reply(ok=False, error=error)

    def give_up(self, reason: str) -> None:
        self._note_break()
        self._end("gave_up", Result(reason=reason))

    def end_by_fault(self, reason: str) -> None:
        """The run enters no result, and its item is played again."""
        self._end("technical_fault", Result(reason=reason))

    def close(self) -> None:
        self._drop_environment()
        super().close()

    async def _ready(self) -> Environment:
        if self._environment:
            return self._environment
        self._thread = ThreadPoolExecutor(1, "environment")
        make = partial(self.benchmark.environment, self._study, self.item, self.setting, self._roles.ask)
        self._environment = environment = make()
        try:
            opening, result = await self._apart(
                lambda: (play_again(environment, self._roles, self.history), environment.result())
            )
        except ReplayError as error:
            raise EnvironmentFaultError(f"Run {self.id} cannot be resumed, since {error}.") from None
        if self.history.opening is None:
            self._commit(lambda: self._recorder.add(OPENED, as_json(opening)), result)
            self.history.opening = Opening.read(as_json(opening))
        return environment

    async def _apart(self, work: Callable[[], _Value]) -> _Value:
        """The environment works on its own thread, and off the clock, since the player must wait."""
        try:
            with self.off_the_clock():
                return await self._loop.run_in_executor(self._thread, work)
        except RefusedError:
            raise
        except BaseException:
            self._drop_environment()
            raise

    def _commit(self, write: Callable[[], None], result: Result | None) -> None:
        clock_state = self._recorder.clock.state
        try:
            with self._study.database.write():
                write()
                if result is not None:
                    self._end("finished", result)
        except BaseException:
            # The environment is ahead of the record, so the next command starts from a new one.
            self._recorder.clock.switch(clock_state)
            self.status = "open"
            self._drop_environment()
            raise

    def _end(self, status: Status, result: Result) -> None:
        self._store_end(status, self.extra_result.stored() | self._roles.counts().stored() | result.stored())

    def _drop_environment(self) -> None:
        environment, self._environment = self._environment, None
        if self._role_work:
            self._role_work.cancel()
        if environment:
            environment.close()
        if self._thread:
            self._thread.shutdown(wait=False)

    # The environment's thread calls these. The client and the database belong to the event loop's.

    def _call_role(self, request: RoleRequest) -> Completion:
        async def call() -> Completion:
            return await self._call(request)

        return self._on_the_loop(call())

    def _keep_role_call(self, call: RoleCall) -> None:
        async def keep() -> None:
            self.note_event(ROLE_CALL, call)

        self._on_the_loop(keep())

    def _on_the_loop(self, work: Coroutine[None, None, _Value]) -> _Value:
        self._role_work = future = asyncio.run_coroutine_threadsafe(work, self._loop)
        return future.result()
