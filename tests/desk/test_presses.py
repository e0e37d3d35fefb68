import pytest

from tests.desk.helpers import at_desk, names, new_run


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
        await person.click("#pass", times=2)
        await person.click("#close", times=3, gap=0.35)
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
        person.app.press_guard.forget_queued()
        person.post_key("p", after=-1000)
        person.post_key("c", after=2000)
        await person.reads("Month 2 of 8")
    assert names(study, run) == ["book_closing"]
