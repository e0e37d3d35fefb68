"""What a browser on the person's own desktop needs: named downloads, and a true report of its focus."""

from pathlib import Path

from playwright.async_api import CDPSession, Page


async def keep_downloads_in(folder: Path, page: Page, of_browser: CDPSession) -> None:
    """Under their own names, where the browser's list of downloads can open them."""
    of_page = await page.context.new_cdp_session(page)
    context = (await of_page.send("Target.getTargetInfo"))["targetInfo"]["browserContextId"]
    await of_page.detach()
    how = {
        "behavior": "allow",
        "browserContextId": context,
        "downloadPath": str(folder),
        "eventsEnabled": True,
    }
    await of_browser.send("Browser.setDownloadBehavior", how)


async def has_focus(page: Page, devtools: CDPSession) -> bool:
    # Playwright makes every tab claim the focus, and does so again after each page load.
    await devtools.send("Emulation.setFocusEmulationEnabled", {"enabled": False})
    return bool(await page.evaluate("document.hasFocus()"))
