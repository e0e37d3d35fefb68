"""Models and scripted policies play lists of CFO runs."""

import asyncio
from collections.abc import Sequence
from functools import cache

from humanbase.benchmark.interface import find_benchmark
from humanbase.benchmark.run_data import Provenance
from humanbase.cfo.agent.agent import CfoAgent
from humanbase.cfo.conditions import CfoConditions, stored_conditions
from humanbase.cfo.environment import CfoEnvironment
from humanbase.cfo.policies import play_policy
from humanbase.cfo.practice import tutorial_run
from humanbase.cfo.result import CfoResult
from humanbase.cfo.run import CfoRun
from humanbase.cfo.scenarios import cfo_conditions, study_scenario
from humanbase.cfo.settings import CfoPlayerSettings
from humanbase.errors import UserError
from humanbase.interrupts import interrupt_held
from humanbase.models.batch import Batch
from humanbase.models.jobs import Job, jobs_of_people
from humanbase.models.progress import BatchProgress
from humanbase.turns.loop import TurnLoop
from humanbase.turns.role_models import RoleModels
from sessions import Run, Study
from sessions.record.runs import Conditions, Purpose
from sim_core.desk.text import desk_text
from sim_core.messages.commands import Action
from sim_core.policies.scripted import get_policy
from sim_core.units import money


class CfoLoop(TurnLoop):
    async def play_jobs(self, batch: Batch, jobs: Sequence[Job]) -> None:
        # The first job plays the practice run, and the others wait for it.
        self._practising = asyncio.Lock()
        await super().play_jobs(batch, jobs)

    def describe(self, run: Run, grade: str | None) -> str:
        result = CfoResult.of(run)
        if result.survived:
            net = "" if result.scored_on_owners_value else f", net {money(result.net_score)}"
            return f"survived, score {money(result.score)}{net}"
        return f"bankrupt in month {result.months_played}"

    async def agent(self, batch: Batch, job: Job) -> CfoAgent:
        training = ""
        if batch.client.model.settings.own_as(CfoPlayerSettings).practice_first:
            async with self._practising:
                training = await _training_after_practice(batch)
        run = CfoRun.open(batch.study, batch.player, job.item, job.conditions, job.purpose, batch.provenance)
        horizon = stored_conditions(batch.study, run.conditions).rules.scenario.months
        return CfoAgent(
            run, batch.client, training, lambda months: batch.progress.advance(job, months / horizon)
        )


async def _training_after_practice(batch: Batch) -> str:
    """As people do, play the practice run once before any other. Returns what later runs are told."""
    study, training = batch.study, _training(batch.study)
    runs = study.runs.find(player_id=batch.player.id, benchmark="cfo", purpose="practice", status="finished")
    practice = next((run for run in runs if Provenance.of(run).tutorial), None)
    if practice is None:
        batch.client.check()
        batch.progress.say("Playing the practice run first.")
        run = tutorial_run(study, batch.player, "practice", batch.provenance)
        told = f"{training}\n\nThis run is your practice, and does not count."
        await CfoAgent(run, batch.client, told).play(RoleModels({}).ask)
        practice = study.runs.get(run.id)
    return training + _recollection(
        study, practice, batch.client.model.settings.own_as(CfoPlayerSettings).memory
    )


def _training(study: Study) -> str:
    """People answer the questions until they are right, so the model is given the answers."""
    training, own = find_benchmark("cfo").training(), study.protocol.questions.check
    questions = (
        training.questions if own is None else [each for each in own if each.benchmark in (None, "cfo")]
    )
    answers = "".join(f"\n- {each.text} {each.accept[0]}. {each.explanation}".rstrip() for each in questions)
    return f"\n\n## Your training\n\n{training.introduction}\n{answers}"


def _recollection(study: Study, run: Run, memory: str) -> str:
    """A model remembers nothing between conversations, so it is told how its practice went."""
    game = CfoEnvironment.after(study, run)
    desk = game.desk()
    actions = "; ".join(sent.model_dump_json() for sent, _ in game.exchanges if isinstance(sent, Action))
    ending = desk_text(desk) if memory == "desk" else desk.observation.model_dump_json()
    return (
        "\n\n## Your practice run\n\nYou have played a short practice run with another company. Its "
        f"figures say nothing about this one. Your actions were, in order: {actions}\n\n"
        f"It ended like this:\n\n{ending}"
    )


def cfo_jobs(study: Study, scenario: str | None, seeds: Sequence[int] | None, purpose: Purpose) -> list[Job]:
    """These seeds, or else those that people have played."""
    if seeds is None:
        name = study_scenario(study, scenario).name if scenario else None

        def wanted(had: Conditions) -> bool:
            return name in (None, stored_conditions(study, had.hash).rules.scenario.name)

        return jobs_of_people(study, "cfo", purpose, wanted)
    conditions = CfoConditions.of(cfo_conditions(study, scenario)).stored
    return [Job(conditions, str(seed), purpose) for seed in seeds]


def run_policy(study: Study, name: str, jobs: Sequence[Job], progress: BatchProgress) -> None:
    player = study.players.ensure("policy", get_policy(name).name)
    conditions = {job.conditions.hash: job.conditions.data for job in jobs}
    setting = cache(lambda key: CfoConditions.of(conditions[key]))
    try:
        for job in progress.begin(study, player, jobs):
            with interrupt_held():
                run = play_policy(study, name, int(job.item), setting(job.conditions.hash), job.purpose)
            progress.finished(job, run)
    except KeyboardInterrupt:
        raise UserError("Interrupted. Run the same command again to play the remaining seeds.") from None
