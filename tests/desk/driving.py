"""A person at the desk. Keys and clicks go in where a terminal's do, each stamped with its moment."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from humanbase.cfo.practice import practice_run
from humanbase.cfo.screens.flow import play_run
from humanbase.tui.app import HumanbaseApp

UNHURRIED = 1.0
SHORT = "months = 8\n[funding]\ndelay_months = { low = 2, high = 2 }\n"


def new_run(study, scenario=SHORT, seed=7):
    """`scenario` is a built-in name or a scenario file's text."""
    if "=" in scenario:
        (study.folder / "own.toml").write_text(scenario, encoding="utf-8")
        scenario = "own"
    return practice_run(study, seed, scenario)


def commands(study, run):
    return [event.data for event in study.runs.events(run.id, "command")]


def names(study, run):
    return [command["command"] for command in commands(study, run)]


class Person:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.moment = time.monotonic()

    @property
    def screen(self):
        return type(self.app.screen).__name__

    @property
    def sees(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not condition():
                await asyncio.sleep(0.02)

    async def reads(self, text):
        try:
            await self.until(lambda: text in self.sees)
        except TimeoutError:
            raise AssertionError(f"{text!r} is not on the screen:\n{self.sees}") from None

    async def settle(self):
        """Until every message has been handled, however far it bubbles."""
        while True:
            await self.pilot.pause(0)
            for _ in range(3):
                await asyncio.sleep(0)
                if any(
                    node.message_queue_size
                    for node in (self.app, *self.app.screen.walk_children(with_self=True))
                ):
                    break
            else:
                return

    def post(self, event, after):
        self.moment += after
        event.time = self.moment
        self.app.post_message(event)

    def post_key(self, key, after=UNHURRIED):
        event = events.Key(_character_to_key(key), key) if len(key) == 1 else events.Key(key, None)
        self.post(event, after)

    async def press(self, *keys):
        for key in keys:
            self.post_key(key)
            await self.settle()

    async def types(self, text):
        for character in text:
            self.post_key(character)
        await self.settle()

    async def tab_to(self, selector):
        """Reach a widget with Tab alone and press it with Enter."""
        await self.until(lambda: self._shown(selector))
        for _ in range(40):
            if self.app.focused is self.app.screen.query_one(selector):
                return await self.press("enter")
            await self.press("tab")
        raise AssertionError(f"Tab never reaches {selector}")

    async def click(self, *selectors, times=1, gap=0.12):
        for selector in selectors:
            await self.until(lambda selector=selector: self._shown(selector))
            x, y = map(int, self.app.screen.query_one(selector).region.center)
            assert self.app.screen.get_widget_at(x, y)[0] is self.app.screen.query_one(selector)
            for number in range(times):
                for kind, after in ((events.MouseDown, gap if number else UNHURRIED), (events.MouseUp, 0)):
                    self.post(kind(None, x, y, 0, 0, 1, False, False, False, screen_x=x, screen_y=y), after)
                await self.settle()

    def _shown(self, selector):
        return any(widget.region for widget in self.app.screen.query(selector))


@asynccontextmanager
async def using(study, flow, size=(80, 24)):
    async with HumanbaseApp(study, flow).run_test(size=size, notifications=True) as pilot:
        yield Person(pilot)


@asynccontextmanager
async def at_desk(study, run, size=(80, 24), debrief=True):
    async with using(study, lambda app: play_run(app, run, debrief), size) as person:
        await person.click("#start")
        await person.reads("Close the books  (C)")
        yield person
