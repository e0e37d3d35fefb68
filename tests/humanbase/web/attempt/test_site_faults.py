"""A site's fault is never the player's failure, and a task's time covers all its tries."""

import asyncio

import pytest

from humanbase.analysis.gathering import gather
from humanbase.analysis.standing import Rulings
from humanbase.web.attempt.conclusion import grade_from_record
from humanbase.web.attempt.events import Limits
from humanbase.web.review import rule
from tests.support.bench import CHANGED
from tests.support.person import until
from web_tasks import TextAnswer, load_suite
from web_tasks.sites.addresses import SiteDownError

pytestmark = pytest.mark.asyncio(loop_scope="module")
SESSION = {"headless": True, "confine": True}
SET_BIOGRAPHY, SAVE = 399, "/user/MarvelsGrantMan136/edit_biography"


async def save_biography(attempt, text="I am a robot"):
    await attempt.page.fill("#bio", text)
    await attempt.page.click("#save")
    await attempt.settle(10)


async def test_a_login_that_ends_is_renewed_for_the_player_and_for_the_grader(bench):
    site = bench.site("reddit")
    site.troubles["/submit"] = [(500, "Busy")]
    attempt = await bench.open(SET_BIOGRAPHY, "webarena")
    site.session = "second" * 4
    await attempt.goto(f"{site.url}/dashboard/todos")
    await attempt.page.wait_for_url("**/dashboard/todos")
    await save_biography(attempt)
    site.session = "third" * 4
    assert (await attempt.submit(TextAnswer())).grade == "pass"
    assert bench.run(attempt).result["site_faults"] == ["The login to reddit ended during the task."]
    assert "secondsecond" not in str(bench.trace(attempt.run_id))

    site.troubles["/submit"] = [(500, "Busy")] * 3
    with pytest.raises(SiteDownError, match="answers a login with error 500"):
        await bench.open(SET_BIOGRAPHY)


async def test_a_failure_after_an_error_or_a_rate_limit_awaits_review(bench):
    site = bench.open_site("reddit")
    endings = []
    for trouble, text in [
        ((500, "Oops"), "I am a robot"),
        ((200, "You cannot post more. Wait a while before trying again."), "I am a robot"),
        ((200, "Saved: too many posts"), "too many posts"),
    ]:
        site.troubles[SAVE] = [trouble]
        attempt = await bench.open(SET_BIOGRAPHY)
        await save_biography(attempt, text)
        endings.append(((await attempt.submit(CHANGED)).grade, bench.run(attempt).result.get("site_faults")))
        again = grade_from_record(
            bench.study, attempt.run_id, load_suite("webarena-verified").task(SET_BIOGRAPHY), None
        )
        assert again.verdict == attempt.outcome.grade
    assert endings == [
        ("needs_review", [f"POST {site.url}{SAVE} was answered with error 500."]),
        ("needs_review", [f"POST {site.url}{SAVE} was refused by a rate limit."]),
        ("fail", None),
    ]


async def test_giving_up_on_a_broken_map_counts_neither_way_once_confirmed(bench):
    site, routes = bench.site("map"), bench.site("homepage")
    site.pages["/"] = (
        f"<img src=/tile/1/2/3.png><img src=/logo.png><script>fetch('{routes.url}/route')</script>"
    )
    site.troubles = {"/tile/1/2/3.png": [(404, "")], "/logo.png": [(404, "")]}
    attempt = await bench.open(7, "webarena")
    await attempt.give_up("No map")
    run = bench.run(attempt)
    assert sorted(run.result["site_faults"]) == sorted(
        [
            f"GET {site.url}/tile/1/2/3.png was answered with error 404.",
            f"GET {routes.url}/route was refused, because its host is not among the site's extra_hosts.",
        ]
    )
    assert (run.result["refused_hosts"], routes.seen) == ([routes.url], [])
    assert Rulings.of(bench.study).standing(run) == "awaiting_review"
    rule(bench.study, run.id, "error")
    assert Rulings.of(bench.study).standing(run) == "ungraded"


async def test_readers_take_turns_on_a_site_that_keeps_one_login(bench):
    bench.site("shopping_admin")
    first, progress = await bench.open(0, "webarena"), []
    other = bench.study.players.add_person()
    second = asyncio.create_task(bench.open(1, "webarena", other, on_progress=progress.append))
    assert "Waiting for shopping_admin" in (await until(lambda: progress))[0]
    await first.interrupt()
    await second


async def test_a_person_gets_every_site_and_one_limit_for_all_tries(bench):
    site, other = bench.site("map"), bench.site("wikipedia")
    first = await bench.open(97, "webarena", limits=Limits(seconds=600))
    assert [(tab.url, tab.active) for tab in first.tabs] == [(f"{site.url}/", True), (f"{other.url}/", False)]
    assert f"wikipedia at {other.url}" in first.wording
    await until(lambda: first.times.active > 1)
    await first.interrupt()
    spent = bench.run(first).times.active

    retry = await bench.open(97, "webarena", limits=Limits(seconds=600))
    assert retry.seconds_left <= 600 - spent
    await retry.give_up()
    assert bench.run(retry).result["earlier_seconds"] == spent
    cohorts = gather(
        bench.study, bench.study.runs.find(), Rulings.of(bench.study), (), exclusions=True, without=()
    )
    (counted,) = [each for cohort in cohorts for each in cohort.runs if each.run.id == retry.run_id]
    (people,) = [cohort for cohort in cohorts if counted in cohort.runs]
    assert people.only([counted]).median_seconds == spent + bench.run(retry).times.active
