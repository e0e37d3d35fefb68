"""One person, from their link to their completion code, with nothing but their own browser."""

import contextlib
import re

import pytest
from playwright.sync_api import expect

from humanbase.coordination.invite import invite
from humanbase.participants.journey import Journey
from humanbase.web.result import WebResult
from sessions.people.codes import completion_code, require_participant
from sessions.people.hours import hours_rows
from tests.support import steps
from tests.support.participants import set_protocol
from tests.support.programs import missing
from tests.support.serving import served
from tests.support.terminals import BrowserTerminal
from tests.support.visiting import Line, answer, copied, look, press
from web_tasks.hosting.programs import missing_packages

PROTOCOL = """
cfo = { scenario = "short.toml", tutorial = false }
web = { tasks = [1, 2, 3], tasks_per_person = 3, tutorial = false }
questions.background = [{ id = "role", text = "What is your job?" }]
"""
IS_BLUE = """([x, y]) => {
    const canvas = document.querySelector("#pane[data-task] canvas");
    const [red, , blue] = canvas?.getContext("2d").getImageData(x, y, 1, 1).data ?? [];
    return blue > red + 100 && Math.abs(canvas.width - canvas.parentElement.clientWidth) <= 1;
}"""
# Under the pointer, the ground of a link in the sidebar is a darker grey. The median leaves out its letters.
IS_LIT = """([x, y]) => {
    const square = document.querySelector("#pane canvas").getContext("2d").getImageData(x - 8, y - 8, 16, 16);
    const reds = square.data.filter((_, index) => index % 4 === 0).sort();
    return reds[128] > 200 && reds[128] < 238;
}"""
# Points of the practice site, as the person's browser shows it. A chosen tab is blue, as is the heading bar.
HEADING_BAR, BALANCE_SHEET, PLUS = (3, 95), (70, 188), (143, 498)
TRANSACTION_TAB, NOTE_TAB, ACCOUNT, COMMENT, SAVE = (164, 161), (315, 161), (550, 217), (650, 280), (802, 323)


def is_blue(terminal, point):
    return terminal.page.evaluate(IS_BLUE, point)


def click_site(terminal, point, until=lambda: True):
    terminal.wait_until_steady()
    terminal.page.locator("#pane canvas").click(position={"x": point[0], "y": point[1]})
    terminal.until(until, f"the effect of a click at {point}")


def click_in_sidebar(terminal, point, until):
    """A page that is still loading ignores a click, so move over the link until it feels the pointer."""

    def is_lit():
        for offset in (1, 0):
            terminal.page.locator("#pane canvas").hover(position={"x": point[0] + offset, "y": point[1]})
        return terminal.page.evaluate(IS_LIT, point)

    terminal.until(is_lit, f"the link at {point} to light up")
    click_site(terminal, point, until)


def name_the_repairer(terminal, line):
    terminal.wait_for("Your answer")
    terminal.type("Gasket ")
    terminal.wait_for("Gasket")
    with line.stalled():
        line.drop()
        expect(terminal.page.get_by_text("The connection is interrupted")).to_be_visible()
    # Keys are ignored for as long as the notice is shown.
    expect(terminal.page.get_by_text("The connection is interrupted")).to_be_hidden(timeout=60_000)
    terminal.until(lambda: is_blue(terminal, HEADING_BAR), "the site again")
    terminal.wait_for("Your answer")
    terminal.type("and Gear")
    terminal.wait_for("Gasket and Gear")


def open_the_balance_sheet(terminal, line):
    click_in_sidebar(terminal, BALANCE_SHEET, until=lambda: "Balance Sheet" in terminal.text)


def add_a_note(terminal, line):
    click_in_sidebar(terminal, PLUS, until=lambda: is_blue(terminal, TRANSACTION_TAB))
    click_site(terminal, NOTE_TAB, until=lambda: is_blue(terminal, NOTE_TAB))
    for field, text in ((ACCOUNT, "Assets:Equipment"), (COMMENT, "Roaster serviced")):
        click_site(terminal, field)
        terminal.type(text)
    click_site(terminal, SAVE, until=lambda: not is_blue(terminal, NOTE_TAB))


def do_web_tasks(page, terminal, line, items):
    answer(page, ["Answer that it cannot"], ["In the browser"])
    press(page, "Continue")
    terminal.wait_for("Not now")
    look(page, "web-instructions")
    terminal.click("Start", then="Task 1 of 3")
    for number, item in enumerate(items, start=1):
        terminal.until(lambda: is_blue(terminal, HEADING_BAR), "the site")
        terminal.wait_for("Submit")
        {"1": name_the_repairer, "2": open_the_balance_sheet, "3": add_a_note}[item](terminal, line)
        look(page, f"task-{item}")
        terminal.click("Submit", then="How sure")
        terminal.click("Skip", then="How hard")
        terminal.click("Skip", then=" done ")
        terminal.click(*(("Next task", f"Task {number + 1} of") if number < 3 else ("Finish", "^$")))


def do_the_run(page, terminal):
    answer(page, ["The company is bankrupt"], ["only if"], ["No, a month"])
    press(page, "Continue")
    steps.start(terminal)
    steps.play_out(terminal)
    terminal.click("Continue", then="^$")


@pytest.mark.timeout(600)
def test_a_link_leads_through_both_benchmarks_to_a_copied_code(study, tmp_path, window):
    if packages := missing_packages():
        missing(" and ".join(packages))
    steps.use_short_study(study, months=2)
    set_protocol(study, PROTOCOL)
    code = invite(study, count=1).invited[0].code
    person = require_participant(study, code)
    with served(study, tmp_path / "log") as (_, address), contextlib.closing(Line(address)) as line:
        page = window()
        terminal = BrowserTerminal(page, f"{line.address}/p/{code}")
        press(page, "I agree")
        answer(page, "Treasurer")
        for part in Journey(study, person).parts:
            press(page, "Continue", then="A quick check")
            if part.benchmark == "cfo":
                do_the_run(page, terminal)
            else:
                do_web_tasks(page, terminal, line, part.items)
        terminal.wait_for("Debrief")
        look(page, "debrief")
        terminal.click("Finish", then="^$")
        answer(page, ["Very clear"], ["None"], "Nothing")
        page.get_by_role("button", name="Copy").click()
        expect(page.get_by_text("Copied")).to_be_visible()
        assert copied(page) == completion_code(person)

    (run,) = study.runs.find(player_id=person.id, benchmark="cfo")
    assert (run.purpose, run.status) == ("scored", "finished")
    attempts = {one.item: WebResult.of(one) for one in study.runs.find(player_id=person.id, benchmark="web")}
    assert {item: result.grade for item, result in attempts.items()} == dict.fromkeys("123", "pass")
    assert attempts["1"].disconnections >= 1
    assert min(hours_rows(study)[0].run_seconds, hours_rows(study)[0].other_seconds) > 0
    assert not re.search("Error|Traceback", (tmp_path / "log").read_text(encoding="utf-8"))
