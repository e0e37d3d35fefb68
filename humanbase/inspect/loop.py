"""A model's batch, with the reference beside it."""

from collections.abc import Sequence

from humanbase.formats import counted
from humanbase.inspect import reference
from humanbase.models.batch import Batch
from humanbase.models.errors import BudgetReachedError
from humanbase.models.jobs import Job
from humanbase.turns.loop import TurnLoop


class InspectLoop(TurnLoop):
    async def play_jobs(self, batch: Batch, jobs: Sequence[Job]) -> None:
        await super().play_jobs(batch, jobs)
        if isinstance(batch.client.halted_by, BudgetReachedError):
            return
        with batch.study.lock(reference.LOCK):
            if owed := reference.owed(batch.study):
                batch.progress.say(f"Recording what doing nothing scores on {counted(len(owed), 'sample')}.")
                await reference.catch_up(batch.study, owed, batch.progress.say)
