import threading

import pytest

from humanbase.benchmark import live_run
from humanbase.benchmark.attendance import Attendance
from humanbase.coordination.status import study_status
from humanbase.coordination.verify import verify_study
from humanbase.participants.pages import NEXT
from humanbase.participants.visit import Visit, open_next_item
from humanbase.tui import session
from humanbase.tui.breaks import PausePage
from humanbase.tui.turns.flow import ReturnPage
from humanbase.tui.turns.notices import FaultPage, OpeningPage
from humanbase.tui.turns.pages import EndPage
from humanbase.tui.turns.screen import TurnScreen
from humanbase.turns.run import TurnRun
from sessions.errors import StorageError
from sessions.people.coverage import items_left
from sessions.people.hours import payable_seconds
from sessions.people.rulings import fault_report, unruled_faults
from sessions.record.recorder import Recorder
from tests.support.cafe import Cafe
from tests.support.model_server import Raw
from tests.support.participants import Stopwatch, advance


def events(study, kind):
    return study.runs.events(study.runs.find()[0].id, kind)


def held_back(guest):
    """The guest answers once the event is set."""
    may_answer = threading.Event()
    guest.script = lambda request: may_answer.wait(60) and "At last."
    return may_answer


async def test_drafts_survive_a_pause_and_another_window_or_a_kill(study, at_work):
    async with at_work() as (person, driver):
        await person.say("Sent.")
        await person.write("Half a")
        await person.fill("order", lines=[{"dish": "sou"}])
        await driver.press("alt+u")
        await driver.reach(PausePage)
        assert "Tea" not in driver.sees
        assert len(events(study, "clock_paused")) == 1
        # From here on this window can write nothing, as if it had been killed.
        TurnRun(study, study.runs.find()[0].id)
        await driver.press("enter")
        await driver.reads("opened in another window")
    async with at_work(begin=False) as (person, driver):
        await driver.reach(ReturnPage)
        assert "Tea" not in driver.sees
        await person.begin()
        for words in ("Sent.", "Half a", "sou"):
            await driver.reads(words)


async def test_the_clock_stands_while_a_role_thinks(study, guest, at_work, monkeypatch):
    monkeypatch.setattr(session, "HEARTBEAT_SECONDS", 0.05)
    monkeypatch.setattr(live_run, "WAIT_NOTED_AFTER_SECONDS", 0)
    may_answer = held_back(guest)
    async with at_work(begin=False) as (person, driver):
        await driver.reach(OpeningPage, "this wait is paid")
        await driver.until(lambda: events(study, "waiting"))
        may_answer.set()
        await person.begin()
        may_answer.clear()
        await person.write("Well?")
        await driver.use("#send")
        await driver.reads("The clock is stopped.")
        run = person.screen.session.run
        before = run.times
        await person.open_tool("read_menu")
        await driver.use("#use")
        await driver.reads("wait for the reply first")
        assert run.times == before
        may_answer.set()
        await driver.until(lambda: run.history.exchanges)
        await driver.reads("Enter presses")
        assert driver.sees.count("Well?") == 1
    assert [event.data["command"] for event in events(study, "command")] == ["say"]


def test_a_long_wait_goes_on_being_paid_and_an_idle_window_does_not(study, player):
    advance(study, player, "runs")
    clock = Stopwatch()
    visit = Visit(study, player, monotonic=clock)
    visit.answer(visit.page.id, NEXT)
    run = open_next_item(study, player, visit.parts[0], TurnRun)
    run.attendance = Attendance(clock)

    def tick():
        run.heartbeat()
        if visit.waits_in_run():
            visit.wait()
        visit.tick()

    clock.wait(900, tick)
    assert payable_seconds(study, player) == pytest.approx(600, abs=10)
    with run.off_the_clock():
        clock.wait(900, tick)
    assert payable_seconds(study, player) == pytest.approx(600 + 840, abs=20)


async def test_a_fault_can_be_tried_again_or_left_without_using_up_an_item(study, guest, player, at_work):
    async with at_work() as (person, driver):
        guest.script = lambda request: Raw(400)
        await person.write("Hello?")
        await driver.use("#send")
        await driver.reach(FaultPage, "not your doing")
        assert not {"127.0.0.1", "guest", "400"} & set(driver.text().split())
        assert len(events(study, "clock_stopped")) == 1
        guest.script = lambda request: "Here again."
        await driver.use("#start")
        await driver.reach(TurnScreen, "Here again.")
        guest.script = lambda request: Raw(400)
        await person.write("And now?")
        await driver.use("#send")
        await driver.reach(FaultPage)
        await driver.use("#leave")
        assert await driver.result() is False
    (run,) = study.runs.find()
    assert (run.status, len(events(study, "clock_started"))) == ("technical_fault", 2)
    assert len(items_left(study, player, Visit(study, player).parts[0])) == 2


async def test_an_environment_that_crashes_at_its_start_tells_only_the_coordinator_why(
    study, player, at_work, instead, cli
):
    advance(study, player, "runs")
    instead(start=lambda _: {}["the hidden target"])
    async with at_work(begin=False) as (_, driver):
        await driver.reach(FaultPage)
        assert "hidden" not in driver.sees
        await driver.press("ctrl+q")
    assert study.runs.find()[0].status == "technical_fault"
    for whose in ([], [player.name]):
        assert "KeyError" in cli("study", "status", *whose).stdout
    assert study_status(study).people[0].stage.endswith("after a fault")
    open_next_item(study, player, Visit(study, player).parts[0], TurnRun)
    assert study_status(study).people[0].held_up_by is None


async def test_a_message_that_cannot_be_saved_stays_in_its_box(study, at_work, monkeypatch):
    def full_disk(*_):
        raise StorageError("The disk is full.")

    async with at_work() as (person, driver):
        with monkeypatch.context() as patch:
            patch.setattr(Recorder, "add_commands", full_disk)
            await person.write("Keep me")
            await driver.use("#send")
            await driver.reads("Not saved")
        await driver.press("escape")
        await driver.reach(TurnScreen)
        await person.say("!")
    assert [event.data["text"] for event in events(study, "command")] == ["Keep me!"]


async def test_giving_up_breaks_off_a_wait_and_leads_to_the_next_item(study, guest, at_work):
    async with at_work() as (person, driver):
        may_answer = held_back(guest)
        await person.write("Well?")
        await driver.use("#send")
        await driver.click("#menu", "#give-up", "#stuck", "#continue", "#confirm")
        await driver.reads("Table 2 of 2")
        may_answer.set()
    assert [run.status for run in study.runs.find()] == ["gave_up", "open"]


async def test_a_reported_problem_awaits_a_ruling_and_leads_to_the_next_item(study, at_work):
    async with at_work() as (_, driver):
        await driver.click("#menu")
        await driver.reads("Back")
        await driver.click("#report")
        await driver.types("The guest only hums")
        await driver.click("#confirm")
        await driver.reads("Table 2 of 2")
    (reported,) = unruled_faults(study)
    assert fault_report(study, reported) == "The guest only hums"
    assert verify_study(study).problems == []


async def test_the_limits_on_steps_and_time_are_shown_and_end_an_item(study, at_work, monkeypatch):
    monkeypatch.setattr(Cafe, "step_limit", lambda *_: 1)
    monkeypatch.setattr(session, "HEARTBEAT_SECONDS", 0.05)
    async with at_work() as (person, driver):
        await driver.reads("1 step left")
        await person.say("Hello")
        await driver.reach(EndPage, "used all your steps")
        await driver.use("#back")
        await person.begin()
        run = person.screen.session.run
        run._time_limit = 600
        await driver.reads("10 min left")
        await driver.press("f1")
        run._time_limit = 0.001
        await driver.reach(EndPage, "The time has run out")
