import sqlite3
from contextlib import closing

import pytest

from humanbase.benchmark.run_data import Provenance
from humanbase.cfo.practice import practice_run
from humanbase.cfo.run import CfoRun, open_cfo_run
from humanbase.cfo.scenarios import cfo_conditions
from humanbase.cfo.screens import breaks
from humanbase.cfo.screens.flow import play_run
from humanbase.tui import session
from humanbase.tui.app import HumanbaseApp
from tests.support.desk import at_desk, names, new_run
from tests.support.driver import driving


def kinds(study, run):
    return [event.kind for event in study.runs.events(run.id) if event.kind != "heartbeat"]


async def test_the_briefing_and_a_pause_are_off_the_clock(study, monkeypatch):
    monkeypatch.setattr(breaks, "RECAP_AFTER_SECONDS", 0)
    run = new_run(study)
    async with driving(study, lambda app: play_run(app, run)) as person:
        await person.reads("Your job")
        await person.press(*["enter"] * 2)
        assert run.times.wall == 0
        await person.click("#start", "#close", "#pause")
        await person.reads("Paused")
        assert "$" not in person.sees
        before = run.times.on_task
        await person.press("p", "c")
        assert run.times.on_task == before
        await person.press("enter")
        await person.reads("Where you were")
    assert kinds(study, run) == ["clock_started", "command", "clock_paused", "clock_started", "clock_stopped"]
    assert study.runs.get(run.id).times.paused > 0


async def test_an_unsaved_note_and_the_theme_are_there_next_time(study):
    async with at_desk(study, new_run(study)) as person:
        await person.press("f2", "n")
        await person.types("half a thought")
        await person.press("escape")
        await person.click("#menu", "#leave")
        await person.until(lambda: person.app.return_value == "left")
    async with at_desk(study, practice_run(study, None, None)) as person:
        await person.press("n")
        await person.reads("half a thought")
        assert not person.app.current_theme.dark


async def test_coming_back_gives_a_recap_of_the_same_run_once_the_clock_runs(study, monkeypatch):
    run = new_run(study)
    run.send({"command": "save_note", "text": "raise [before] May"})
    async with at_desk(study, run) as person:
        await person.click("#pass", "#menu", "#leave")
        await person.until(lambda: person.app.return_value == "left")
    again = practice_run(study, None, None)
    assert again.id == run.id
    monkeypatch.setattr(breaks, "RECAP_AFTER_SECONDS", 0)
    async with driving(study, lambda app: play_run(app, again)) as person:
        await person.reads("Month 2 of 8")
        assert "$" not in person.sees
        assert "raise" not in person.sees
        await person.click("#start")
        await person.reach("RecapDialog", "raise [before] May")


def test_naming_a_seed_or_scenario_resumes_only_a_run_that_fits(study):
    first, second = practice_run(study, 1, None), practice_run(study, 2, "shuffled")
    assert practice_run(study, 1, None).id == first.id
    assert practice_run(study, None, "shuffled").id == second.id
    assert practice_run(study, 2, None).id not in (first.id, second.id)


async def test_giving_up_needs_a_reason_and_a_confirmation(study):
    run = new_run(study)
    async with at_desk(study, run) as person:
        await person.click("#pass", "#menu", "#give-up", "#continue")
        await person.reads("Choose a reason")
        await person.click("#time", "#continue", "#cancel")
        assert run.status == "open"
        await person.click("#continue", "#confirm")
        await person.reads("You gave up in month 2")
    stored = study.runs.get(run.id)
    assert (stored.status, stored.result["reason"]) == ("gave_up", "I have run out of time")


async def test_a_step_that_cannot_be_saved_does_not_happen(study, monkeypatch):
    monkeypatch.setattr(session, "STEP_PATIENCE_SECONDS", 0.05)
    run = new_run(study)
    async with at_desk(study, run) as person:
        with closing(sqlite3.connect(study.database.path)) as other_program:
            other_program.execute("BEGIN IMMEDIATE")
            await person.press("c")
            await person.reads("Not saved")
        await person.press("escape")
        await person.reads("Month 1 of 8")
        await person.press("p")
        await person.reads("Month 2 of 8")
    assert names(study, run) == ["pass"]


async def test_a_second_window_takes_over(study):
    run = new_run(study)
    async with at_desk(study, run) as person:
        CfoRun(study, run.id)
        await person.press("p")
        await person.reads("opened in another window")
        await person.press("enter")
        await person.until(lambda: person.app.return_value == "left")
    assert names(study, run) == []


async def test_the_heart_beats_under_a_dialog_until_time_runs_out(study, monkeypatch):
    monkeypatch.setattr(session, "HEARTBEAT_SECONDS", 0.05)
    now = [0.0]
    opened = open_cfo_run(
        study,
        study.players.guest(),
        1,
        cfo_conditions(study, None),
        "practice",
        Provenance(time_limit_seconds=30),
    )
    run = CfoRun(study, opened.id, monotonic=lambda: now[0])
    async with at_desk(study, run) as person:
        await person.press("a")
        now[0] = 20
        await person.until(lambda: study.runs.get(run.id).times.active == 20)
        assert person.place == "AskDialog"
        now[0] = 31
        await person.reads("Time ran out in month 1")
    assert study.runs.get(run.id).status == "timed_out"


async def test_an_unexpected_error_is_logged_and_told_calmly(study, capsys):
    async def broken(app):
        raise ZeroDivisionError("the secret cause")

    app = HumanbaseApp(study, broken)
    with pytest.raises(Exception, match="secret cause"):
        async with app.run_test() as pilot:
            await pilot.pause()
    assert app.return_code == 1
    assert "unexpected problem" in app.failure
    assert "secret cause" not in app.failure + "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ((), 1, "no terminal"),
        (("--scenario", "nope"), 1, "nope"),
        (("CODE", "--seed", 1), 2, "study code decides"),
    ],
)
def test_play_refuses_in_a_sentence_and_starts_no_run(cli, study, arguments, code, said):
    assert said in cli("play", *arguments, expect=code).stderr
    assert study.runs.find() == []


@pytest.mark.parametrize("keys", [["p"], ["m", "enter", "enter"]])
async def test_a_step_after_the_time_limit_closes_the_desk_at_once(study, monkeypatch, keys):
    monkeypatch.setattr(session, "HEARTBEAT_SECONDS", 3600)
    now = [0.0]
    limited = open_cfo_run(
        study,
        study.players.guest(),
        7,
        cfo_conditions(study, "practice"),
        "practice",
        Provenance(time_limit_seconds=3),
    )
    run = CfoRun(study, limited.id, monotonic=lambda: now[0])
    async with at_desk(study, run, debrief=False) as person:
        await person.press("c")
        now[0] = 4
        for key in keys:
            person.post_key(key)
            await person.pilot.pause(0.1)
        await person.reach("OutcomePage", "Time ran out in month 2")
        await person.reads("The time limit has passed")
    assert (run.status, names(study, run)) == ("timed_out", ["book_closing"])
