import asyncio

import pytest

from humanbase.cfo.screens.flow import play_run
from humanbase.cfo.screens.screen import DeskScreen
from humanbase.demo.game import PLAYER, recorded_steps
from humanbase.demo.screens import watch
from humanbase.demo.screens.chapters import Chapter
from humanbase.demo.screens.results import EARNED, RAISED, ResultsPage
from humanbase.demo.screens.tour import Tour
from humanbase.demo.screens.watch import ModelPage, WatchPage
from humanbase.formats import dollars
from humanbase.tui.breaks import Menu
from humanbase.tui.dialogs import MessageDialog
from humanbase.web.attempt.attempt_browser import AttemptBrowser
from humanbase.web.screens.dialogs import RatingDialog
from humanbase.web.screens.task_screen import TaskScreen
from tests.support.driver import driving


async def test_the_whole_tour_by_mouse(study, display, browser_program):
    async with driving(study, Tour().flow, "mouse") as driver:
        await driver.reach(Chapter, "WebArena")
        await driver.use("#go")
        await driver.reach(WatchPage, "never (scripted)")
        await driver.use("#end")
        await driver.reads("Bankrupt in month")
        await driver.use("#back")
        await driver.reach(Chapter, "Your turn")
        await driver.use("#go", "#start")
        await driver.reads("Close the books (C)")
        (game,) = study.runs.find(purpose="demo")
        while study.runs.get(game.id).status == "open":
            await driver.press("p")
        await driver.reads("went bankrupt in month 10")
        await driver.use("#back")
        await driver.reach(Chapter, "beside your own run")
        await driver.use("#go")
        await driver.reach(ModelPage, "One run of a language model, not a measurement")
        await driver.use("#end", "#earlier", "#earlier")
        await driver.reads("You run out of cash")
        await driver.use("#back")
        await driver.reach(Chapter, "real browser")
        await driver.use("#go", "#start")
        await driver.reach(TaskScreen, "espresso")
        await driver.enter("#text", "Gasket")
        await driver.use("#submit")
        for question in ("How sure", "How hard"):
            await driver.reach(RatingDialog, question)
            await driver.use("#cancel")
        await driver.reach(MessageDialog, "Solved")
        await driver.use("#cancel")
        await driver.reach(ResultsPage, "Your web task: solved")
        await driver.reads("You went bankrupt in month 10. The model survived")
        await driver.reads("You $0: went bankrupt in month 10")
        await driver.reads("not a measurement")
        await driver.use("#back")
        await driver.result()
    mine = study.runs.find(player_id=study.players.guest().id)
    assert [(run.benchmark, run.purpose, run.status) for run in mine] == [
        ("cfo", "demo", "finished"),
        ("web", "demo", "finished"),
    ]
    assert {run.item for run in study.runs.find(benchmark="cfo", purpose="demo")} == {game.item}


@pytest.mark.slow
async def test_a_visitor_who_leaves_the_web_task_is_promised_no_return_and_causes_no_fault(
    study, display, browser_program
):
    async with driving(study, Tour()._browse, "mouse") as driver:
        await driver.reach(Chapter, "real browser")
        await driver.use("#go", "#start")
        await driver.reach(TaskScreen, "espresso")
        await driver.use("#pause")
        await driver.reads("Skip the task")
        await driver.use("#stop")
        await driver.reads("the tour goes on")
        await driver.use("#confirm")
        await driver.reach(RatingDialog)
    (run,) = study.runs.find()
    assert (run.status, run.result["reason"]) == ("gave_up", "Skipped in the tour")


@pytest.mark.slow
async def test_skipping_the_web_task_while_it_opens_is_no_fault(study, display, browser_program, monkeypatch):
    monkeypatch.setattr(AttemptBrowser, "set_up", lambda *_: asyncio.Event().wait())
    async with driving(study, Tour()._browse, "mouse") as driver:
        await driver.reach(Chapter, "real browser")
        await driver.use("#go", "#start")
        await driver.until(study.runs.find)
        await driver.use("#stop")
        assert await driver.result() is True
    (run,) = study.runs.find()
    assert (run.status, run.result["reason"]) == ("gave_up", "Skipped in the tour")


async def test_by_keys_with_no_display_it_still_ends_in_a_report(study, monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.chdir(tmp_path)
    earlier = tmp_path / "humanbase-demo-report.html"
    earlier.write_text("kept", encoding="utf-8")
    tour = Tour()
    async with driving(study, tour.flow) as driver:
        await driver.reach(Chapter)
        await driver.use("#go")
        page = await driver.reach(WatchPage)
        await driver.until(lambda: page.month > 1)
        await driver.use("#back")
        await driver.reach(Chapter, "Your turn")
        await driver.use("#skip")
        await driver.reach(Chapter, "Now a language model")
        await driver.use("#skip")
        await driver.reach(Chapter, "no display")
        await driver.use("#go")
        await driver.reach(ResultsPage, "You did not play")
        await driver.use("#save")
        await driver.reads("Saved as")
        await driver.use("#back")
        await driver.result()
    assert earlier.read_text(encoding="utf-8") == "kept"
    assert tour.report == tmp_path / "humanbase-demo-report-2.html"
    assert PLAYER in tour.report.read_text(encoding="utf-8")
    assert study.runs.find(player_id=study.players.guest().id) == []


async def test_the_tours_desk_never_offers_to_come_back(study, game):
    async with driving(study, lambda app: play_run(app, game.open(), debrief=False)) as driver:
        await driver.reads("End the run")
        await driver.use("#start")
        await driver.reach(DeskScreen)
        await driver.press("e")
        await driver.reach(Menu, "go on with the tour")
        assert "later" not in driver.text()


async def test_a_small_screen_shows_every_word_of_the_reasoning_by_itself(study, game, monkeypatch):
    monkeypatch.setattr(watch.ModelPage, "pace", lambda _: 3600)
    run = game.open()
    run.send({"command": "pass"})
    game.end(run)
    page, seen = ModelPage(game.visitor(), game.model), []
    async with driving(study, lambda app: app.push_screen_wait(page)) as driver:
        await driver.reach(ModelPage, "Pause")
        while True:
            pane = page.query("Pane").last().content_region
            lines = [line[pane.x : pane.right].strip(" ▁▂▃▄▅▆▇") for line in driver.sees.splitlines()]
            shown = lines[pane.y : pane.bottom]
            # Turning a page repeats some lines.
            seen += [(page.month, line) for line in shown if (page.month, line) not in seen]
            if "Pause" not in driver.sees:
                break
            page._advance()
            # The new text is laid out in one frame, and scrolled in the next.
            for _ in range(2):
                await driver.settle()
                page.call_after_refresh((drawn := asyncio.Event()).set)
                await drawn.wait()
    text = " ".join(line for _, line in seen)
    assert [step.reasoning for step in recorded_steps() if step.reasoning not in text] == []


@pytest.mark.parametrize("size", [(80, 24), (120, 35)], ids=str)
async def test_the_last_picture_has_a_bar_to_scale_for_everyone(study, game, size):
    run = game.open()
    run.send({"command": "fund_raising_request", "type": "equity", "amount": 1e7})
    while run.status == "open":
        run.send({"command": "pass"})
    places = game.places()
    page = ResultsPage(places, None, lambda: None, can_open=False)
    async with driving(study, lambda app: app.push_screen_wait(page), size=size) as driver:
        await driver.reach(ResultsPage, "not a measurement")
        rows = [next(line for line in driver.sees.splitlines() if f"{it.name}  " in line) for it in places]
    assert [place.kind for place in places].count("script") == len(places) - 2
    best = rows[0].count(EARNED) + rows[0].count(RAISED)
    assert best > size[0] / 2 - 5
    for place, row in zip(places, rows, strict=True):
        result, scale = place.run.result, best / places[0].run.result["score"]
        assert dollars(result["score"], brief=True) in row
        assert row.count(EARNED) == pytest.approx(result["net_score"] * scale, abs=0.5)
        assert row.count(EARNED) + row.count(RAISED) == pytest.approx(result["score"] * scale, abs=0.5)
