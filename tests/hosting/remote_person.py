"""A person elsewhere: a second browser's mouse and keys, on the page that shows the hosted browser."""

import asyncio
import re

from tests.browser.person import until

_MIDDLE = """element => {
    element.scrollIntoView({block: "nearest"});
    const box = element.getBoundingClientRect();
    return [box.x + box.width / 2, outerHeight - innerHeight + box.y + box.height / 2];
}"""
_FITS = """() => {
    const canvas = document.querySelector("#pane[data-task] canvas");
    return canvas && Math.abs(canvas.width - canvas.parentElement.clientWidth) <= 1;
}"""


class RemotePerson:
    def __init__(self, page):
        self.page = page
        self.keyboard = page.keyboard

    async def sees_browser(self):
        await until(lambda: self.page.evaluate(_FITS))

    async def click_at(self, x, y, **options):
        """At a point of the hosted screen."""
        corner = await self.page.locator("#pane canvas").bounding_box()
        await self.page.mouse.click(corner["x"] + x, corner["y"] + y, **options)

    async def point_at(self, hosted_page, selector):
        """The hosted page is asked only where its element is. A page ignores input until it is painted."""
        target = hosted_page.locator(selector)

        async def hovering():
            x, y = await target.evaluate(_MIDDLE)
            corner = await self.page.locator("#pane canvas").bounding_box()
            for offset in (1, 0):
                await self.page.mouse.move(corner["x"] + x + offset, corner["y"] + y)
            await asyncio.sleep(0.05)
            return await target.evaluate("element => element.matches(':hover')")

        await self.sees_browser()
        await until(hovering)

    async def click(self, hosted_page, selector):
        await self.point_at(hosted_page, selector)
        await self.page.mouse.down()
        await self.page.mouse.up()

    async def go_to(self, address):
        """Through the hosted browser's address bar."""
        await self.keyboard.press("Control+l")
        await self.keyboard.type(address)
        await self.keyboard.press("Enter")

    async def press_until(self, key, condition):
        """A dialog or a list takes no keys in its first moments."""

        async def pressed():
            await asyncio.sleep(0.3)
            if not await condition():
                await self.keyboard.press(key)
            return await condition()

        await until(pressed)

    async def reads(self, text):
        """Wait for a text on the task's screen, and give the screen's lines."""

        async def shown():
            lines = (await self.page.locator("#screen-text").text_content()).split("\n")
            return any(text in line for line in lines) and lines

        return await until(shown)

    async def point_at_text(self, text, cells=0.5):
        """At its last place on the task's screen, and so many cells into it."""
        lines = await self.reads(text)
        row = max(number for number, line in enumerate(lines) if text in line)
        box = await self.page.locator(".xterm-screen").bounding_box()
        across = (lines[row].index(text) + cells) / max(map(len, lines))
        await self.page.mouse.move(
            box["x"] + across * box["width"], box["y"] + (row + 0.5) / len(lines) * box["height"]
        )

    async def press(self, label):
        await self.point_at_text(label)
        await self.page.mouse.down()
        await self.page.mouse.up()

    async def enter(self, link):
        """From the link to the instructions, in a study with no questions and no tutorial."""
        await self.page.goto(link)
        while not await self.page.locator("#screen-text").count():
            async with self.page.expect_navigation():
                await self.page.get_by_role("button", name=re.compile("^(I agree|Continue)")).click()
        await self.reads("Not now")

    async def submit(self):
        """Up to the page between two tasks."""
        await self.press("Submit")
        for question in ("How sure", "How hard"):
            await self.reads(question)
            await self.press("Skip")
        await self.reads(" done ")
