"""The desk does what a person expects of its fields, its last months and its last pages."""

import pytest
from textual.widgets import Input, TextArea

from humanbase.benchmark.interface import find_benchmark
from humanbase.cfo.practice import spoiler_warning
from humanbase.cfo.run import CfoRun
from humanbase.cfo.screens import repeat, wording
from humanbase.coordination.invite import invite
from humanbase.tui.home import HomeScreen
from tests.support.desk import SHORT, at_desk, commands, names, new_run
from tests.support.participants import set_protocol
from tests.support.playing import CLOSE, PASS, look

SHOCK = """extends = "stewardship"
opening.cash = 900_000_000
growth.surges = [{ centre = 20, reach = 6, peak = 9 }]
crash = { chance = 100, first_month = { low = 13, high = 13 } }
renewal.month = { low = 3, high = 3 }
"""


def after(study, run, *sent):
    for command in sent:
        assert run.send(command).ok
    return CfoRun(study, run.id)


async def test_select_all_and_the_keypad_replace_what_was_there(study):
    async with at_desk(study, new_run(study, "months = 99")) as person:
        await person.press("n")
        await person.reach("NotesPage")
        for key in (*"old", "ctrl+a", *"new"):
            person.post_key(key)
        await person.settle()
        assert person.app.screen.query_one(TextArea).text == "new"
        await person.press("escape", "x")
        await person.click("#key-3", "#key-5")
        field = person.app.screen.query_one("#months Input", Input)
        assert field.value == "35"
        await person.click("#months Input")
        await person.press("ctrl+a")
        await person.click("#key-4")
        assert field.value == "4"


@pytest.mark.parametrize(("hidden", "most"), [("", (3, 3)), ("disclose.horizon = false\n", (6, 12))])
async def test_repeat_and_projections_stop_at_a_disclosed_end(study, hidden, most):
    run = after(study, new_run(study, hidden + SHORT), *[PASS] * 5)
    async with at_desk(study, run) as person:
        await person.press("x")
        await person.reads(f"{most[0]} months, to the end of month {5 + most[0]}")
        await person.enter("#months Input", "99")
        await person.reads(f"from 1 to {60 if hidden else 3}.")
        await person.press("escape", "j")
        await person.click("#new")
        await person.reads(f"{most[1]} months, to the end of month {5 + most[1]}")

        await person.click("#key-2", "#debt")
        await person.types("1M")
        await person.enter("#arrival Input", "8")
        await person.click("#project")
        await person.reach("ProjectionForm", "✘ Type one of the projected months, 6 to 7.")
        await person.enter("#months Input", "3")
        await person.reads("At the end of Aug, year 1")


async def test_the_terms_and_the_standing_show_their_age(study):
    run = after(study, new_run(study, "standard"), CLOSE, look("treasury_2y"), *[PASS] * 11)
    async with at_desk(study, run) as person:
        await person.reads("11 mo old")
        await person.click("#ask", "#debt")
        await person.types("30M")
        await person.reads("2-year yield 11 months old, books 11 months old.")
        await person.reads("Continue")


def test_a_fee_is_named_and_is_no_trend(study):
    run = after(study, new_run(study, SHOCK), *[CLOSE] * 4)
    assert "one-off" in wording.runway(run.desk).plain
    assert "rising" not in wording.runway(run.desk).plain


async def test_repeat_follows_a_contract_and_the_industry_at_the_usual_price(study, monkeypatch):
    monkeypatch.setattr(repeat, "SECONDS_A_MONTH", 0.01)
    run = new_run(study, SHOCK)
    async with at_desk(study, run) as person:
        await person.press("r")
        page = await person.reach("RecordsPage")
        assert "Follow" not in person.sees
        await person.click(f"#item-{list(page.titles).index('vendor_credit_data')}", "#buy", "#follow")
        await person.press("escape", "p", "f")
        await person.reads("No shock is expected")
        await person.click("#repeat", "#key-3", "#key-0", "#update", "#start")
        await person.reach("DeskScreen", "Stopped: there is news")
        assert (run.desk.month, run.desk.tool_calls) == (4, 4)

        person.app.clear_notifications()
        await person.click("#repeat", "#leave", "#industry_growth", "#key-3")
        await person.reads("growth above 3% a month")
        await person.click("#start")
        await person.reach("DeskScreen", "Stopped: the industry's")
    *earlier, last = run.desk.series["industry_borrower_growth"][1].values.values()
    assert last > 3 >= max(earlier)
    assert names(study, run).count("analyze_market_conditions") == run.desk.month - 4
    assert [it.get("document") for it in commands(study, run)].count("vendor_credit_data") == 4
    run.give_up("enough")
    assert run.result.repeated_months == run.result.months_played - 1
    assert find_benchmark("cfo").verify(study, study.runs.get(run.id), study.runs.events(run.id))


@pytest.mark.parametrize(("debrief", "page"), [(True, "DebriefPage"), (False, "OutcomePage")])
async def test_escape_does_not_close_a_page_that_cannot_be_opened_again(study, debrief, page):
    async with at_desk(study, new_run(study, "months = 1"), debrief=debrief) as person:
        await person.press("p")
        await person.reach(page)
        await person.press("escape", "escape")
        await person.reach(page, "You cannot come back")
        await person.click("#back")
        assert await person.result() == "finished"


@pytest.mark.parametrize(("scenario", "is_safe"), [("standard", True), ("blind", False)])
def test_no_full_practice_run_is_offered_where_the_rules_are_kept_back(study, scenario, is_safe):
    set_protocol(study, f"benchmarks = ['cfo']\ncfo.scenario = '{scenario}'")
    offers = HomeScreen(study).offers
    assert ("practice" in offers, "shuffled" in offers) == (True, is_safe)
    invite(study, count=1)
    assert (spoiler_warning(study, None, "shuffled") is None) == is_safe
