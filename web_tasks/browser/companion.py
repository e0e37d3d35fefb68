"""A strip above the task's window that shows the task and the clock. It has its own, unrecorded context."""

import contextlib
from importlib.resources import files

from playwright.async_api import Browser, Page
from playwright.async_api import Error as BrowserError

from web_tasks.browser.windows import arrange, place, screen_of

_PAGE = files(__package__).joinpath("companion.html").read_text(encoding="utf-8")
_SHOW = "texts => { for (const id in texts) document.getElementById(id).textContent = texts[id] }"


class Companion:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._shown: dict[str, str] = {}

    @classmethod
    async def open(cls, browser: Browser) -> "Companion":
        context = await browser.new_context(no_viewport=True, offline=True)
        opener = await context.new_page()
        # Only a popup comes without the tab strip and toolbar, which would take most of its height.
        async with opener.expect_popup() as popup:
            await opener.evaluate("void window.open('', '', 'popup,width=800,height=100')")
        page = await popup.value
        await opener.close()
        await page.set_content(_PAGE)
        if bounds := arrange(await screen_of(page), "companion")[1]:
            await place(page, bounds)
        return cls(page)

    async def show(self, task: str, clock: str = "", notice: str = "") -> None:
        texts = {"task": task, "clock": clock, "notice": notice}
        # Rewriting the task every second would drop the selection of someone copying from it.
        changed = {key: text for key, text in texts.items() if self._shown.get(key) != text}
        self._shown = texts
        if changed:
            with contextlib.suppress(BrowserError):
                await self.page.evaluate(_SHOW, changed)
