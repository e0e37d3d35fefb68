"""For a model, the training and the practice run that people get before their first scored run."""

from humanbase.benchmark import find_benchmark
from humanbase.cfo.agent.agent import CfoAgent
from humanbase.cfo.practice import tutorial_run
from humanbase.cfo.record import replay, stored_conditions
from humanbase.models.batch import Batch
from humanbase.run_data import Provenance
from sessions import Run, Study
from sessions.recorder import COMMAND
from sim_core.commands import Action
from sim_core.desk import Desk
from sim_core.desk_text import desk_text


async def training_after_practice(batch: Batch) -> str:
    """Play the practice run unless the player has, and return what its later runs are told."""
    study, training = batch.study, _training(batch.study)
    runs = study.runs.find(player_id=batch.player.id, benchmark="cfo", purpose="practice", status="finished")
    practice = next((run for run in runs if Provenance.of(run).tutorial), None)
    if practice is None:
        batch.client.check()
        batch.progress.say("Playing the practice run first.")
        run = tutorial_run(study, batch.player, "practice", batch.provenance)
        told = f"{training}\n\nThis run is your practice, and does not count."
        await CfoAgent(study, run, batch.client, told).play(lambda _: None)
        practice = study.runs.get(run.id)
    return training + _recollection(study, practice, batch.client.model.settings.memory)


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
    episode = stored_conditions(study, run.conditions).rules.episode(int(run.item))
    opening = episode.observation
    exchanges = replay(episode, study.runs.events(run.id, COMMAND))
    desk = Desk(episode.terms, opening, exchanges)
    actions = "; ".join(sent.model_dump_json() for sent, _ in exchanges if isinstance(sent, Action))
    ending = desk_text(desk) if memory == "desk" else desk.observation.model_dump_json()
    return (
        "\n\n## Your practice run\n\nYou have played a short practice run with another company. Its "
        f"figures say nothing about this one. Your actions were, in order: {actions}\n\n"
        f"It ended like this:\n\n{ending}"
    )
