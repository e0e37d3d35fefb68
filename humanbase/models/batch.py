"""Work through a model's runs side by side, unattended, and decide when to stop trying."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from typing import Generic, TypeVar

from humanbase.errors import UserError
from humanbase.formats import counted
from humanbase.models.client import Model, ModelClient
from humanbase.models.errors import CARRY_ON, INTERRUPTED, BudgetReachedError, ModelFaultError
from humanbase.models.progress import BatchProgress

Job = TypeVar("Job")

# An endpoint that has answered before gets this many more runs to recover in.
_MORE_CHANCES = 2
_STAGGER_SECONDS = 0.01


class RunFaultError(UserError):
    """Something other than the model spoiled one run, such as a site that is down."""


class Batch(Generic[Job]):
    """A run's fault leaves it for a later command. Any other error stops all jobs before their next call."""

    def __init__(
        self, client: ModelClient, progress: BatchProgress, play: Callable[[Job], Awaitable[None]]
    ) -> None:
        self._client = client
        self._progress = progress
        self._play = play
        self._faults = 0
        self._in_a_row = 0
        self._workers = 1

    async def run(self, jobs: Iterable[Job], at_once: int) -> None:
        waiting = deque(jobs)
        self._workers = min(at_once, len(waiting))
        async with asyncio.TaskGroup() as workers:
            for _ in range(self._workers):
                workers.create_task(self._work(waiting))
                # Jobs that start together stay in step, and then queue for the processor on every call.
                await asyncio.sleep(_STAGGER_SECONDS)
        stop = self._client.halted_by
        if isinstance(stop, BudgetReachedError):
            self._progress.say(f"{stop} {CARRY_ON}")
        elif stop:
            raise stop
        if self._faults:
            raise UserError(f"A fault left {counted(self._faults, 'run')} without a result. {CARRY_ON}")

    async def _work(self, waiting: deque[Job]) -> None:
        while waiting and not self._client.halted_by:
            job = waiting.popleft()
            try:
                self._client.check()
                await self._play(job)
                self._in_a_row = 0
            except (ModelFaultError, RunFaultError) as fault:
                self._progress.advance(job, 1)
                self._note_fault(job, fault)
            except Exception as error:  # raised again by `run`, once the other jobs' calls have landed
                self._client.halt(error)

    def _note_fault(self, job: Job, fault: UserError) -> None:
        self._faults += 1
        # A site that is down costs nothing to try, and says nothing of tasks on other sites.
        if isinstance(fault, ModelFaultError):
            self._in_a_row += 1
            # Faults come back sooner than results, so each job under way must have had its chance.
            if self._in_a_row >= self._workers + (_MORE_CHANCES if self._client.spent.calls else 0):
                self._client.halt(fault)
                return
        self._progress.say(f"No result for {job}: {fault}")


def run_with_client(
    model: Model, progress: BatchProgress, work: Callable[[ModelClient], Awaitable[None]]
) -> None:
    """Run `work` to its end or to Ctrl+C, and say what it spent."""

    async def main() -> None:
        async with ModelClient(model, progress.say) as client:
            try:
                await work(client)
            finally:
                if client.spent.calls:
                    progress.say(f"Spent: {client.spent}.")

    try:
        asyncio.run(main())
    except KeyboardInterrupt:
        raise UserError(INTERRUPTED) from None
