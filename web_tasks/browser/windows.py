"""Where the windows go, so that the task stays in view on a laptop's screen."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from playwright.async_api import Page

Layout = Literal["companion", "beside"]

# The width that WebArena's agents see. Wider screens keep the rest for the terminal.
PAGE_WIDTH = 1280
COMPANION_HEIGHT = 120
# An ordinary terminal, 80 columns wide, with its frame.
TERMINAL_WIDTH = 760
TERMINAL_SHARE = 0.4


@dataclass(frozen=True)
class Bounds:
    left: int
    top: int
    width: int
    height: int


def arrange(screen: Bounds, layout: Layout) -> tuple[Bounds, Bounds | None]:
    """The task's window against the right edge and, where it may cover the terminal, the strip above it."""
    room = screen.width if layout == "companion" else round(screen.width * (1 - TERMINAL_SHARE))
    width = min(room, PAGE_WIDTH)
    left = screen.left + screen.width - width
    if layout == "beside" and screen.width - width >= TERMINAL_WIDTH:
        return Bounds(left, screen.top, width, screen.height), None
    strip = Bounds(left, screen.top, width, COMPANION_HEIGHT)
    return Bounds(left, strip.top + strip.height, width, screen.height - strip.height), strip


async def screen_of(page: Page) -> Bounds:
    script = "[screen.availLeft, screen.availTop, screen.availWidth, screen.availHeight]"
    return Bounds(*await page.evaluate(script))


async def ask_devtools(page: Page, method: str) -> dict[str, Any]:
    session = await page.context.new_cdp_session(page)
    reply = await session.send(method)
    await session.detach()
    return reply


async def _change_window(page: Page, *changes: dict[str, Any]) -> None:
    session = await page.context.new_cdp_session(page)
    window = (await session.send("Browser.getWindowForTarget"))["windowId"]
    for bounds in changes:
        await session.send("Browser.setWindowBounds", {"windowId": window, "bounds": bounds})
    await session.detach()


async def place(page: Page, bounds: Bounds) -> None:
    await _change_window(page, {"windowState": "normal"}, asdict(bounds))


async def minimise(page: Page) -> None:
    await _change_window(page, {"windowState": "minimized"})


async def bounds_of(page: Page) -> Bounds | None:
    """Where the page's window is, unless it is minimised, maximised or a popup."""
    if await page.opener():
        return None
    bounds = (await ask_devtools(page, "Browser.getWindowForTarget"))["bounds"]
    return Bounds(**bounds) if bounds.pop("windowState") == "normal" else None
