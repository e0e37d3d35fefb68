"""A model's batch of runs, for any benchmark that is played in turns."""

from collections.abc import Sequence
from contextlib import AsyncExitStack

from humanbase.benchmark.run_data import Result
from humanbase.errors import UserError
from humanbase.models.batch import Batch, CostlyFaultError
from humanbase.models.errors import FatalModelError, FlaggedInputError, ModelFaultError
from humanbase.models.events import Completion
from humanbase.models.jobs import Job
from humanbase.models.loop import ModelLoop
from humanbase.turns.agent import TurnAgent
from humanbase.turns.base_run import turn_benchmark
from humanbase.turns.environment import EnvironmentFaultError, RoleRequest
from humanbase.turns.role_models import RoleFaultError, RoleModels
from humanbase.turns.run import TurnRun


class TurnLoop(ModelLoop):
    async def play_jobs(self, batch: Batch, jobs: Sequence[Job]) -> None:
        model = batch.client.model
        self._roles: dict[str, RoleModels] = {}
        async with AsyncExitStack() as opened:
            for conditions in {job.conditions.hash: job.conditions for job in jobs}.values():
                self._roles[conditions.hash] = roles = RoleModels(
                    turn_benchmark(conditions).role_models(batch.study, conditions),
                    model.budget,
                    batch.client.in_all,
                    timeout_seconds=model.timeout_seconds,
                    retries=model.retries,
                    on_retry=batch.progress.say,
                )
                opened.push_async_callback(roles.close)
                roles.check()
            await super().play_jobs(batch, jobs)

    async def play_job(self, batch: Batch, job: Job) -> str:
        async def call_role(request: RoleRequest) -> Completion:
            batch.client.check()
            completion = await self._roles[job.conditions.hash].ask(request)
            batch.spent_on_roles.add(completion)
            return completion

        agent = await self.agent(batch, job)
        try:
            await agent.play(call_role)
        except EnvironmentFaultError as fault:
            raise _for_the_batch(fault) from None
        result = Result.of(batch.study.runs.get(agent.run.id))
        never_valid = result.malformed_replies and result.malformed_replies == result.model_calls
        if never_valid and batch.client.model.settings.mode == "tools":
            batch.progress.say(f"No reply on {job} held a valid tool call; this model may need --mode text.")
        return agent.run.id

    async def agent(self, batch: Batch, job: Job) -> TurnAgent:
        """The player of the job's run, which is opened or resumed."""
        run = TurnRun.open(batch.study, batch.player, job.item, job.conditions, job.purpose, batch.provenance)
        return TurnAgent(run, batch.client)


def _for_the_batch(fault: EnvironmentFaultError) -> UserError:
    """A role's model that is down stops the batch as soon as the player's would."""
    cause = fault.cause if isinstance(fault, RoleFaultError) else None
    if isinstance(cause, FatalModelError):
        return FatalModelError(str(fault))
    if isinstance(cause, ModelFaultError) and not isinstance(cause, FlaggedInputError):
        return ModelFaultError(str(fault))
    return CostlyFaultError(str(fault))
