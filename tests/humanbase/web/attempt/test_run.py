"""The live run of a web attempt, without a browser."""

import asyncio

import pytest

from humanbase.analysis.gathering import gather
from humanbase.analysis.standing import Rulings
from humanbase.benchmark.run_data import FAILED_AFTER_BREAK
from humanbase.coordination.flags import Flags
from humanbase.formats import duration
from humanbase.web.attempt.conclusion import STOPPED_BY_US, Conclusion
from humanbase.web.attempt.earlier_tries import CONNECTION_LOST
from humanbase.web.attempt.run import WebRun
from humanbase.web.suites import suite_conditions
from sessions.record.recorder import Recorder
from web_tasks import load_suite

SUITE = load_suite("practice")


def retry_after(study, seconds, limit, result=None):
    start = (study.players.add_person(), "1", suite_conditions(SUITE), "scored")
    first, now = study.start_run(*start), [0]
    recorder = Recorder(study.database, first.id, monotonic=lambda: now[0])
    recorder.switch_clock("running")
    now[0] = seconds
    recorder.finish("technical_fault", result or {})
    retry = study.start_run(*start, provenance={"time_limit_seconds": limit}, retry_of=first.id)
    return WebRun(study, retry.id)


async def test_a_retry_has_what_is_left_of_the_limit_and_stays_open_for_its_attempt_to_end(study):
    run = retry_after(study, 599.9, limit=600)
    assert run.seconds_left == pytest.approx(0.1)
    run.start_clock()
    await asyncio.wait_for(run.until_time_is_up(), 60)
    assert (run.seconds_left, study.runs.get(run.id).status) == (0, "open")


def test_a_retry_that_took_no_time_still_counts_the_earlier_try(study):
    run = retry_after(study, 40, limit=600)
    Conclusion(study, run, SUITE.task(1)).without_answer("gave_up", "")
    assert study.runs.get(run.id).times.wall == 0
    (people,) = gather(study, study.runs.find(), Rulings.of(study), (), exclusions=True, without=())
    assert people.median_seconds == 40


OURS = {"cut_short_by_us": True, "reason": STOPPED_BY_US}
CUT, ACTED = {"reason": CONNECTION_LOST}, {"seconds_to_first_action": 1}


@pytest.mark.parametrize(
    ("earlier", "left", "ending", "grade"),
    [
        (OURS | ACTED, 60, "timed_out", "needs_review"),
        (OURS | ACTED, 60, "gave_up", "needs_review"),
        (OURS, 60, "timed_out", "fail"),
        (CUT | ACTED, 14, "timed_out", "needs_review"),
        (CUT | ACTED | {"write_requests": 1}, 14, "gave_up", "needs_review"),
        (CUT | ACTED, 14, "gave_up", "fail"),
        (ACTED | {"reason": "You stopped.", "write_requests": 1}, 14, "timed_out", "fail"),
    ],
)
def test_our_break_costs_no_time_and_no_failure_after_a_break_goes_unmarked(
    study, earlier, left, ending, grade
):
    run = retry_after(study, 46, 60, earlier)
    assert run.seconds_left == left
    assert f"You have {duration(left, clock=True)} left" in run.earlier_tries.starting_again(60)
    outcome = Conclusion(study, run, SUITE.task(1)).without_answer(ending, "")
    assert outcome.grade == grade
    assert (FAILED_AFTER_BREAK in Flags(study).of_run(study.runs.get(run.id))) is (grade == "fail")
    (people,) = gather(study, study.runs.find(), Rulings.of(study), (), exclusions=True, without=())
    assert [one.earlier_seconds for one in people.runs] == [60 - left] * (outcome.grade == "fail")
