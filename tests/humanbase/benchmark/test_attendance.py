"""The rule itself, on a clock that the test turns: a run moves and is timed only while its person sees it."""

import random

import pytest

from humanbase.benchmark import live_run
from humanbase.benchmark.attendance import STALL_SECONDS, Attendance
from humanbase.benchmark.live_run import LiveRun, UnseenError
from humanbase.benchmark.run_data import FAILED_AFTER_BREAK, Provenance, Result
from humanbase.cfo.repeat import Repeat
from humanbase.cfo.run import open_cfo_run
from humanbase.cfo.scenarios import cfo_conditions
from humanbase.coordination.flags import Flags
from tests.support.recording import FakeTime

PASS, REPEAT = {"command": "pass"}, Repeat(action="pass", last_month=132, limit=None)
BEAT = 0.5


class Person:
    def __init__(self):
        self.time = FakeTime()
        self.attendance = Attendance(self.time)

    def watches(self, seconds):
        self.attendance.confirm(self.time())
        for _ in range(round(seconds / BEAT)):
            self.time.seconds += BEAT
            self.attendance.confirm(self.time())


@pytest.fixture
def person(monkeypatch):
    made = Person()
    monkeypatch.setattr(live_run, "attendance", made.attendance)
    with made.attendance.watched():
        made.watches(0)
        yield made


def desk(study, player=None, **provenance):
    conditions = cfo_conditions(study, "standard")
    run = open_cfo_run(
        study, player or study.players.guest(), 7, conditions, "practice", Provenance(**provenance)
    )
    run.start_clock()
    return run


def repeats(run):
    try:
        return run.status == "open" and run.send(PASS, repeat=REPEAT).ok
    except UnseenError:
        return False


@pytest.mark.parametrize("seed", range(8))
def test_whatever_the_breaks_only_the_time_seen_counts_and_repeat_waits(study, person, seed):
    chance, run, seen = random.Random(seed), desk(study), 0
    for _ in range(10):
        person.watches(seconds := BEAT * chance.randint(5, 20))
        seen += seconds
        assert run.times.on_task == pytest.approx(seen)
        kind, began, played = chance.choice(["closed", "stalled", "frozen"]), person.time(), 0
        if kind == "closed":
            person.attendance.interrupt()
        for _ in range(chance.randint(15, 90)):
            person.time.seconds += 0.15
            if kind != "frozen":
                played += repeats(run)
                run.heartbeat()
        # Only in answer to the last month that they saw.
        assert played == (kind == "stalled")
        person.attendance.confirm(began)
        with pytest.raises(UnseenError):
            run.send(PASS)
        person.watches(0)
        assert not person.attendance.present_since(person.time() - BEAT), "a key from the break"
    assert len(study.runs.events(run.id, "command")) == len(run.exchanges)


def test_a_limit_does_not_pass_before_a_break_can_be_noticed(study, person):
    run = desk(study, time_limit_seconds=10)
    person.watches(9)
    person.time.seconds += STALL_SECONDS - 0.1
    run.heartbeat()
    person.time.seconds += 100
    person.watches(BEAT)
    assert run.send(PASS).ok
    person.watches(BEAT)
    run.heartbeat()
    assert run.status == "timed_out"


@pytest.mark.parametrize(
    ("clock", "absence", "is_marked"),
    [("start_clock", "away", True), ("pause", "away", False), ("start_clock", "hidden", False)],
)
def test_a_failure_is_marked_after_a_break_that_stopped_its_clock(study, person, clock, absence, is_marked):
    run = desk(study)
    getattr(run, clock)()
    person.attendance.interrupt(absence)
    person.watches(1)
    run.close()
    run = desk(study)
    while run.status == "open":
        run.send(PASS)
    assert (FAILED_AFTER_BREAK in Flags(study).of_run(study.runs.get(run.id))) is is_marked


def test_any_benchmarks_run_ends_only_in_sight_and_a_machine_is_always_there(study, person):
    run, machine = LiveRun(study, desk(study).id), desk(study, study.players.ensure("external", "program"))
    person.attendance.interrupt()
    with pytest.raises(UnseenError):
        run.finish(Result())
    assert machine.send(PASS).ok
    person.watches(0)
    run.finish(Result())
    assert run.status == "finished"
