"""A model plays a list of CFO runs."""

from collections.abc import Sequence

from humanbase.cfo.agent.agent import MODEL_FAULT, CfoAgent
from humanbase.cfo.agent.jobs import CfoJob, jobs_left
from humanbase.cfo.run import open_cfo_run
from humanbase.models.batch import Batch, run_with_client
from humanbase.models.client import Model, ModelClient
from humanbase.models.progress import BatchProgress
from humanbase.run_data import Provenance
from sessions import Study


def run_model(
    study: Study, model: Model, jobs: Sequence[CfoJob], at_once: int, progress: BatchProgress
) -> None:
    player = model.settings.player(study)
    provenance = Provenance(endpoint=model.endpoint.address)

    def met_a_fault(job: CfoJob) -> bool:
        run = job.find_run(study, player, "open")
        return bool(run and study.runs.last_event(run.id, MODEL_FAULT))

    async def play_all(client: ModelClient) -> None:
        async def play(job: CfoJob) -> None:
            # Another command may have played this seed while it waited here.
            if finished := job.find_run(study, player, "finished"):
                progress.finished(job, finished)
                return
            run = open_cfo_run(study, player, job.seed, job.setting, job.purpose, provenance=provenance)
            horizon = job.setting.rules.scenario.months
            await CfoAgent(study, run, client).play(lambda months: progress.advance(job, months / horizon))
            progress.finished(job, study.runs.get(run.id))
            if (
                model.settings.mode == "tools"
                and run.result
                and run.result.malformed_replies == run.result.model_calls
            ):
                progress.say(f"No reply on {job} held a usable tool call; this model may need --mode text.")

        # Runs that met a fault go last, so that a few which always do cannot hold up the rest.
        left = sorted(jobs_left(study, player, jobs, progress), key=met_a_fault)
        await Batch(client, progress, play).run(left, at_once)

    run_with_client(model, progress, play_all)
