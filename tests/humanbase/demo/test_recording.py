"""The language model's run is shipped as it came, and is still what the engine plays."""

import hashlib
import io
import json
from importlib.resources import files

from humanbase.analysis.comparison import compare
from humanbase.cfo.agent.batch import cfo_jobs
from humanbase.cfo.agent.outside import OutsideCfo
from humanbase.cfo.practice import _PRACTICE_SEEDS
from humanbase.demo.game import PLAYER, SCENARIO, SEED, recorded_steps
from humanbase.turns.stdio import serve_lines


def test_the_recording_has_not_been_edited():
    recording = (files("humanbase.demo") / "model-run.jsonl").read_bytes()
    assert hashlib.sha256(recording).hexdigest() == (
        "3bc45e65d83f6e9a91a9c7f5df16349b7dc3b7d1f259188acebfeebbee24466c"
    )


def test_stdio_gives_the_recorded_replies_to_the_recorded_commands(study, game):
    steps, output = recorded_steps(), io.BytesIO()
    commands = io.BytesIO("".join(json.dumps(step.command) + "\n" for step in steps).encode())
    (job,) = cfo_jobs(study, SCENARIO, [SEED], "demo")
    serve_lines(OutsideCfo(study, "again", job, "stdio"), commands, output)
    opening, *replies = map(json.loads, output.getvalue().splitlines())
    assert replies == [step.reply for step in steps]

    (again,) = study.runs.find()
    visitors = game.open()
    assert visitors.briefing == opening["briefing"]
    assert {(run.conditions, run.item) for run in (visitors, game.model.run)} == {
        (again.conditions, again.item)
    }
    outcome = steps[-1].reply["observation"]["outcome"]
    assert {name: game.model.run.result[name] for name in outcome} == outcome


def test_each_reasoning_stands_whole_before_its_command_in_its_month(game):
    steps = recorded_steps()
    months = [1, *(step.reply["observation"]["month"] for step in steps[:-1])]
    shown = [
        (number, entry.text, after.kind == "request")
        for number, month in enumerate(game.model.months, start=1)
        for entry, after in zip(month.entries, month.entries[1:], strict=False)
        if entry.kind == "reasoning"
    ]
    assert shown == [
        (month, step.reasoning, step.command["command"] == "fund_raising_request")
        for month, step in zip(months, steps, strict=True)
    ]


def test_the_playback_counts_once_and_is_not_timed_as_the_model(study, game):
    assert game.places() == game.places()
    (cohort,) = (each for each in compare(study, include=["demo"]).cohorts if each.name.startswith(PLAYER))
    assert len(cohort.runs) == 1
    assert cohort.median_seconds is None


def test_no_tutorial_is_played_on_the_tours_seed():
    assert SEED not in _PRACTICE_SEEDS
