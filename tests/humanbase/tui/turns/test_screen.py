import gc
import json
import weakref

import pytest
from textual import events

from humanbase.analysis.comparison import compare
from humanbase.benchmark.interface import find_benchmark
from humanbase.coordination.verify import verify_study
from humanbase.participants.tutorials import tutorials_finished
from humanbase.participants.visit import open_next_item
from humanbase.reports.methods import training
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.screens import screens_of
from humanbase.tui.turns.boxes import Box
from humanbase.tui.turns.instructions import BriefingPage, InstructionsPage, ReadyPage
from humanbase.tui.turns.pages import EndPage
from humanbase.tui.turns.screen import TurnScreen
from humanbase.turns.environment import Reply, Said
from humanbase.turns.run import TurnRun
from sessions.people.assignment import parts_of
from tests.support.cafe import CafeResult, Table
from tests.support.driver import driving
from tests.support.turn_person import TurnPerson

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def tool(**fields):
    return {"type": "object", "properties": fields, "required": list(fields)}


def sent(study):
    return [event.data for run in study.runs.find() for event in study.runs.events(run.id, "command")]


@pytest.mark.parametrize("by", ["keys", "mouse"])
async def test_an_item_from_its_instructions_to_the_next_one(study, at_work, by):
    async with at_work(by, begin=False) as (person, driver):
        await driver.reach(BriefingPage, "Ask the guest what they want")
        assert "Tea, please" not in driver.sees
        assert study.runs.find()[0].times.wall == 0
        await person.begin()
        await driver.reads("Tea, please.")
        await person.say("Anything else?")
        await person.use_tool("read_menu")
        await driver.reads("Dish: soup")
        assert not set('{}[]"') & set(driver.sees)
        await person.use_tool("order", lines=[{"dish": "tea", "count": 2}, {"dish": "soup", "count": 1}])
        await driver.reach(EndPage, "The kitchen has the order.")
        await driver.hold("enter")
        assert "This table is over" in driver.sees
        assert "secretly" not in driver.sees
        await driver.use("#back")
        await driver.reach(ReadyPage, "the same as before")
        assert "Table 2 of 2" in driver.sees
    assert sent(study)[-1]["lines"] == [{"dish": "tea", "count": 2}, {"dish": "soup", "count": 1}]
    assert verify_study(study).problems == []


@pytest.mark.slow
@pytest.mark.parametrize("by", ["keys", "mouse"])
async def test_every_kind_of_field_can_be_filled_in(study, at_work, instead, by):
    schema = tool(
        cabin={"enum": ["economy", "[/business]"]},
        insured={"type": "boolean"},
        arguments={"type": "string", "description": "JSON string of arguments", "default": "{}"},
    )
    schema["properties"] |= {"home": {"anyOf": [{"$ref": "#/$defs/Home"}, {"type": "null"}]}, "note": TEXT}
    schema["$defs"] = {"Home": tool(zip=TEXT)}
    instead(
        commands={"book": schema, "wait": tool()}, text_command=None, step=lambda *_: Reply(result="Done")
    )
    inner = {"pin": "12", "on": True} if by == "keys" else {"sum": 7.5, "ids": ["a"]}
    async with at_work(by) as (person, driver):
        assert "Your message" not in driver.sees
        await person.use_tool("book", cabin="[/business]", insured=False, arguments=inner, home={"zip": "01"})
    (command,) = sent(study)
    assert json.loads(command.pop("arguments")) == inner
    assert command == {"command": "book", "cabin": "[/business]", "insured": False, "home": {"zip": "01"}}


async def test_values_are_copied_by_a_click_or_from_the_list_under_the_form(study, at_work, instead):
    order = {"user_id": "ana_17", "order_id": "#W12", "items": [{"item_id": "111"}, {"item_id": "222"}]}
    first = Reply(result=json.dumps(order), messages=[Said(speaker="Guest", text="I am Ana Roy.")])
    fields = tool(order_id=TEXT, name=TEXT, item_ids={"type": "array", "items": TEXT})
    instead(commands=Table.commands | {"undo": fields}, start=lambda _: first, step=lambda *_: Reply())
    async with at_work() as (person, driver):
        await person.open_tool("undo")
        await driver.press("down", "enter")
        await person.click_on("Ana", last=False)
        await person.click_on("Roy", last=False)
        await driver.press("enter")
        await driver.types("22")
        await driver.press("down", "enter")
        await person.click_on("111", last=False)
        await driver.press("enter")
        await driver.press_briskly("enter")
        assert sent(study) == []
        await driver.press("enter")
        await driver.until(lambda: sent(study) and person.screen.tools.form is None)
        await person.open_tool("undo")
        await driver.use("#again")
        await driver.until(lambda: person.screen.tools.form.fields.fields[1].text == "Ana Roy")
    assert sent(study) == [
        {"command": "undo", "order_id": "#W12", "name": "Ana Roy", "item_ids": ["222", "111"]}
    ]


async def test_a_mistake_is_named_at_its_field_and_nothing_typed_is_lost(study, at_work):
    async with at_work(size=(120, 40)) as (person, driver):
        form = await person.fill("order", lines=[{"dish": "pie", "count": "2.5M"}, {"dish": "x", "count": 0}])
        await driver.click("#use")
        await driver.reads("Write a number in digits")
        await person.click_on("✕", last=False)
        await driver.leave_by("#confirm")
        await driver.until(lambda: "pie" not in driver.sees)
        await driver.click("#use")
        await driver.reads("Write 1 or more.")
        await driver.press("ctrl+a", "3")
        await driver.click("#use")
        await driver.reads("There is no x on the menu.")
        assert form.fields.read() == {"lines": [{"dish": "x", "count": 3}]}
    assert sent(study) == []


async def test_the_instructions_are_searched_beside_a_half_filled_form(at_work, instead):
    rules = "\n".join(f"Rule {number} is dull." for number in range(60))
    instead(briefing=f"<policy>\n    Give no\n    refund.\n{rules}\nA Refund needs a manager.\n</policy>")
    async with at_work() as (person, driver):
        form = await person.fill("order", lines=[{"dish": "cak"}])
        await driver.press("alt+i")
        await driver.reach(InstructionsPage, "<policy>")
        await driver.types("refund")
        await driver.reads("1 of 2")
        await driver.press("enter")
        await driver.reads("needs a manager")
        assert "2 of 2" in driver.sees
        await driver.click("#previous")
        await driver.reads("Give no")
        await driver.click("#so-far")
        await driver.reads("Not found")
        await driver.press("escape", "e")
        assert form.fields.fields[0].rows[0].fields[0].text == "cake"


async def test_a_lone_answer_is_confirmed_and_text_stays_text(study, at_work, instead):
    question = "[bold]What[/] is \x1b[2J 漢字? " + "x" * 200 + " The end."
    instead(
        commands={"say": Table.commands["say"]},
        briefing="",
        start=lambda _: Reply(messages=[Said(speaker="[/Task]", text=question)]),
        step=lambda self, _: setattr(self, "ordered", []) or Reply(),
        result=lambda self: None if self.ordered is None else CafeResult(reason="The target was 4."),
    )
    async with at_work() as (_, driver):
        assert "[bold]What[/] is  [2J 漢字?" in driver.sees
        assert driver.sees.count("x") >= 200
        assert "Tools" not in driver.sees
        driver.app.post_message(events.Paste("two\r\nlines"))
        await driver.press("enter", "enter", "tab", "enter")
        await driver.reads("final answer")
        await driver.press("enter")
        await driver.reach(TurnScreen)
        assert sent(study) == []
        await driver.use("#send", "#confirm")
        await driver.reach(EndPage)
        assert "target" not in driver.sees
    assert sent(study) == [{"command": "say", "text": "two\nlines"}]


async def test_the_screen_follows_commands_that_change(at_work, instead):
    def step(self, command):
        self.commands = {"pay": tool(sum=NUMBER)} if command["command"] == "say" else Table.commands
        return Reply(observation={"bill": 12})

    instead(step=step)
    async with at_work() as (person, driver):
        await person.say("The bill?")
        await driver.reads("Use tool")
        assert "Send" not in driver.sees
        await driver.press("down", "enter", "enter")
        await driver.reads("Read menu")
        assert "Sum: 12" in driver.sees
        assert "Send" in driver.sees


async def test_by_link_dragging_selects_text_and_copies_nothing_into_a_form(at_work, instead, monkeypatch):
    monkeypatch.setattr(HumanbaseApp, "ALLOW_SELECT", True)
    instead(start=lambda _: Reply(result=[{"code": f"A-{number}"} for number in range(50)]))
    async with at_work() as (person, driver):
        form = await person.open_tool("order")
        await driver.press("pagedown")
        await driver.reads("A-20")
        y, line = next((y, line) for y, line in enumerate(driver.sees.splitlines()) if "A-20" in line)
        start = line.index("A-20")
        for kind, x in (
            (events.MouseDown, start),
            (events.MouseMove, start + 3),
            (events.MouseUp, start + 3),
        ):
            driver.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, screen_x=x, screen_y=y))
            await driver.settle()
        assert person.screen.get_selected_text() == "A-20"
        assert form.fields.is_blank


async def test_a_message_can_be_written_with_the_mouse_alone(study, at_work):
    async with at_work("mouse") as (person, driver):
        await driver.click("#menu", "#keys")
        for key in ("H I", "h i j", "? ! '", "Delete"):
            await driver.reads(key)
            y, line = next((y, line) for y, line in enumerate(driver.sees.splitlines()) if key in line)
            await driver.click_at(line.index(key) + (2 if key == "h i j" else 0), y)
        await driver.until(lambda: person.screen.box.text == "Hi")


async def test_the_tutorial_teaches_each_part_and_stores_no_run(study, player):
    screens = screens_of(find_benchmark("cafe"))
    async with driving(study, lambda app: screens.tutorial(app, player)) as driver:
        person = TurnPerson(driver)
        await person.begin()
        await person.say("Your email?")
        await driver.reads("2/5")
        await driver.press("tab", "tab", "enter", "down", "enter", "enter")
        await driver.reads("3/5")
        await driver.press("escape", "i")
        await driver.reach(InstructionsPage)
        await driver.types("weeks")
        await driver.reads("4/5")
        await driver.press("escape")
        await person.use_tool("renew_books", reader_id="R-20417", book_ids=["B-5531", "B-7208"], weeks=2)
        await person.say("Done.")
        await driver.reach(EndPage, "does not count")
        await driver.use("#back")
        assert await driver.result() is True
    assert study.runs.find() == []
    assert tutorials_finished(study, player, "cafe") == [True]


async def test_the_report_says_who_skipped_the_tutorial(study, player):
    screens = screens_of(find_benchmark("cafe"))
    async with driving(study, lambda app: screens.tutorial(app, player)) as driver:
        await TurnPerson(driver).begin()
        await driver.press("escape")
        await driver.use("#skip")
        assert await driver.result() is True
    open_next_item(study, player, parts_of(study, player)[0], TurnRun).give_up("Too hard")
    assert training(study, compare(study).sections[0]).endswith("1 skipped or gave up the tutorial.")


async def test_the_reply_to_a_long_form_is_in_view(at_work, instead):
    instead(step=lambda self, command: Reply(result=["Taken", *range(30)]))
    async with at_work() as (person, driver):
        await person.use_tool("order", lines=[{"dish": f"dish {n}", "count": 1} for n in range(7)])
        await driver.reads("1. Taken")


async def test_forms_that_were_sent_take_no_memory(at_work, instead):
    instead(step=lambda self, command: Reply(result="Taken"))
    async with at_work() as (person, driver):
        first = await person.fill("order", lines=[{"dish": "tea", "count": 1}])
        parts = [weakref.ref(part) for box in first.query(Box) for part in (box, box._styles_cache)]
        del first
        await person.use_tool("order")
        await person.use_tool("order", lines=[{"dish": "tea", "count": 1}])
        await driver.until(lambda: not person.screen.query(Box).exclude("#message, #finder"))
        gc.collect()
        assert parts
        assert [part() for part in parts if part()] == []
