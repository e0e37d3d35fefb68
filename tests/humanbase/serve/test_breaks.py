"""Input mixed with breaks of every kind, in a seeded order, through the real server and a real browser.

BREAKS_SEED chooses another order.
"""

import json
import os
import random
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from humanbase.benchmark.run_data import FAILED_AFTER_BREAK
from humanbase.coordination.flags import Flags
from humanbase.coordination.invite import invite
from humanbase.web.result import WebResult
from sessions.people.codes import require_participant
from tests.support import steps
from tests.support.breaks import BREAKS, Link
from tests.support.participants import advance, set_protocol
from tests.support.terminals import ENTER, ESCAPE
from tests.support.visiting import look, press

pytestmark = pytest.mark.timeout(600)

SEED = int(os.environ.get("BREAKS_SEED", "26"))
# In these the page stays open, so the person can go on pressing keys.
BLIND = ("cut", "stalled_line", "stalled_desk", "stalled_server", "restart")


def link_to(study, tmp_path, window, protocol):
    set_protocol(study, protocol)
    code = invite(study, count=1).invited[0].code
    advance(study, require_participant(study, code), "runs")
    return Link(study, tmp_path / "log", window, code)


def in_some_order(chance, kinds):
    return chance.sample(kinds, len(kinds))


def start_repeating(desk):
    desk.click("Repeat", then="For at most")
    desk.type("60" + ENTER)
    desk.wait_for("Repeating")


def test_at_the_desk_no_month_is_played_unseen_and_no_break_is_timed(study, tmp_path, window):
    rich = 'extends = "standard"\nmonths = 600\nopening.cash = 1e11'
    (study.folder / "rich.toml").write_text(rich, encoding="utf-8")
    chance, protocol = random.Random(SEED), "benchmarks = ['cfo']\ncfo.scenario = 'rich.toml'"
    with link_to(study, tmp_path, window, protocol) as link:
        desk = link.terminal
        press(link.page, "Continue")
        steps.start(desk)
        (run,) = study.runs.find(purpose="scored")

        def commands():
            return study.runs.events(run.id, "command")

        for kind in in_some_order(chance, [*BREAKS, "phone", "restart"]):
            began = time.monotonic()
            steps.end_month(desk, "p")
            before = commands()[-1]
            if repeating := kind in ("cut", "stalled_line") or chance.random() < 0.4:
                start_repeating(desk)
            with getattr(link, kind)():
                played = len(commands())
                if kind in BLIND:
                    link.page.keyboard.type("cpc", delay=120)
            if kind == "restart":
                steps.start(desk, "Carry on")
            elif repeating:
                desk.wait_for("Repeat has stopped")
                desk.type(ESCAPE)
            desk.until(lambda: "Verify cash" in desk.text and "Repeat has" not in desk.text, "the desk")
            # One month may answer the last that was seen, and one may have been under way.
            assert len(commands()) - played <= 2 * repeating, kind
            steps.end_month(desk, "c")
            *between, after = commands()[before.step :]
            assert [one.data["command"] for one in between] == ["pass"] * len(between), kind
            assert after.times.on_task - before.times.on_task < link.most_time_since(began), kind
    assert study.runs.get(run.id).status == "open"
    assert study.runs.events(run.id, "break")


class KeySite(BaseHTTPRequestHandler):
    """A page that tells its server every letter pressed in it."""

    def do_GET(self):
        self.server.keys += self.path.partition("/key/")[2]
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(
            b"<title>Keys</title><body style='background: blue'>"
            b"<script>onkeydown = ({key}) => key.length == 1 && fetch('/key/' + key)</script>"
        )

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), KeySite) as server:
        server.keys = ""
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


TASK = {
    "task_id": 1,
    "sites": ["keys"],
    "require_login": False,
    "start_url": "__KEYS__",
    "intent": "Which word is the secret?",
    "eval": {"eval_types": ["string_match"], "reference_answers": {"exact_match": "never typed"}},
}
WEB = """
benchmarks = ["web"]
web = {{ suite = "own.json", tasks = [1], tasks_per_person = 1, tutorial = false, time_limit_minutes = 9 }}
sites.keys = {{ url = "http://127.0.0.1:{}", login = "none" }}
"""
SHOWS_THE_SITE = """() => {
    const canvas = document.querySelector("#pane[data-task] canvas");
    const [red, , blue] = canvas?.getContext("2d").getImageData(600, 500, 1, 1).data ?? [];
    return blue > red + 100 && Math.abs(canvas.width - canvas.parentElement.clientWidth) <= 1;
}"""


def wait_for_the_task(link):
    link.terminal.wait_until_steady()
    link.terminal.until(lambda: link.page.evaluate(SHOWS_THE_SITE), "the site")
    link.terminal.wait_for("Your answer")


def type_on_both_sides(link, study, site, letter):
    """Returns the draft's event. The focus ends in the answer."""
    wait_for_the_task(link)
    link.page.locator("#pane canvas").click(position={"x": 300, "y": 300})
    link.terminal.type(letter)
    link.terminal.until(lambda: site.keys.endswith(letter), "the key on the site")
    link.page.keyboard.press("F8")
    link.terminal.type(letter)

    def saved():
        draft = study.runs.last_event(study.runs.find(purpose="scored")[-1].id, "draft")
        return draft and draft.data["text"].endswith(letter) and draft

    return link.terminal.until(saved, "the draft")


def pause(link):
    link.terminal.type(ESCAPE)
    expect(link.page.locator("#pane").get_by_text("Paused")).to_be_visible()
    link.terminal.wait_for("Keep this page open")
    assert (link.page.locator("#pane canvas").count(), "secret" in link.terminal.text) == (0, False)
    look(link.page, "paused")
    link.page.keyboard.press("F8")
    link.terminal.type("z" + ENTER)
    wait_for_the_task(link)


@pytest.mark.usefixtures("hosting_programs")
def test_on_a_web_task_no_key_arrives_unseen_and_our_restart_costs_nothing(study, tmp_path, window, site):
    (study.folder / "own.json").write_text(json.dumps([TASK]), encoding="utf-8")
    chance, letters = random.Random(SEED), iter("abcdefghijklmnop")
    with link_to(study, tmp_path, window, WEB.format(site.server_port)) as link:
        terminal = link.terminal
        press(link.page, "Continue")
        terminal.click("Start", then="Task 1 of 1")
        began = time.monotonic()
        before = type_on_both_sides(link, study, site, next(letters))
        for kind in in_some_order(chance, [*BREAKS, "stalled_server", "pause"]):
            if kind == "pause":
                pause(link)
                continue
            if kind == "stalled_desk" or chance.random() < 0.5:
                link.page.keyboard.press("F8")
            with getattr(link, kind)():
                if kind in BLIND:
                    link.page.keyboard.type("zz", delay=120)
            wait_for_the_task(link)
            next_began = time.monotonic()
            after = type_on_both_sides(link, study, site, next(letters))
            assert after.times.on_task - before.times.on_task < link.most_time_since(began), kind
            before, began = after, next_began
        assert site.keys == before.data["text"] == "abcdefgh"

        with link.restart(kill=chance.random() < 0.5):
            expect(link.page.get_by_text("starts again").filter(visible=True)).to_be_visible()
            look(link.page, "restart")
        terminal.wait_for(r"starts\s+again\s+from\s+its\s+first\s+page(.|\n)*You\s+have\s+9:00\s+left")
        look(link.page, "starts-again")
        terminal.click("Start", then="This task has started again")
        wait_for_the_task(link)
        look(link.page, "started-again")
        terminal.click("Submit", then="How sure")

    first, second = study.runs.find(purpose="scored")
    assert (first.status, WebResult.of(first).cut_short_by_us) == ("technical_fault", True)
    assert WebResult.of(first).unfocused_seconds >= 2, "the hidden tab"
    result = WebResult.of(second)
    assert (result.answer, result.earlier_seconds, result.grade) == ("abcdefgh", 0, "needs_review")
    assert FAILED_AFTER_BREAK not in Flags(study).of_run(second)
