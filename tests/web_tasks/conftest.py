import pytest_asyncio
from playwright.async_api import async_playwright

from tests.conftest import light_browser
from web_tasks.browser.launch import lean_flags


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chromium(browser_program):
    async with async_playwright() as playwright:
        # Without these two features a tab keeps its frame from one page to the next, which is cheaper.
        flags = await lean_flags(playwright, "RenderDocument", "ProactivelySwapBrowsingInstance")
        browser = await playwright.chromium.launch(
            executable_path=light_browser() or browser_program, args=[*flags, "--disable-gpu"]
        )
        yield browser
        await browser.close()


@pytest_asyncio.fixture(loop_scope="module")
async def page(chromium):
    context = await chromium.new_context()
    context.set_default_timeout(60_000)
    yield await context.new_page()
    await context.close()
