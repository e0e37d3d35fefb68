import time

import pytest
from textual.widgets import Input

from humanbase.benchmark.attendance import attendance
from humanbase.cfo.screens.flow import play_run
from humanbase.tui.widgets import Choice
from tests.support.desk import at_desk, names, new_run
from tests.support.driver import driving


@pytest.mark.parametrize("key", ["p", "enter"])
async def test_a_held_key_passes_one_month(study, key):
    run = new_run(study)
    async with at_desk(study, run) as person:
        await person.press("tab", "tab")
        for after in (1, 0.5, *[0.033] * 30):
            person.post_key(key, after)
        await person.settle()
        await person.press("c")
        await person.reads("Month 3 of 8")
    assert names(study, run) == ["pass", "book_closing"]


async def test_brisk_keys_and_clicks_all_count_but_a_double_click_counts_once(study):
    run = new_run(study)
    async with at_desk(study, run) as person:
        for _ in range(3):
            person.post_key("c", after=0.2)
        await person.reads("Month 4 of 8")
        await person.click("#pass", times=2, gap=0.5)
        await person.click("#close", times=3, gap=0.55)
        await person.reads("Month 8 of 8")
    assert names(study, run) == [*["book_closing"] * 3, "pass", *["book_closing"] * 3]


async def test_no_action_is_the_default_even_after_asking(study):
    run = new_run(study)
    async with at_desk(study, run) as person:
        await person.press("enter")
        await person.click("#ask", "#equity", "#key-5", "#key-M", "#continue", "#confirm")
        await person.reads("Pending: $5M of equity")
        await person.press("enter", "a")
        await person.reads("already pending")
    assert names(study, run) == ["fund_raising_request"]


async def test_a_funding_answer_stops_play_and_stays_in_view(study):
    run = new_run(study)
    run.send({"command": "fund_raising_request", "type": "equity", "amount": 5e6})
    async with at_desk(study, run) as person:
        await person.press("p", "p", "c", "p")
        await person.reads("Funding answer")
        assert run.desk.month == 3
        await person.press("escape")
        await person.reads("Funding  ✔ Approved")
        await person.press("p")
        await person.reads("✔ Approved in month 2")


async def test_presses_made_while_the_screen_stood_still_are_dropped(study):
    run = new_run(study)
    async with at_desk(study, run) as person:
        with attendance.watched():
            person.post_key("p", after=-1000)
            attendance.confirm(time.monotonic() + 1000)
            person.post_key("c", after=2000)
            await person.reads("Month 2 of 8")
    assert names(study, run) == ["book_closing"]


async def test_the_keypad_takes_quick_clicks_and_a_double_click_stays_off_the_next_page(study):
    run = new_run(study)
    async with at_desk(study, run) as person:
        await person.click("#ask", "#equity", "#key-5")
        await person.click("#key-0", times=6, gap=0.08)
        await person.click("#continue")
        await person.reads("$5,000,000 (5 million dollars)?")
        await person.press("escape", "escape", "s")
        # Back lies over Ask for money.
        await person.click("#back", times=2, gap=0.5)
        assert person.place == "DeskScreen"
        await person.press("p")
        await person.reads("Month 2 of 8")
    assert names(study, run) == ["pass"]


async def test_arrows_move_within_a_set_and_tab_leaves_it(study):
    async with at_desk(study, new_run(study)) as person:
        await person.press("t", "right", "right")
        await person.reads("Debt at each month's end")
        await person.press("left", "left", "left")
        await person.reads("Borrowers at each month's end")
        await person.press("right", "tab")
        assert not isinstance(person.app.focused.parent, Choice)
        await person.press("shift+tab")
        assert person.app.focused.id == "cash"
        await person.press("escape", "s", "right")
        await person.reads("● Balance sheet")
        await person.press("escape", "m", "down", "down", "tab")
        assert person.app.focused.parent is not person.app.screen.query_one("Items")
        assert person.app.screen.chosen == person.app.screen.desk.terms.series[2].name
        await person.press("escape", "a", "right", "right", "right")
        kind = person.app.screen.query_one(Choice)
        assert (person.app.focused.id, kind.value) == ("debt", None)
        assert person.sees.count("○") == 2
        assert not any(style.reverse for style in person.styles_of("Debt"))
        await person.press("tab")
        assert isinstance(person.app.focused, Input)
        await person.press("shift+tab", "left", "enter")
        await person.reads("● Equity")


async def test_enter_alone_leads_from_the_briefing_to_the_desk_and_through_the_debrief(study):
    run = new_run(study, "months = 2\n")
    async with driving(study, lambda app: play_run(app, run)) as person:
        await person.reach("BriefingPage")
        for _ in range(12):
            await person.press("enter")
        await person.reads("Month 1 of 2")
        await person.press("p", "p")
        await person.reach("DebriefPage", "survived")
        for words in ("You learned 0 of 2", "Scripted players played your seed"):
            await person.press("enter")
            await person.reads(words)
        await person.press("enter", "enter")
        assert await person.result() == "finished"
    assert names(study, run) == ["pass", "pass"]


async def test_the_enter_that_ends_a_run_does_not_close_its_outcome(study):
    run = new_run(study, "months = 1\n")
    async with at_desk(study, run, debrief=False) as person:
        await person.use("#pass")
        await person.reach("OutcomePage")
        await person.hold("enter", begun=True)
        await person.press_briskly("enter")
        await person.press("enter", "enter", "enter")
        await person.reach("OutcomePage", "You cannot come back")
        assert not person.app._exit
        await person.press("tab", "enter")
        assert await person.result() == "finished"


async def test_what_is_typed_after_clear_goes_into_the_amount(study):
    async with at_desk(study, new_run(study)) as person:
        await person.click("#ask", "#equity", "#key-5", "#key-clear")
        await person.types("7M")
        await person.click("#continue")
        await person.reads("$7,000,000")
