"""Six people by link and a model write to one page of a real wiki at once."""

import asyncio
import json
import re
import subprocess

import pytest

from humanbase.coordination.invite import invite
from humanbase.tui.presses import DOUBLE_CLICK_GAP
from humanbase.web.attempt.events import EvidenceEvent
from humanbase.web.pools.client import look
from tests.support.copies import get
from tests.support.dokuwiki import FIRST_TEXT
from tests.support.model_server import command
from tests.support.person import until
from tests.support.remote_person import RemotePerson, own_browser
from tests.support.serving import PROGRAM, served

pytestmark = [pytest.mark.subprocess, pytest.mark.usefixtures("hosting_programs"), pytest.mark.timeout(900)]

PROTOCOL = """
benchmarks = ["web"]
questions = { background = [], check = [] }
[web]
suite = "tasks.json"
tasks = [1]
tasks_per_person = 1
people_per_task = 6
tutorial = false
"""
NOTE_STALLS = """() => {
    window.stalled = (document.body.dataset.connection ?? 'up') !== "up";
    const note = () => (window.stalled ||= (document.body.dataset.connection ?? 'up') !== "up");
    new MutationObserver(note).observe(document.body, {attributeFilter: ["data-connection"]});
}"""
LIMITS = ("--max-browsers", "6", "--max-people", "6")


def signs_the_page(request):
    page = request["messages"][-1]["content"]
    editor, save = (re.search(rf"\[(\w+)\] {name}", page) for name in ("textbox( active)?:", 'button "Save"'))
    if not save:
        return command("answer", text="")
    if "by-model" in page:
        return command("click", ref=save[1])
    return command("type", ref=editor[1], text="by-model" if FIRST_TEXT in page else "Spoilt.")


async def do(person, act, has_worked):
    """Input is dropped while the page says that the line has stalled, so a person then gives it again."""
    while True:
        await person.page.evaluate(NOTE_STALLS)
        await act()

        async def outcome():
            is_calm = await person.page.evaluate(
                "!stalled || (document.body.dataset.connection ?? 'up') !== 'up'"
            )
            return "worked" if await has_worked() else not is_calm and "dropped"

        if await until(outcome) == "worked":
            return


async def click(person, label, has_worked):
    async def act():
        await asyncio.sleep(DOUBLE_CLICK_GAP)
        if not await has_worked():
            await person.point_at_text(label)
            await person.page.mouse.down()
            await person.page.mouse.up()

    await do(person, act, has_worked)


def shows(person, *texts):
    async def check():
        screen = await person.page.locator("#screen-text").text_content()
        return any(text in screen for text in texts)

    return check


class Crowd:
    def __init__(self, study, people):
        self.study, self.people = study, people

    def first(self, count):
        return Crowd(self.study, self.people[:count])

    def holders(self):
        return {holder: copy.address for copy in look(self.study.folder).copies for holder in copy.holders}

    async def begin(self, address):
        await asyncio.gather(*(person.enter(f"{address}/p/{one.code}") for one, person in self.people))
        for _, person in self.people:
            await click(person, "Start", shows(person, "Task 1 of 1"))
        for _, person in self.people:
            await person.sees_browser()

    async def sign(self):
        for one, person in self.people:
            await self._sign(person, one.pseudonym)

    async def _sign(self, person, name):
        page = f"{self.holders()[name]}/doku.php?id=guests&do=export_raw"
        assert get(page).text == FIRST_TEXT

        async def is_saved():
            return f"by-{name}" in get(page).text

        async def act():
            await person.sees_browser()
            if not await is_saved():
                await person.click_at(400, 480)
                await person.keyboard.press("Control+a")
                await person.keyboard.insert_text(f"by-{name}")
                await person.keyboard.press("Tab")  # To the summary, where Enter saves
                await person.keyboard.press("Enter")

        await do(person, act, is_saved)

    async def submit(self):
        for _, person in self.people:
            await person.sees_browser()
            await click(person, "Submit", shows(person, "How sure"))


@pytest.fixture
async def crowd(study, configure, wiki, request):
    tasks = [wiki.signing_task(number, "by-") for number in (1, 2)]
    (study.folder / "tasks.json").write_text(json.dumps(tasks), encoding="utf-8")
    configure(PROTOCOL)
    async with own_browser() as new_window:
        invited = invite(study, count=6).invited
        yield Crowd(study, [(one, await RemotePerson.at(new_window)) for one in invited])


async def model_does_both_tasks(study, server):
    """While all the people are in the middle of theirs."""
    server.script = signs_the_page
    options = ["--study", study.folder, "--model", "stand-in", "--base-url", server.url, "--tasks", "1,2"]
    options += ["--jobs", "2"]
    done = await asyncio.to_thread(
        subprocess.run, [*PROGRAM, "run", "web", *options], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    # Only one copy is left for its two tasks.
    assert "Waiting for wiki: every copy is in use" in done.stderr


def assert_each_met_a_clean_site(study, runs):
    finished = study.runs.find(status="finished")
    assert len(finished) == runs
    for run in finished:
        player = study.players.get(run.player_id)
        [reading] = EvidenceEvent.latest(study, run.id).evidence.readings
        assert reading.text.strip() == f"by-{player.name if player.kind == 'human' else 'model'}"
        assert (run.result["grade"], run.result["possibly_affected"]) == ("pass", False)
    assert len({run.provenance["sites"]["wiki"] for run in finished}) == runs
    assert len({run.conditions for run in finished}) == 1


async def test_on_copies_that_a_command_starts(study, configure, crowd, wiki, server, tmp_path):
    """Each person takes half a minute of processor time, so only the next test has all six."""
    crowd = crowd.first(2)
    configure(PROTOCOL + wiki.site_table(3))
    with served(study, tmp_path / "serve.log", *LIMITS) as (_, address):
        await crowd.begin(address)
        await crowd.sign()
        await model_does_both_tasks(study, server)
        await crowd.submit()
    assert_each_met_a_clean_site(study, runs=4)


async def test_in_containers_with_a_kill_of_the_server(
    podman, study, configure, crowd, wiki, server, tmp_path, cli
):
    configure(PROTOCOL + wiki.site_table(7, image=podman.make_wiki(), engine="podman"))
    with served(study, tmp_path / "first.log", *LIMITS) as (first, address):
        await crowd.first(2).begin(address)
        await crowd.first(2).sign()
        first.kill()
    await until(lambda: not crowd.holders())
    with served(study, tmp_path / "second.log", *LIMITS) as (_, address):
        await crowd.begin(address)
        await crowd.sign()
        await model_does_both_tasks(study, server)
        await crowd.submit()
    assert_each_met_a_clean_site(study, runs=8)
    assert len(study.runs.find(status="technical_fault")) == 2
    cli("sites", "down")
    assert podman.containers() == []
