"""The record of a run in turns: its steps, its refusals and its end, however its environment is called."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from typing import Self

from humanbase.benchmark.interface import find_benchmark
from humanbase.benchmark.live_run import LiveRun
from humanbase.benchmark.run_data import Provenance, Result, Stored
from humanbase.formats import counted
from humanbase.models.events import Completion
from humanbase.turns.benchmark import TurnBenchmark
from humanbase.turns.environment import Reply, RoleRequest
from humanbase.turns.record import REFUSED, History, Opening, Refusal
from sessions import Player, Study
from sessions.record.runs import Conditions, Purpose, Status
from sessions.record.values import Json

CallRole = Callable[[RoleRequest], Awaitable[Completion]]
ENDED = "The run has ended and takes no more commands."
_KEPT_OF_A_REFUSAL = 2000


class BaseTurnRun(LiveRun, ABC):
    """All that a model's loop and an outside program know of a run. Most benchmarks' runs are `TurnRun`s."""

    def __init__(self, study: Study, run_id: str, *, monotonic: Callable[[], float] | None = None) -> None:
        # Taking over comes first, so that no other window adds a command after these are read.
        super().__init__(study, run_id, monotonic=monotonic)
        self.history = History.read(study, run_id)
        self.step_limit = Provenance.of(study.runs.get(run_id)).step_limit
        # What a client wants stored beside the result, such as a model's count of malformed replies.
        self.extra_result = Stored()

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
        """Every player gets the benchmark's limit on steps."""
        if limit := turn_benchmark(conditions).step_limit(study, conditions):
            provenance = (provenance or Provenance()).model_copy(update={"step_limit": limit})
        return super().open(study, player, item, conditions, purpose, provenance)

    @property
    def commands(self) -> Mapping[str, Json]:
        """Those that the player may send now."""
        return self.history.commands

    @property
    def next_step(self) -> int:
        return len(self.history.exchanges) + 1

    @property
    def steps_left(self) -> int | None:
        return self.step_limit and self.step_limit - len(self.history.exchanges)

    @abstractmethod
    async def start(self, call_role: CallRole) -> Opening:
        """Bring an environment to where the record stands. The run may have ended by then."""

    @abstractmethod
    async def answer(self, command: object) -> Reply:
        """The reply to whatever a machine has sent. It is committed before it is returned."""

    def refuse(self, sent: str, error: str) -> Reply:
        """Answer and record input that changed nothing. It takes no step number."""
        if self.status == "open":
            self.touch()
            self.note_event(REFUSED, Refusal(sent=sent[:_KEPT_OF_A_REFUSAL], error=error))
        return self.refusal(error)

    def refusal(self, error: str) -> Reply:
        return Reply(ok=False, error=error)

    def end_by_fault(self, reason: str) -> None:
        """The run enters no result, and its item is played again."""
        self._end("technical_fault", Result(reason=reason))

    def report_problem(self, text: str) -> None:
        """The item is over. The coordinator rules whether this was a fault or the player's failure."""
        self._note_break()
        self._store_end("technical_fault", self._full_result(Result(reason=text)) | {"ending": "problem"})

    def _keep_step(
        self, command: Json, reply: Reply, result: Result | None, before_it: Callable[[], None] = lambda: None
    ) -> None:
        """`before_it` writes what belongs in the same transaction."""

        def write() -> None:
            before_it()
            self._recorder.add_commands(self.next_step, [(command, reply.model_dump_json())])

        status: Status = "finished"
        if result is None and self.step_limit and self.steps_left == 1:
            reason = f"The limit of {counted(self.step_limit, 'step')} was reached."
            status, result = "timed_out", Result(reason=reason)
        self._commit(write, status, result)
        self.history.exchanges.append((command, reply))

    def _commit(self, write: Callable[[], None], status: Status, result: Result | None) -> None:
        """With a result, the run ends in the same transaction."""
        clock_state = self._recorder.clock.state
        try:
            stored = None if result is None else self._full_result(result)
            with self._study.database.write():
                write()
                if stored is not None:
                    self._store_end(status, stored)
        except BaseException:
            self._recorder.clock.switch(clock_state)
            self.status = "open"
            self._wind_back()
            raise

    @abstractmethod
    def _wind_back(self) -> None:
        """The environment is ahead of the record, so the next command must go to a new one."""

    def _end(self, status: Status, result: Result) -> None:
        self._store_end(status, self._full_result(result))

    def _full_result(self, result: Result) -> Json:
        """Worked out before the run's last transaction, so that it keeps no other writer waiting."""
        return self.extra_result.stored() | result.stored()


def turn_benchmark(conditions: Conditions) -> TurnBenchmark:
    benchmark = find_benchmark(conditions.benchmark)
    assert isinstance(benchmark, TurnBenchmark)
    return benchmark
