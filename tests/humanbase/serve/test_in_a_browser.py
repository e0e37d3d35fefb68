"""The pages at a participant's link, in a real browser."""

import contextlib
import time

from playwright.sync_api import expect

from humanbase.coordination.invite import invite
from sessions.people.answers import answer_rows
from sessions.people.codes import completion_code, issue_code, require_participant
from sessions.people.hours import payable_seconds
from tests.support import steps
from tests.support.participants import advance, set_protocol
from tests.support.serving import served
from tests.support.terminals import ESCAPE, BrowserTerminal
from tests.support.visiting import Line, answer, copied, look, press

ODD = '<b>"Zoë"</b> & {{ 7 * 7 }}'
CFO = f"title = '{ODD}'\ncontact = 'lab@example.org'\nbenchmarks = ['cfo']\ncfo.scenario = 'practice'\n"
# The line holds three keys back, and the first of them for too long. The page still hears every beat.
DELAY_THE_FIRST_KEY = """() => {
    const send = WebSocket.prototype.send, held = [];
    WebSocket.prototype.send = function (data) {
        const [kind, text, beat] = JSON.parse(data);
        if (kind !== "stdin" || !/^[xyz]$/.test(text)) return send.call(this, data);
        held.push(JSON.stringify([kind, text, held.length ? beat : beat - 2]));
        if (held.length === 3) held.forEach((message) => send.call(this, message));
    };
}"""


def one_person(study, protocol=CFO):
    set_protocol(study, protocol)
    code = invite(study, count=1).invited[0].code
    return require_participant(study, code), code


def test_the_forms_work_by_touch_and_by_keyboard(study, tmp_path, window):
    person, code = one_person(study, CFO + "cfo.tutorial = false")
    with (study.folder / "consent.md").open("a", encoding="utf-8") as consent:
        consent.write(
            f"\n\n{ODD}\n\n![A logo](http://127.0.0.2:9/logo.png)\n\n| Pay | Time |\n|-|-|\n| 9 | 1 |"
        )
    with served(study, tmp_path / "log") as (_, address):
        phone = window(360, 640, has_touch=True, is_mobile=True)
        phone.goto(f"{address}/p/{code}")
        expect(phone.get_by_text("This screen is too small")).to_be_in_viewport()
        expect(phone.get_by_text("zoom out")).to_be_hidden()
        expect(phone.get_by_text(ODD)).to_have_count(2)
        look(phone, "consent-phone")
        touch = phone.context.new_cdp_session(phone)
        for kind, y in (("touchStart", 550), ("touchMove", 400), ("touchMove", 150), ("touchEnd", None)):
            touch.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 99, "y": y}] if y else []}
            )
        expect(phone.get_by_text("This screen is too small")).not_to_be_in_viewport(ratio=1)
        phone.get_by_role("button", name="I do not agree").tap()
        expect(phone.get_by_role("heading", level=1)).to_have_text("Thank you for considering it")
        look(phone, "declined-phone")
        assert payable_seconds(study, person) == 0

        # A small laptop at 200% zoom, then at 150%.
        page = window(683, 325)
        page.goto(f"{address}/p/{code}")
        expect(page.get_by_text("zoom out")).to_be_visible()
        page.set_viewport_size({"width": 910, "height": 420})
        expect(page.get_by_text("This screen is too small")).to_be_hidden()
        page.set_viewport_size({"width": 1366, "height": 650})
        look(page, "consent")
        press(page, "I agree", then="About you: 1 of 5")
        expect(page.get_by_label("job title")).to_be_focused()
        page.keyboard.type(ODD)
        page.reload()
        expect(page.get_by_label("job title")).to_have_value(ODD)
        press(page, "Continue")
        page.get_by_label("How many years").fill("ten")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert").filter(has_text="just a number")).to_be_visible()
        look(page, "refused")
        press(page, "Back")
        expect(page.get_by_label("job title")).to_have_value(ODD)
        press(page, "Stop for now", then="Everything is saved")
        look(page, "stopped")
        press(page, "Carry on now", then="2 of 5")
        page.get_by_label("How many years").fill("10")
        press(page, "Continue", then="3 of 5")
        with page.expect_navigation():
            for key in ("Tab", "ArrowDown", "Tab", "Enter"):
                page.keyboard.press(key)
        answer(page, ["Never"], ["No"])
        look(page, "introduction")
        press(page, "Continue", then="A quick check")
        answer(page, ["An overdraft"])
        expect(page.get_by_text("There is no overdraft")).to_be_visible()
        look(page, "check")
        answer(page, ["The company is bankrupt"], ["only if"], ["No, a month"])
        look(page, "announcement")

        advance(study, person, "exit")
        page.reload()
        answer(page, ["Very clear"], ["None"])
        look(page, "comments")
        answer(page, "Two\nlines")
        page.get_by_role("button", name="Copy").click()
        expect(page.get_by_text("Copied")).to_be_visible()
        assert copied(page) == completion_code(person)
        look(page, "complete")
        assert page.evaluate("localStorage.length") == 0
    given = {row.question: row.answer for row in answer_rows(study)}
    assert [given[name] for name in ("role", "years", "source", "comments")] == [
        *(ODD, 10, "From a colleague or friend", "Two\nlines")
    ]
    assert payable_seconds(study, person) > 0


def test_the_desk_survives_a_refresh_a_stall_and_a_second_tab_and_ends_with_its_code(study, tmp_path, window):
    person, code = one_person(study)
    advance(study, person, "runs")
    with served(study, tmp_path / "log") as (server, address), contextlib.closing(Line(address)) as line:
        page = window()
        desk = BrowserTerminal(page, f"{line.address}/p/{code}")
        press(page, "Continue")
        steps.start(desk)
        box = page.locator(".xterm-screen").bounding_box()
        assert (box["width"] > 1330, box["height"] > 620, box["height"] / desk.screen.lines > 17) == (
            True,
        ) * 3
        look(page, "desk")
        page.set_viewport_size({"width": 683, "height": 325})
        expect(page.get_by_text("zoom out")).to_be_visible()
        page.set_viewport_size({"width": 560, "height": 370})
        expect(page.get_by_text("This screen is too small")).to_be_hidden()
        # A height at which the rows are rounded up to more than the window has.
        page.set_viewport_size({"width": 910, "height": 420})
        desk.until(lambda: desk.screen.columns > 100, "the new size")
        assert page.get_by_text("This screen is too small").is_hidden()
        page.set_viewport_size({"width": 1366, "height": 650})
        desk.wait_for("Last closed month")

        page.evaluate("navigator.clipboard.writeText('Zoë \\x1b[1mpaid\\x1b 五百')")
        desk.click("Notes", then="Save")
        desk.wait_until_steady()
        page.keyboard.press("Control+v")
        desk.wait_for("Zoë paid 五百")
        page.evaluate(DELAY_THE_FIRST_KEY)
        desk.wait_until_steady()
        page.keyboard.type("xyz")
        expect(page.get_by_text("Your last keys may have been ignored")).to_be_visible()
        look(page, "ignored-keys")
        desk.type("!")
        desk.wait_for("Zoë paid 五百!")
        desk.type(ESCAPE)
        desk.wait_for("Verify cash")
        desk.drag_over("Month 1 of")
        desk.wait_until_steady()
        page.keyboard.press("Control+c")
        desk.until(lambda: "onth 1 o" in copied(page), "the copied words")
        for key in ({"key": "F5"}, {"key": "r", "ctrlKey": True}, {"key": "l", "ctrlKey": True}):
            pressed = """key => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {
                ...key, keyCode: key.ctrlKey ? key.key.toUpperCase().charCodeAt() : 116,
                cancelable: true}))"""
            assert page.evaluate(pressed, key), f"{key} was kept from the browser"

        page.reload()
        desk.wait_for("Verify cash")
        steps.end_month(desk, "p")
        (run,) = study.runs.find(player_id=person.id)
        began = time.monotonic()
        desk.wait_until_steady()
        with line.stalled():
            page.keyboard.type("pcp", delay=150)
            expect(page.get_by_text("The connection is interrupted")).to_be_visible()
            look(page, "stall")
            desk.settle(5)
        expect(page.get_by_text("The connection is interrupted")).to_be_hidden()
        desk.settle(1)
        steps.end_month(desk, "c")
        took = time.monotonic() - began
        first, second = study.runs.events(run.id, "command")
        assert second.data["command"] == "book_closing"
        assert second.times.wall - first.times.wall < took - 3

        other = window()
        second_desk = BrowserTerminal(other, f"{address}/p/{code}")
        second_desk.wait_for("Month 3 of")
        expect(page.get_by_role("heading", level=1)).to_have_text("The study is open in another tab")
        expect(page.get_by_text("lab@example.org")).to_be_visible()
        look(page, "second-tab")

        new_code = issue_code(study, person)
        expect(other.get_by_role("heading", level=1)).to_have_text("This code has been replaced")
        look(other, "reissued")
        second_desk = BrowserTerminal(other, f"{address}/p/{new_code}")
        steps.start(second_desk, "Carry on")
        assert steps.month(second_desk) == 3
        server.terminate()
        expect(other.get_by_text("The study's server has stopped")).to_be_visible()
        expect(other.get_by_text("lab@example.org").filter(visible=True)).to_be_visible()
        look(other, "server-stopped")
    with served(study, tmp_path / "log", "--port", address.rpartition(":")[2]):
        steps.start(second_desk, "Carry on")
        assert steps.month(second_desk) == 3
