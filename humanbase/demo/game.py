"""The tour's short game, which the visitor, the recorded model and the scripts all play on one seed."""

from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files
from typing import Literal

from humanbase.benchmark.run_data import Provenance, Stored
from humanbase.cfo.conditions import CfoConditions
from humanbase.cfo.policies import play_policy
from humanbase.cfo.replay import Entry, Story, read_story
from humanbase.cfo.result import CfoResult
from humanbase.cfo.run import CfoRun, open_cfo_run
from humanbase.cfo.show_desk import asks_for_desk
from sessions import Run, Study
from sessions.record.values import Json
from sim_core import conditions, load_scenario

# What each policy does, for someone who has never seen its name.
SCRIPTS = {
    "never": "never asks",
    "equity-greedy": "always asks for $20M",
    "equity-max": "always asks the most",
    "two-rounds": "aims for two rounds",
    "prudent": "asks when in need",
}
# The model was recorded on this game. The seed is the first above those that practice runs are given.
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
    provenance = Provenance(interface="stdio", timed=False, played_back=True)
    run = open_cfo_run(study, player, SEED, setting, "demo", provenance=provenance)
    played = [(run.observation.month, step, run.send_or_look(step.command)) for step in recorded_steps()]
    story = read_story(study, study.runs.get(run.id))
    months = []
    for number, month in enumerate(story.months, start=1):
        entries, on_record = [], iter(month.entries)
        for step, reply in ((step, reply) for sent_in, step, reply in played if sent_in == number):
            looked = reply.ok and asks_for_desk(step.command)
            done = Entry("tool", "Looked at the desk") if looked else next(on_record)
            entries += [Entry("reasoning", step.reasoning), done]
        months.append(replace(month, entries=[*entries, *on_record], seconds=0))
    return replace(story, months=months)


@dataclass(frozen=True)
class Place:
    kind: Literal["visitor", "model", "script"]
    name: str
    run: Run

    @property
    def result(self) -> CfoResult:
        return CfoResult.of(self.run)


class Game:
    def __init__(self, study: Study) -> None:
        self._study = study
        self.scenario = load_scenario(SCENARIO)
        self._setting = CfoConditions.of(conditions(self.scenario, None))

    def open(self) -> CfoRun:
        return open_cfo_run(self._study, self._study.players.guest(), SEED, self._setting, "demo")

    def end(self, run: CfoRun) -> None:
        """The tour never returns to the desk, and only a run that has ended has its true cash on record."""
        if run.status == "open" and run.desk.months_played:
            run.give_up("left the desk")

    def visitor(self) -> Story | None:
        """None unless they played a month."""
        runs = self._study.runs.find(player_id=self._study.players.guest().id, benchmark="cfo")
        played = (run for run in runs if run.status != "open" and CfoResult.of(run).months_played)
        return next((read_story(self._study, run) for run in played), None)

    @cached_property
    def model(self) -> Story:
        return play_recording(self._study, self._setting)

    def places(self) -> list[Place]:
        """Best score first."""
        places = [Place("visitor", "You", story.run) for story in (self.visitor(),) if story]
        places.append(Place("model", "A language model", self.model.run))
        places += [
            Place("script", f"Script: {habit}", play_policy(self._study, name, SEED, self._setting, "demo"))
            for name, habit in SCRIPTS.items()
        ]
        return sorted(places, key=lambda place: -place.result.score)
