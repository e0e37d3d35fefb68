import pytest

from humanbase.demo.screens.chapter import Chapter
from humanbase.demo.screens.results import ResultsPage
from humanbase.demo.screens.tour import Tour
from humanbase.demo.screens.watch import WatchPage
from humanbase.demo.showcase import make_showcase
from humanbase.formats import dollars
from humanbase.tui.dialogs import MessageDialog
from humanbase.web.screens.dialogs import RatingDialog
from humanbase.web.screens.task_screen import TaskScreen
from sim_core import load_scenario
from tests.driver import driving


def test_the_showcase_is_two_scripts_on_one_shuffled_seed(study):
    showcase = make_showcase(study)
    lost, won = (story.run for story in showcase.stories)
    assert (lost.result["survived"], won.result["survived"]) == (False, True)
    assert (lost.item, lost.conditions) == (won.item, won.conditions)
    assert study.runs.conditions(lost.conditions).data["scenario"]["name"] == "shuffled"
    assert {player.kind for player in study.players.all()} == {"policy"}
    standard = [surge.centre for surge in load_scenario("standard").growth.surges]
    for surge in showcase.stories[1].truth.surges:
        assert min(abs(surge.centre - month) for month in standard) > 6
    month = lost.result["months_survived"] + 1
    assert f"out of cash in month {month}" in showcase.caption(month)


async def test_the_whole_tour_by_mouse(study, desktop):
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
        await driver.reads("Debrief")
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
        (best,) = study.runs.find(player_id=study.players.named("equity-max").id)
        await driver.reads(f"equity-max (scripted) {dollars(best.result['score'], brief=True)}")
        await driver.reads(f"▶ You {dollars(study.runs.get(game.id).result['score'], brief=True)}")
        await driver.use("#back")
        await driver.result()
    mine = study.runs.find(player_id=study.players.guest().id)
    assert [(run.benchmark, run.purpose, run.status) for run in mine] == [
        ("cfo", "demo", "finished"),
        ("web", "demo", "finished"),
    ]
    assert best.item == game.item


@pytest.mark.slow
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
        await driver.reach(Chapter, "no display")
        await driver.use("#go")
        await driver.reach(ResultsPage, "You did not play the game")
        for _ in range(10):
            if "$152.2M" not in driver.text():
                await driver.press("enter")
        await driver.reads("$152.2M")
        await driver.use("#save")
        await driver.reads("Saved as")
        await driver.use("#back")
        await driver.result()
    assert earlier.read_text(encoding="utf-8") == "kept"
    assert tour.report == tmp_path / "humanbase-demo-report-2.html"
    assert "prudent" in tour.report.read_text(encoding="utf-8")
    assert study.runs.find(player_id=study.players.guest().id) == []
