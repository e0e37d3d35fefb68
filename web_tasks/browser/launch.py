"""Finding and starting a Chromium, with a plain reason when that cannot be done."""

import os
import re
import shutil
import sys
from pathlib import Path

from playwright.async_api import Browser, Playwright
from playwright.async_api import Error as BrowserError
from playwright.sync_api import sync_playwright

from web_tasks.browser import BROWSER_VARIABLE
from web_tasks.errors import WebTaskError

_COMMANDS = (
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "chromium",
    "chromium-browser",
)
_MAC_APPS = ("Google Chrome", "Microsoft Edge", "Chromium")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)

# The browser is to talk to the task's sites, and to nobody on its own account.
QUIET_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-domain-reliability",
    "--no-pings",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
# Each window would load these two lists of suggestions as web pages, for a second of processor time.
_COSTLY_FEATURES = ("WebUIOmniboxPopup", "WebUIOmniboxAimPopup")
# Without it, sites on one host name would share their cookies.
_COOKIES_BY_PORT = "EnablePortBoundCookies"


async def lean_flags(playwright: Playwright, *features: str) -> list[str]:
    """`QUIET_FLAGS`, a flag that switches costly features and `features` off, and one for cookies.

    Chromium heeds only the last of each, so they must repeat Playwright's own. Playwright shows those in the
    log of a launch that fails, and Python stands in as a program that refuses a browser's flags at once.
    """
    log = ""
    try:
        await playwright.chromium.launch(executable_path=sys.executable, handle_sigint=False)
    except BrowserError as error:
        log = error.message
    on, off = (re.findall(rf"--{switch}-features=([\w,]+)", log)[:1] for switch in ("enable", "disable"))
    flags = [*QUIET_FLAGS, "--enable-features=" + ",".join([*on, _COOKIES_BY_PORT])]
    return flags + ["--disable-features=" + ",".join([*off, *_COSTLY_FEATURES, *features])] * len(off)


def _system_browsers() -> list[Path]:
    """Chrome, Edge and Chromium, where this machine has them, in that order."""
    places = [Path(found) for command in _COMMANDS if (found := shutil.which(command))]
    for folder in (Path("/Applications"), Path.home() / "Applications"):
        places += [folder / f"{app}.app" / "Contents" / "MacOS" / app for app in _MAC_APPS]
    roots = [os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
    places += [Path(root) / program for program in _WINDOWS_PROGRAMS for root in roots if root]
    return [place for place in places if place.is_file()]


def _candidates(playwrights_own: str) -> list[Path]:
    if chosen := os.environ.get(BROWSER_VARIABLE):
        if found := shutil.which(chosen):
            return [Path(found)]
        raise WebTaskError(
            f"{BROWSER_VARIABLE} names {chosen}, which is not a program; "
            "point it at Chrome, Edge or Chromium, or unset it."
        )
    own = Path(playwrights_own)
    if browsers := _system_browsers() + ([own] if own.is_file() else []):
        return browsers
    raise WebTaskError(
        "No browser was found; install Chrome, Edge or Chromium, "
        f"or run: {sys.executable} -m playwright install chromium"
    )


def installed_browser() -> Path | None:
    """The browser that would be started, if there is one. Not for use inside an event loop."""
    with sync_playwright() as playwright:
        try:
            return _candidates(playwright.chromium.executable_path)[0]
        except WebTaskError:
            return None


def require_display() -> None:
    if sys.platform in ("win32", "darwin") or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return
    raise WebTaskError(
        "There is no display to show the browser on; "
        "run this in a terminal on a desktop, or connect with ssh -X."
    )


async def launch(playwright: Playwright, *, headless: bool) -> tuple[Browser, Path]:
    """Start the first browser that will start."""
    if not headless:
        require_display()
    failures, flags = [], await lean_flags(playwright)
    for program in _candidates(playwright.chromium.executable_path):
        # Pages get Chromium's sandbox wherever the system allows one; containers and root do not.
        for sandbox in (True, False) if _may_sandbox() else (False,):
            try:
                browser = await playwright.chromium.launch(
                    executable_path=program,
                    headless=headless,
                    args=flags,
                    chromium_sandbox=sandbox,
                    handle_sigint=False,
                )
            except BrowserError as error:
                failures.append((program, error.message))
            else:
                return browser, program
    raise _explain(*failures[0])


def _may_sandbox() -> bool:
    return not hasattr(os, "geteuid") or os.geteuid() != 0


def _explain(program: Path, message: str) -> WebTaskError:
    if any(sign in message for sign in ("XServer", "X server", "$DISPLAY")):
        return WebTaskError(
            f"The display {os.environ.get('DISPLAY', '')} cannot be opened; "
            "run this in a terminal on a desktop, or connect with ssh -X."
        )
    return WebTaskError(
        f"The browser {program} would not start ({message.splitlines()[0]}); "
        f"reinstall it, or name another in {BROWSER_VARIABLE}."
    )
