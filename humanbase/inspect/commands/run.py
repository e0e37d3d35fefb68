import asyncio
from collections.abc import Sequence
from typing import Unpack

import click

from humanbase.benchmark.interface import find_benchmark
from humanbase.inspect.conditions import NAME, TaskChangedError
from humanbase.inspect.loop import InspectLoop
from humanbase.inspect.reference import DO_NOTHING, LOCK, do_nothing, owed, script
from humanbase.models.batch import run_model
from humanbase.models.errors import CARRY_ON, BudgetReachedError
from humanbase.models.jobs import Job, jobs_of_people, with_trials
from humanbase.models.progress import BatchProgress
from humanbase.models.spending import Budget, Usage
from humanbase.options.common import study_option
from humanbase.options.machines import (
    ModelOptions,
    batch_options,
    batch_progress,
    chosen_model,
    model_options,
)
from humanbase.options.study import open_study
from sessions import Study
from sessions.record.runs import Purpose


@click.command()
@click.option("--model", metavar="NAME", help="A model, by the name that its server knows.")
@click.option(
    "--policy", type=click.Choice([DO_NOTHING]), help="The script that ends each sample at its first turn."
)
@click.option(
    "--items", metavar="IDS", help="Samples' ids, with commas between. Default: all that are scored."
)
@batch_options
@model_options
@study_option
def command(
    model: str | None,
    policy: str | None,
    items: str | None,
    matching_people: bool,
    trials: int,
    purpose: Purpose,
    jobs: int,
    as_json: bool,
    **options: Unpack[ModelOptions],
) -> None:
    """Have a model, or the script that does nothing, play the study's Inspect task.

    The models that play other roles are called too, and count towards the limits on spending. Finished
    samples are skipped and open runs resume, so repeat the command to continue after any stop.
    """
    if (policy is None) == (model is None):
        raise click.UsageError("Give either --model or --policy.")
    if items is not None and matching_people:
        raise click.UsageError("Give --items or --matching-people, not both.")
    chosen = None if model is None else chosen_model(model, options)
    study, loop = open_study(), InspectLoop(find_benchmark(NAME))
    named = None if items is None else [item.strip() for item in items.split(",")]
    if not matching_people:
        to_play = loop.jobs(study, named, purpose)
    else:
        # The script also stands beside machines.
        lacking = [job for job in owed(study) if job.purpose == purpose] if policy else []
        to_play = lacking or jobs_of_people(study, NAME, purpose)
    with batch_progress(study, loop, as_json) as progress:
        if chosen:
            run_model(study, chosen, loop.play_jobs, with_trials(to_play, trials), jobs, progress)
        else:
            budget = Budget(options["max_tokens_total"], options["max_cost"])
            with study.lock(LOCK):
                asyncio.run(_play_script(study, to_play, budget, progress))


async def _play_script(study: Study, jobs: Sequence[Job], budget: Budget, progress: BatchProgress) -> None:
    spent = Usage()
    try:
        for job in progress.begin(study, script(study), jobs):
            try:
                progress.finished(job, await do_nothing(study, job, spent, budget))
            except TaskChangedError as change:
                progress.say(f"No result for {job}: {change}")
    except BudgetReachedError as stop:
        progress.say(f"{stop} {CARRY_ON}")
    finally:
        if spent.calls:
            progress.say(f"Spent on other roles: {spent}.")
