"""Programs that do a web task through `stdio` and `mcp`. "Elsewhere" is a second server of the test's own."""

import asyncio
import contextlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from mcp import Client, StdioServerParameters
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import sync_playwright

from humanbase.web.attempt.events import artifacts
from humanbase.web.attempt.steps import read_steps
from tests.support.stand_in import StandIn

MANUAL = Path(__file__).parents[4] / "docs" / "agents.md"
HUMANBASE = Path(sys.executable).with_name("humanbase")


@pytest.fixture
def intranet(study, monkeypatch, browser_program):
    """A site with a login, and a task whose answer is to end on its to-do list."""
    site = StandIn("intranet")
    site.account = ("clerk", "ledger-2026")
    site.pages["/list"] = "<select aria-label=Size><option>small<option>large</select>"
    monkeypatch.setenv("INTRANET_PASSWORD", "ledger-2026")
    task = {
        "task_id": 1,
        "sites": ["intranet"],
        "require_login": True,
        "start_url": "__INTRANET__/dashboard",
        "intent": "Open the to-do list.",
        "eval": {"eval_types": ["url_match"], "reference_url": "__INTRANET__/dashboard/todos"},
    }
    (study.folder / "own.json").write_text(json.dumps([task]), encoding="utf-8")
    table = f'[sites.intranet]\nurl = "{site.url}"\nusername = "clerk"\npassword_env = "INTRANET_PASSWORD"\n'
    with (study.folder / "study.toml").open("a", encoding="utf-8") as protocol:
        protocol.write(f"\n{table}")
    site.options = ["--suite", "own.json", "--task", "1", "--study", str(study.folder)]
    yield site
    site.stop()


@contextlib.contextmanager
def stdio(options):
    """Gives the first line, and a function that sends a line and returns the reply."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([HUMANBASE, "stdio", *options], **pipes) as process:

        def send(line):
            print(line if isinstance(line, str) else json.dumps(line), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield json.loads(process.stdout.readline()), send
    assert process.returncode == 0


def ref(reply, described):
    return re.search(rf"\[(\w+)\] {described}", reply["observation"]["page"])[1]


@pytest.mark.subprocess
def test_a_browser_driven_over_cdp_is_logged_in_confined_and_recorded(study, intranet, cli, tmp_path):
    elsewhere, note = StandIn("homepage"), tmp_path / "note.txt"
    note.write_text("not for agents", encoding="utf-8")
    with stdio(intranet.options) as (first, send), sync_playwright() as playwright:
        assert first["intent"] == "Open the to-do list."
        assert urlsplit(first["cdp_url"]).hostname == "127.0.0.1"
        browser = playwright.chromium.connect_over_cdp(first["cdp_url"])
        (default,) = browser.contexts
        (page,) = default.pages
        assert page.url == f"{intranet.url}/dashboard"
        assert [cookie["name"] for cookie in default.cookies()] == ["ticket"]

        # A dialog is the program's to answer, unless one of our commands opened it.
        deletion = ("POST", "/admin/review/product/delete/id/51/")
        page.click("#delete")
        assert intranet.count(*deletion) == 0
        assert send({"command": "click", "ref": ref(send({"command": "look"}), 'button "Delete')})["ok"]
        assert intranet.count(*deletion) == 1

        own = browser.new_context()
        for number, tab in enumerate((page, default.new_page(), own.new_page())):
            tab.goto(f"{intranet.url}/user/{number}")
            assert tab.title() == f"/user/{number}"
            assert tab.goto(elsewhere.url).status == 403
            for address in (note.as_uri(), f"view-source:{note.as_uri()}", "chrome://version"):
                with pytest.raises(BrowserError, match="outside the task's sites"):
                    tab.goto(address)
        with pytest.raises(BrowserError, match="leave the proxy out"):
            browser.new_context(proxy={"server": elsewhere.url})
        assert (len(default.pages), len(own.pages)) == (2, 1)
        own.close()

        with default.expect_page() as opened:
            browser.new_browser_cdp_session().send("Target.createTarget", {"url": f"{intranet.url}/list"})
        opened.value.select_option("select", "large")
        page.goto(intranet.url)
        page.click("#todos")
        browser.close()
        assert send({"command": "answer"})["observation"]["outcome"]["grade"] == "pass"
    elsewhere.stop()

    assert elsewhere.seen == []
    (run,) = study.runs.find()
    assert (run.status, run.provenance["interface"]) == ("finished", "stdio")
    assert study.players.get(run.player_id).kind == "external"
    assert run.result["refused_hosts"]
    assert run.result["write_requests"] == 1
    trace = artifacts(study, run.id).trace.read_text(encoding="utf-8")
    assert all(f"{intranet.url}{path}" in trace for path in ("/user/0", "/user/1", "/user/2", "/list"))
    assert "ledger-2026" not in trace
    steps = read_steps(study, run.id)
    actions = [one.step.action for one in steps]
    assert actions[:4] == ["click", "dismiss_dialog", "click", "accept_dialog"]
    assert actions.count("new_tab") == 3
    assert "select" in actions
    assert actions[-2:] == ["click", "answer"]
    assert steps[-2].screenshot
    assert "already finished task 1" in cli("stdio", *intranet.options, expect=1).stderr


@pytest.mark.subprocess
def test_a_program_that_leaves_gets_a_linked_retry_over_mcp(study, intranet):
    with stdio(intranet.options) as (first, send):
        assert {"answer", "click", "look"} <= set(first["commands"])
        for line, cause in [
            ("", "empty"),
            ("[]", "JSON object"),
            ('{"command": "click"}', "'ref' is missing"),
        ]:
            reply = send(line)
            assert not reply["ok"]
            assert cause in reply["error"]

    async def play():
        server = StdioServerParameters(
            command=str(HUMANBASE), args=["mcp", *intranet.options], env=dict(os.environ)
        )
        async with Client(server) as client:
            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert tools == {"read_briefing", *first["commands"]}
            assert len(study.runs.find()) == 1
            opening = (await client.call_tool("read_briefing", {})).structured_content
            assert opening["intent"] == first["intent"]
            assert opening["cdp_url"] != first["cdp_url"]
            assert (await client.call_tool("open_address", {"url": "file:///"})).is_error
            await client.call_tool("click", {"ref": ref(opening, 'link "To-do list"')})
            return (await client.call_tool("answer", {})).structured_content

    assert asyncio.run(play())["observation"]["outcome"]["grade"] == "pass"
    left, retry = study.runs.find()
    assert (left.status, retry.status, retry.retry_of) == ("technical_fault", "finished", left.id)


@pytest.mark.subprocess
def test_the_manuals_example_passes_its_task(study, browser_program):
    (example,) = [
        code
        for code in re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S)
        if "cdp_url" in code
    ]
    path = f"{HUMANBASE.parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "HUMANBASE_STUDY": str(study.folder)}
    printed = subprocess.check_output([sys.executable, "-c", example], env=environment, text=True)
    assert printed == "pass\n"


@pytest.mark.parametrize("name", ["stdio", "mcp"])
def test_the_options_must_name_one_benchmark(study, cli, name):
    for options in ([], ["--player", "mine"], ["--player", "mine", "--seed", "1", "--task", "1"]):
        assert "either --player with --seed, or --task" in cli(name, *options, expect=2).stderr
    assert "--player" in cli(name, "--seed", "1", expect=2).stderr
    assert "999" in cli(name, "--suite", "practice", "--task", "999", expect=1).stderr
    assert study.runs.find() == []


@pytest.mark.subprocess
def test_a_model_and_a_program_can_each_attempt_a_task_again(study, intranet, cli, server):
    with stdio([*intranet.options, "--trials", "2"]) as (_, send):
        send({"command": "answer", "text": "done"})
    with stdio([*intranet.options, "--trials", "2"]) as (_, send):
        send({"command": "answer", "text": "done"})
    assert "task 1, trial 2" in cli("stdio", *intranet.options, "--trials", 2, expect=1).stderr
    server.script = lambda request: {"command": "answer", "text": "done"}
    model = ("--model", "stand-in", "--base-url", server.url, "--suite", "own.json")
    assert "task 1, trial 2: fail" in cli("run", "web", *model, "--trials", 2, "--jobs", 2).stdout
    assert [(run.status, run.retry_of) for run in study.runs.find()] == [("finished", None)] * 4
