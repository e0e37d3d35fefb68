"""Work through a model's runs side by side, unattended, and decide when to stop trying."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from itertools import takewhile

from humanbase.benchmark.run_data import Provenance
from humanbase.errors import UserError
from humanbase.formats import counted
from humanbase.models.client import Model, ModelClient
from humanbase.models.errors import (
    CARRY_ON,
    INTERRUPTED,
    BudgetReachedError,
    FlaggedInputError,
    InterruptedBatchError,
    ModelFaultError,
)
from humanbase.models.events import MODEL_FAULT
from humanbase.models.jobs import DONE, Job
from humanbase.models.progress import BatchProgress
from humanbase.models.spending import Usage
from sessions import Study
from sessions.record.values import Json

# An endpoint that has answered before gets this many more runs to recover in.
_MORE_CHANCES = 2
_STAGGER_SECONDS = 0.01


class RunFaultError(UserError):
    """Something other than the model spoiled one run, such as a site that is down."""


class CostlyFaultError(RunFaultError):
    """One that wastes the calls that came before it, so that a few in a row stop the batch."""


PlayJob = Callable[["Batch", Job], Awaitable[str]]


class Batch:
    """A run's fault leaves it for a later command. Any other error stops all jobs before their next call."""

    def __init__(self, study: Study, client: ModelClient, at_once: int, progress: BatchProgress) -> None:
        self.study = study
        self.client = client
        self.progress = progress
        self.player = client.model.settings.player(study)
        endpoint = client.model.endpoint
        named: Json = {"provider": endpoint.provider} if endpoint.provider else {}
        self.provenance = Provenance(endpoint=endpoint.address, **named)
        # On the models that play other roles, such as a customer.
        self.spent_on_roles = Usage()
        self._workers = at_once
        self._faults = self._in_a_row = 0

    async def run(self, jobs: Sequence[Job], play: PlayJob) -> None:
        """Play the jobs that are not done. `play` returns the id of the run that it has ended."""
        # Jobs that met a fault go last, so that a few which always do cannot hold up the rest.
        trials: dict[object, deque[Job]] = defaultdict(deque)
        for job in self.progress.begin(self.study, self.player, jobs):
            trials[job.work].append(job)
        waiting = deque(sorted(trials.values(), key=lambda left: (self._met_a_fault(left[0]), left[0].trial)))
        self._workers = min(self._workers, len(waiting))
        async with asyncio.TaskGroup() as workers:
            for _ in range(self._workers):
                workers.create_task(self._work(waiting, play))
                # Jobs that start together stay in step, and then queue for the processor on every call.
                await asyncio.sleep(_STAGGER_SECONDS)
        stop = self.client.halted_by
        if isinstance(stop, BudgetReachedError):
            self.progress.say(f"{stop} {CARRY_ON}")
        elif stop:
            raise stop
        if self._faults:
            raise UserError(f"A fault left {counted(self._faults, 'run')} without a result. {CARRY_ON}")

    def _met_a_fault(self, job: Job) -> bool:
        runs = takewhile(lambda run: run.status not in DONE, reversed(job.runs(self.study, self.player)))
        return any(run.status != "open" or self.study.runs.last_event(run.id, MODEL_FAULT) for run in runs)

    async def _work(self, waiting: deque[deque[Job]], play: PlayJob) -> None:
        """An item's trials take turns, since a player has only one open run of an item."""
        while waiting and not self.client.halted_by:
            trials = waiting.popleft()
            job = trials.popleft()
            try:
                self.client.check()
                # Another command may have played this job while it waited here.
                run = job.done(self.study, self.player) or self.study.runs.get(await play(self, job))
                self.progress.finished(job, run)
                self._in_a_row = 0
                if trials:
                    waiting.append(trials)
            except (ModelFaultError, RunFaultError) as fault:
                for unplayed in (job, *trials):
                    self.progress.advance(unplayed, 1)
                self._faults += 1 + len(trials)
                self._note_fault(job, fault)
            except Exception as error:  # raised again by `run`, once the other jobs' calls have finished
                self.client.halt(error)

    def _note_fault(self, job: Job, fault: UserError) -> None:
        # A site that is down costs nothing to try, and says nothing of tasks on other sites.
        if isinstance(fault, ModelFaultError | CostlyFaultError) and not isinstance(fault, FlaggedInputError):
            self._in_a_row += 1
            may_recover = self.client.spent.calls or isinstance(fault, CostlyFaultError)
            # Faults come back sooner than results, so each job under way must have had its chance.
            if self._in_a_row >= self._workers + (_MORE_CHANCES if may_recover else 0):
                self.client.halt(fault)
                return
        self.progress.say(f"No result for {job}: {fault}")


def run_model(
    study: Study,
    model: Model,
    play_jobs: Callable[[Batch, Sequence[Job]], Awaitable[None]],
    jobs: Sequence[Job],
    at_once: int,
    progress: BatchProgress,
    in_all: Usage | None = None,
) -> Exception | None:
    """Play the jobs, and say what was spent. Returns the budget's error if that stopped them.

    `in_all` is what the command has spent, where it runs several batches on one budget.
    """

    async def main() -> Exception | None:
        async with ModelClient(model, progress.say, in_all) as client:
            batch = Batch(study, client, at_once, progress)
            try:
                await play_jobs(batch, jobs)
                return client.halted_by
            finally:
                on_roles = f"; on other roles, {batch.spent_on_roles}" if batch.spent_on_roles.calls else ""
                if client.spent.calls or on_roles:
                    progress.say(f"Spent: {client.spent}{on_roles}.")

    try:
        return asyncio.run(main())
    except KeyboardInterrupt:
        raise InterruptedBatchError(INTERRUPTED) from None
