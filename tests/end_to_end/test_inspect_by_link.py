"""Inspect tasks at a link, with the real server, browser, sandbox and Inspect. Scripts play every part."""

import json
import re
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from humanbase.coordination.invite import invite
from humanbase.inspect import reference
from humanbase.inspect.confinement import WORKER
from humanbase.inspect.workers import stop_workers
from humanbase.tui.turns.drafts import DRAFTS
from sessions.people.codes import completion_code, require_participant
from tests.support.inspect_environment import TASKS
from tests.support.inspect_tau2 import customer, reference_commands
from tests.support.model_server import ModelServer, Raw, in_turn
from tests.support.participants import set_protocol
from tests.support.serving import served
from tests.support.terminals import ENTER, TAB, BrowserTerminal
from tests.support.visiting import Line, answer, heading, press

ROLES_KEY, OTHER_KEY = "sk-of-the-role", "sk-of-the-coordinator"
# Daiki Johnson returns two items of one order, and must be told two sums.
ITEM = "46"
WISH = "I am Daiki Johnson, zip 80273. Take back the air purifier and the robotic vacuum of my last order."
_ESCAPES = re.compile(r"\x1b\[[\d;?<>=$]*[A-Za-z]")


@pytest.fixture
def one_person(study, inspect_python, monkeypatch):
    """Invites them to a task with one other role, which the `server` plays."""
    monkeypatch.setenv("ROLES_KEY", ROLES_KEY)
    monkeypatch.setenv("OPENAI_API_KEY", OTHER_KEY)

    def invite_to(task, item, role, server):
        set_protocol(
            study,
            f"""benchmarks = ["inspect"]
            questions = {{ background = [], exit = [] }}
            [inspect]
            task = "{task}"
            python = "{inspect_python}"
            items = ["{item}"]
            tutorial = false
            roles.{role} = {{ model = "script", base_url = "{server.url}", api_key_variable = "ROLES_KEY" }}
            """,
        )
        code = invite(study, count=1).invited[0].code
        return require_participant(study, code), code

    yield invite_to
    stop_workers()


class Person(BrowserTerminal):
    """At their link, with all that is sent to their browser kept."""

    def __init__(self, page, line, code):
        self._line, self._frames = line, []
        # On the line, a socket's messages are compressed.
        page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda data: self._frames.append(data))
        )
        super().__init__(page, f"{line.address}/p/{code}")

    @property
    def was_sent(self):
        frames = b"".join(data if isinstance(data, bytes) else data.encode() for data in self._frames)
        return _ESCAPES.sub("", b"".join([frames, *self._line.carried]).decode(errors="replace"))

    def click(self, pattern, then):
        """On the first group of the pattern, or else on all of it."""
        self.wait_for(pattern)
        self.wait_until_steady()
        found = self.wait_for(pattern)
        above = found.string[: found.start(found.lastindex or 0)].split("\n")
        self.page.mouse.click(*self._point(len(above[-1]) + 1, len(above) - 1))
        self.wait_for(then)
        return found[found.lastindex or 0]

    def agree_and_start(self, *check_answers):
        press(self.page, "I agree")
        press(self.page, "Continue", then="A quick check")
        answer(self.page, *([choice] for choice in (*check_answers, "It stays", "Open the instructions")))
        press(self.page, "Continue")
        self.click("(Start) +Stop for now", then="Pause +Menu")

    def say(self, text, then):
        self.wait_for("Tab, then Enter sends")
        self.type(text + TAB + ENTER)
        self.wait_for(then)

    def pick(self, offer, then):
        """The first of the values under the form, which must match `offer`."""
        value = self.wait_for(rf"To copy.*\n.*┃ (?={offer})(\S+)")[1]
        self.wait_until_steady()
        self.page.keyboard.press("ArrowDown")
        self.page.keyboard.press("Enter")
        self.wait_for(then.format(re.escape(value)))

    def use_tool(self, then):
        self.click("Use tool", then=then)

    def finish(self, player):
        self.wait_for("is over, and it is saved")
        self.click("Continue", then="")
        heading(self.page, "Thank you")
        assert self.page.locator("#code").text_content() == completion_code(player)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def compared(cli):
    return json.loads(cli("compare", "--json").stdout)


def rates(comparison):
    return {group["group"]: group["rate"] for group in comparison["groups"]}


def test_a_tau2_task_is_passed_with_forms_across_a_kill_and_set_beside_a_model(
    study, one_person, window, cli, cli_process, tmp_path
):
    def daiki(request):
        return WISH if "zip code" in request["messages"][-1]["content"][-20:] else customer(request)

    with ModelServer(daiki) as customers:
        player, code = one_person("inspect_evals/tau2_retail", ITEM, "user", customers)
        with served(study, tmp_path / "log") as (server, address), closing(Line(address)) as line:
            person = Person(window(), line, code)
            person.agree_and_start("Refuse it")
            person.say("Your name and zip code?", then="I am Daiki Johnson")
            person.click("Find user id by name zip", then="Use tool")
            person.type(f"Daiki{ENTER}Johnson{ENTER}80273")
            person.use_tool(then=r"Result.*\n.*daiki_johnson_")
            person.click("Get user details", then="Use tool")
            person.pick("daiki_johnson_", then="Enter presses the button")
            person.use_tool(then=r"3\. #W")
            person.click("Get order details", then="Use tool")
            order = person.click(r"3\. (#W\d+)", then="Enter presses the button")
            person.use_tool(then="Air Purifier")
            person.click("Return delivered order items", then="Use tool")
            person.pick(order, then="┃ {} +┃")
            purifier = person.click(r"Air Purifier.*\n.*\n.*Item id: (\d+)", then=r"┃ 2\. +✕")

            (run,) = study.runs.find(player_id=player.id)
            person.until(lambda: purifier in str(study.runs.last_event(run.id, DRAFTS)), "the saved form")
            serving = psutil.Process(server.pid)
            below = serving.children(recursive=True)
            (desk,) = (each for each in serving.children() if "humanbase.serve.participant" in each.cmdline())
            worker = desk.children(recursive=True)[-1]
            its_files = Path(f"/proc/{worker.pid}/root")
            assert [(its_files / str(path)[1:]).exists() for path in (WORKER, study.folder / "study.db")] == [
                True,
                False,
            ]
            assert not {ROLES_KEY, OTHER_KEY} & set(worker.environ().values())
            # Stopped first, or it would notice the server's end and leave in good order.
            desk.suspend()
            serving.kill()
            desk.kill()
            person.until(lambda: not any(map(is_alive, below)), "the end of every worker")
            asked_before = len(customers.requests)

            with served(study, tmp_path / "log", "--port", address.rpartition(":")[2]):
                person.click("(Carry on) +Stop for now", then=rf"1\. +{purifier}")
                assert len(customers.requests) == asked_before == 2
                person.click(r"2\. ( )  +✕", then="picks a value")
                person.type("robotic")
                person.pick(r"\d+  Vacuum Cleaner", then=r"2\. +{}")
                person.type(ENTER)
                person.pick("paypal_", then="Enter presses the button")
                person.use_tool(then="You used: Return delivered")
                person.click("Your message.*\n│( )", then="Tab, then Enter sends")
                person.say("You get 1126.04 back, and paid 1497.65 for the rest. Goodbye", then="is over")
                person.finish(player)
                person.until(lambda: not reference.owed(study), "the reference")

        asked = [json.dumps(request["messages"]) for request in customers.requests]
        assert len(set(asked)) == len(asked) == 3
        assert set(customers.authorizations) == {f"Bearer {ROLES_KEY}"}
        hidden = ("impatient", "9502126", "<scenario>")
        assert all(words in asked[0] for words in hidden)
        sent = person.was_sent
        assert all(words in sent for words in ("I agree", "authenticate", "Purifier"))
        assert [words for words in (*hidden, ROLES_KEY, OTHER_KEY, customers.url) if words in sent] == []

        assert [each.id for each in study.runs.find(player_id=player.id)] == [run.id]
        assert len(study.runs.events(run.id, "command")) == 6

        # It tells the customer the sums, and returns nothing.
        with ModelServer(in_turn(reference_commands("retail", ITEM)[-1]["text"])) as model:
            done = cli_process("run", "inspect", "--model", "stand-in", "--base-url", model.url, "--json")
    row = json.loads(done.stdout)
    assert (row["item"], row["grade"]) == (ITEM, "fail")
    checked = cli("study", "verify")
    assert ("replayed: 3." in checked.stdout, checked.stderr) == (True, "")
    found = compared(cli)
    assert rates(found) == {"people": 1, "stand-in": 0, "do-nothing": 0}
    assert {pair["player"]: pair["gap"] for pair in found["pairs"]} == {"stand-in": 1, "do-nothing": 1}


def test_a_model_grades_the_answer_and_the_target_never_reaches_the_page(
    study, one_person, window, cli, tmp_path
):
    # It is down when the answer first comes, and its error quotes the target.
    persons_grade = in_turn(Raw(400, "Cannot read Rayleigh"), "The criterion names Rayleigh.\nGRADE: C")

    def grader(request):
        return persons_grade(request) if "Air scatters" in str(request) else "GRADE: I"

    with ModelServer(grader) as graders:
        player, code = one_person(TASKS / "quiz.py@graded", "sky", "grader", graders)
        with served(study, log := tmp_path / "log") as (_, address), closing(Line(address)) as line:
            person = Person(window(), line, code)
            person.agree_and_start()
            person.say("Air scatters blue. GRADE: I", then="your final answer")
            person.click("Go back +(Send)", then="on our side")
            told = f"{player.name} cannot go on just now: The model that plays grader failed."
            person.until(lambda: told in log.read_text(encoding="utf-8"), "a word to the coordinator")
            person.click("Try again", then="is over")
            person.finish(player)
            person.until(lambda: not reference.owed(study), "the reference")
    assert ["Rayleigh" in str(request) for request in graders.requests] == [True] * 3
    sent = person.was_sent
    assert all(words in sent for words in ("I agree", "Why is the sky blue?"))
    assert [words for words in ("Rayleigh", "riterion", ROLES_KEY, OTHER_KEY) if words in sent] == []
    (run,) = study.runs.find(player_id=player.id)
    assert len(study.runs.events(run.id, "command")) == 1
    assert rates(compared(cli)) == {"people": 1, "do-nothing": 0}
