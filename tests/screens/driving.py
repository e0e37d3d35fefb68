"""The same script by mouse alone, or by Tab, Enter and Esc alone."""

from contextlib import asynccontextmanager

from tests.desk.driving import Person, using


class Driver(Person):
    def __init__(self, pilot, by):
        super().__init__(pilot)
        self.by = by

    def text(self):
        """What is drawn, with every run of blanks and line breaks as one blank."""
        assert self.app.failure is None
        return " ".join(self.sees.split())

    async def finds(self, words):
        try:
            await self.until(lambda: words in self.text())
        except TimeoutError:
            raise AssertionError(f"{words!r} is not on the screen:\n{self.sees}") from None

    async def reach(self, screen_type, words=""):
        await self.until(lambda: self.text() and isinstance(self.app.screen, screen_type))
        await self.finds(words)
        await self.settle()
        return self.app.screen

    async def go_to(self, selector):
        if self.by == "mouse":
            return await self.click(selector)
        await self.until(lambda: self._shown(selector))
        for _ in range(30):
            if self.app.focused is self.app.screen.query_one(selector):
                return None
            await self.press("tab")
        raise AssertionError(f"Tab never reaches {selector}")

    async def use(self, *selectors):
        for selector in selectors:
            await (self.click(selector) if self.by == "mouse" else self.tab_to(selector))

    async def enter(self, selector, text):
        await self.go_to(selector)
        await self.types(text)

    async def result(self):
        await self.until(lambda: self.app._exit)
        assert self.app.failure is None
        return self.app.return_value


@asynccontextmanager
async def driving(study, flow, by="keys", size=(80, 24)):
    async with using(study, flow, size) as person:
        yield Driver(person.pilot, by)
