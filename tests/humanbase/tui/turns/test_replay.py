import pytest

from humanbase.benchmark.review import review_of
from humanbase.reports.replay import run_text
from humanbase.reports.replay_page import replay_page
from humanbase.tui.run_picker import replay
from humanbase.tui.turns.replay import ReplayPage
from tests.humanbase.turns.test_run import TEA, started
from tests.support.driver import driving
from tests.support.model_server import command


@pytest.fixture
async def runs(study, instead):
    """One that is finished and one that is open. Nothing can start an environment afterwards."""
    async with started(study) as run:
        for sent in (command("say", text="<b>Cake?</b>"), command("dance"), command("read_menu"), TEA):
            await run.send(sent)
    async with started(study) as run:
        await run.send(command("say", text="Soup?"))
    instead(start=None)
    return study.runs.find()


async def test_text_and_page_tell_each_step_and_only_the_coordinator_gets_hidden_prompts(study, runs):
    text = run_text(study, runs[0])
    steps = ["Tea, please.", "1. Message", "2. Read menu", "Refused: There is no", "Dish: soup", "Right: yes"]
    assert sorted(steps, key=text.index) == steps
    page = replay_page(study, runs)
    assert "You secretly want tea" in page
    assert "&lt;b&gt;Cake?" in page
    review = "\n".join(review_of(runs[0]).sections(study, runs[0], None).values())
    assert "The player used: Order" in review
    assert "secretly" not in review + replay_page(study, runs[:1], blind=True)
    assert review_of(runs[0]).question(study, runs[0]) == "Guest\n Tea, please."


async def test_two_runs_are_stepped_through_side_by_side(study, runs):
    async with driving(study, lambda app: replay(app, runs)) as driver:
        await driver.reach(ReplayPage, "Soup?")
        assert "<b>Cake?</b>" in driver.sees
        await driver.press("d")
        await driver.reads("You secretly want")
        await driver.click("#later", times=4)
        await driver.reads("Right: yes")
        assert "Still open" in driver.sees
