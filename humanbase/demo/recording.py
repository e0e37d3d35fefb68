"""The one recorded run of a language model, and how it enters the tour's study."""

from dataclasses import replace
from importlib.resources import files

from humanbase.cfo.agent.show_desk import DeskReply, send
from humanbase.cfo.record import CfoConditions
from humanbase.cfo.replay import Entry, Story, read_story
from humanbase.cfo.run import open_cfo_run
from humanbase.run_data import Provenance, Stored
from sessions import Study
from sessions.values import Json

# The game on which it was recorded. The seed is the first above those that practice runs are given.
SCENARIO, SEED = "practice", 1_000_000
PLAYER = "a language model"


class Step(Stored):
    """`reasoning` is what the model wrote with its command."""

    reasoning: str
    command: Json
    reply: Json


def recorded_steps() -> list[Step]:
    lines = (files("humanbase.demo") / "model-run.jsonl").read_bytes().splitlines()
    return [Step.model_validate_json(line) for line in lines]


def play_recording(study: Study, setting: CfoConditions) -> Story:
    """Send the recorded commands as `stdio` did. The story has the reasoning before each of them."""
    player = study.players.ensure("external", PLAYER)
    # The clock would time the playback, and not the model.
    provenance = Provenance(interface="stdio", timed=False)
    run = open_cfo_run(study, player, SEED, setting, "demo", provenance=provenance)
    played = [(run.observation.month, step, send(run, step.command)) for step in recorded_steps()]
    story = read_story(study, study.runs.get(run.id))
    months = []
    for number, month in enumerate(story.months, start=1):
        entries, on_record = [], iter(month.entries)
        for step, reply in ((step, reply) for sent_in, step, reply in played if sent_in == number):
            done = Entry("tool", "Looked at the desk") if isinstance(reply, DeskReply) else next(on_record)
            entries += [Entry("reasoning", step.reasoning), done]
        months.append(replace(month, entries=[*entries, *on_record], seconds=0))
    return replace(story, months=months)
