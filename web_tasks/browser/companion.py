"""A strip above the task's window that shows the task and the clock. It has its own, unrecorded context."""

import contextlib
from dataclasses import replace
from importlib.resources import files

from playwright.async_api import Browser, Page
from playwright.async_api import Error as BrowserError

from web_tasks.browser.windows import Layout, arrange, minimise, place, screen_of

_PAGE = files(__package__).joinpath("companion.html").read_text(encoding="utf-8")
_SHOW = "texts => { for (const id in texts) document.getElementById(id).textContent = texts[id] }"
_OPENER = "<title>humanbase</title><p>This window keeps your task on top. Leave it open, and minimise it."
# A picture-in-picture window stays above all others. A browser without them gets a popup, which does not.
_OPEN = """async () => {
    try {
        return Boolean(await documentPictureInPicture.requestWindow({disallowReturnToOpener: true}));
    } catch {
        window.open("", "", "popup,width=800,height=100");
        return false;
    }
}"""


class Companion:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._shown: dict[str, str] = {}

    @classmethod
    async def open(cls, browser: Browser, layout: Layout) -> "Companion | None":
        """None where the screen has room for the terminal, which then shows the task."""
        context = await browser.new_context(no_viewport=True, offline=True)
        opener = await context.new_page()
        if (bounds := arrange(await screen_of(opener), layout)[1]) is None:
            await context.close()
            return None
        # Only a secure page may open a window that stays on top. This one is never fetched.
        await context.route("**/*", lambda route: route.fulfill(body=_OPENER, content_type="text/html"))
        await opener.goto("http://localhost/")
        async with context.expect_page() as opened:
            on_top = await opener.evaluate(_OPEN)
        page = await opened.value
        await page.evaluate("html => { document.documentElement.innerHTML = html }", _PAGE)
        if on_top:
            # Such a window may be at most four fifths as wide as the screen, and closes with its opener.
            width = min(bounds.width, (await screen_of(page)).width * 4 // 5)
            bounds = replace(bounds, left=bounds.left + bounds.width - width, width=width)
        await place(page, bounds)
        await (minimise(opener) if on_top else opener.close())
        return cls(page)

    async def show(self, task: str, clock: str = "", notice: str = "", hint: str = "") -> None:
        texts = {"task": task, "clock": clock, "notice": notice, "hint": hint}
        # Rewriting the task every second would drop the selection of someone copying from it.
        changed = {key: text for key, text in texts.items() if self._shown.get(key) != text}
        self._shown = texts
        if changed:
            with contextlib.suppress(BrowserError):
                await self.page.evaluate(_SHOW, changed)
