"""A model does a list of web tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from humanbase.models.batch import Batch, RunFaultError, run_with_client
from humanbase.models.client import Model, ModelClient
from humanbase.models.progress import BatchProgress
from humanbase.web.agent.agent import WebAgent
from humanbase.web.agent.jobs import WebJob
from humanbase.web.attempt import Limits, WebSession
from humanbase.web.judge import configured_judge
from humanbase.web.suites import suite_conditions
from sessions import Player, Run, Study
from sessions.runs import Purpose
from web_tasks.sites import SiteDownError
from web_tasks.suites import Suite

_DONE = ("finished", "gave_up", "timed_out")


@dataclass(frozen=True)
class Browsing:
    max_steps: int
    headed: bool


def run_model(
    study: Study,
    model: Model,
    jobs: Sequence[WebJob],
    at_once: int,
    browsing: Browsing,
    progress: BatchProgress,
) -> None:
    """Jobs on a shared site wait for each other wherever one of them writes."""
    player = model.settings.player(study)
    session = WebSession(study, headless=not browsing.headed, confine=True, judge=configured_judge(study))
    for suite in {job.suite for job in jobs}:
        session.check_sites(player, suite, [job.task for job in jobs if job.suite is suite])
    limits, provenance = Limits(steps=browsing.max_steps), {"endpoint": model.endpoint.address}

    async def play_all(client: ModelClient) -> None:
        async def play(job: WebJob) -> None:
            try:
                attempt = await session.open(
                    player, job.suite, job.task, job.purpose, limits, provenance=provenance
                )
            except SiteDownError as error:
                raise RunFaultError(str(error)) from None
            agent = WebAgent(study, attempt, client)
            outcome = await agent.play(lambda steps: progress.advance(job, steps / browsing.max_steps))
            run = study.runs.get(outcome.run_id)
            if run.status not in _DONE:
                raise RunFaultError(outcome.reason or "The answer could not be graded.")
            progress.finished(job, run)

        await session.recover(player)
        left = _jobs_left(study, player, jobs, progress)
        async with session:
            await Batch(client, progress, play).run(left, at_once)

    run_with_client(model, progress, play_all)


def _jobs_left(study: Study, player: Player, jobs: Sequence[WebJob], progress: BatchProgress) -> list[WebJob]:
    """Tasks that met a fault go last, so that a few which always do cannot hold up the rest."""

    @cache
    def latest(suite: Suite, purpose: Purpose) -> dict[int, Run]:
        runs = study.runs.find(player_id=player.id, conditions=suite_conditions(suite).hash, purpose=purpose)
        return {int(run.item): run for run in runs}

    fresh, retries = [], []
    for job in jobs:
        run = latest(job.suite, job.purpose).get(job.task.id)
        if run is None:
            fresh.append(job)
        elif run.status in _DONE:
            progress.skipped(run)
        else:
            retries.append(job)
    progress.expect(len(fresh) + len(retries))
    return fresh + retries
