"""A seat: one person's display and browser, which reach the task's sites and nothing else."""

import asyncio
import contextlib
import json
import shlex
import socket
import sys
from collections.abc import Collection
from pathlib import Path

from playwright.async_api import Browser, BrowserContext, Page, Playwright, StorageState
from playwright.async_api import Error as BrowserError

from web_tasks.browser.launch import lean_flags
from web_tasks.browser.linked import LinkedBrowser, close_quietly
from web_tasks.browser.person.screen_steps import ScreenSteps
from web_tasks.hosting.bridge import Bridge
from web_tasks.hosting.display import Display
from web_tasks.hosting.programs import HostingError, browser_program
from web_tasks.hosting.sandbox import INSIDE_SCRIPT, SeatFolder, python_files, require_sandbox, sandboxed

_START_BROWSER = Path(__file__).with_name("start-browser")
_BRIDGE_PORT = 1080
_FLAGS = (
    f"--proxy-server=socks5://127.0.0.1:{_BRIDGE_PORT}",
    "--proxy-bypass-list=<-loopback>",
    # There is no graphics card, and every frame of an animation would have to be sent.
    "--disable-gpu",
    "--disable-smooth-scrolling",
    "--wm-window-animations-disabled",
    # GTK costs memory, and keeps its own copy of the keyboard, which lags behind ours.
    "--ui-toolkit=fallback",
)
# Web addresses are left to the bridge, which also sees requests that are not page loads.
_POLICIES = {
    "URLBlocklist": [
        "*",
        *(f"{scheme}://*" for scheme in ("file", "chrome", "chrome-untrusted", "devtools", "javascript")),
        "view-source:*",
    ],
    "URLAllowlist": ["http://*", "https://*", "blob:*", "about:blank", "about:srcdoc", "chrome://newtab"],
    "NewTabPageLocation": "about:blank",
    "ExtensionInstallBlocklist": ["*"],
    "BrowserSignin": 0,
    "HttpsOnlyMode": "disallowed",
    **dict.fromkeys(
        (
            "AllowFileSelectionDialogs",
            "AutofillAddressEnabled",
            "AutofillCreditCardEnabled",
            "BookmarkBarEnabled",
            "BrowserAddPersonEnabled",
            "BrowserGuestModeEnabled",
            "CommandLineFlagSecurityWarningsEnabled",
            "DefaultSearchProviderEnabled",
            "HttpsUpgradesEnabled",
            "PasswordManagerEnabled",
            "PrintingEnabled",
            "TaskManagerEndProcessEnabled",
            "TranslateEnabled",
        ),
        False,
    ),
}
_POLICY_FOLDERS = ("/etc/chromium", "/etc/opt/chrome", "/etc/opt/chrome_for_testing", "/etc/opt/edge")
_PREFERENCES = {
    # Without a frame of its own the window has no button that would minimise it for good.
    "browser": {"custom_chrome_frame": False},
    # The bubble would show a download under a random name, as if it stayed on this machine.
    "download_bubble": {"partial_view_enabled": False},
}
# The browser would run these for "Show in folder", and they would open whatever programs the system has.
_OPENERS = [Path(folder, name) for folder in ("/usr/bin", "/bin") for name in ("xdg-open", "xdg-email")]


class Seat(LinkedBrowser):
    has_own_screen = True

    def __init__(self) -> None:
        super().__init__(headless=False, layout="beside")
        self.display: Display | None = None
        self._bridge = Bridge()
        self._held = contextlib.ExitStack()
        self._spare: asyncio.Task[Page | None] | None = None

    def prepare_window(self) -> None:
        """Open the next task's window now. Until that task begins, it is empty and reaches nothing."""
        if self._spare is None and self._browser and self._browser.is_connected():
            self._spare = asyncio.create_task(self._open_spare())

    async def _open_spare(self) -> Page | None:
        with contextlib.suppress(BrowserError, HostingError):
            return await super().new_window()
        return None

    async def _spare_is_open(self) -> None:
        if self._spare and self._spare is not asyncio.current_task():
            await asyncio.wait([self._spare])

    async def new_window(
        self, *, logins: StorageState | None = None, confine_to: Collection[str] | None = None
    ) -> Page:
        await self._spare_is_open()
        spare, self._spare = self._spare, None
        page = spare and spare.result()
        if not page or page.is_closed():
            return await super().new_window(logins=logins, confine_to=confine_to)
        self._bridge.allow(confine_to or ())
        try:
            if logins:
                await page.context.set_storage_state(logins)
        except BaseException:
            await close_quietly(page.context)
            raise
        return page

    async def new_context(
        self, *, logins: StorageState | None = None, confine_to: Collection[str] | None = None
    ) -> BrowserContext:
        """The whole seat now reaches `confine_to`, and without it nothing."""
        await self._spare_is_open()
        browser = await self.start()
        self._bridge.allow(confine_to or ())
        await self._close_stray_windows()
        return await browser.new_context(storage_state=logins, no_viewport=True, service_workers="block")

    async def hidden_context(self, confine_to: Collection[str] | None = None) -> BrowserContext:
        """Its window is on the seat's display, which nobody may be shown meanwhile."""
        return await self.new_context(confine_to=confine_to)

    def watch_screen(self, steps: ScreenSteps | None) -> None:
        if self.display:
            self.display.steps = steps

    async def place(self, page: Page) -> None:
        """Openbox makes the window fill the screen."""

    async def remember_place(self, page: Page) -> None:
        """It is always the same."""

    async def close(self) -> None:
        spare, self._spare = self._spare, None
        try:
            if spare:
                spare.cancel()
                await asyncio.wait([spare])
            await super().close()
        finally:
            self._release()

    async def _close_stray_windows(self) -> None:
        """One that is left from the last task would lie under the new window, where nobody can close it."""
        assert self._devtools
        ours = (await self._devtools.send("Target.getBrowserContexts"))["browserContextIds"]
        for page in await self._targets("page"):
            if page.get("browserContextId") not in ours:
                with contextlib.suppress(BrowserError):
                    await self._devtools.send("Target.closeTarget", {"targetId": page["targetId"]})

    def _release(self) -> None:
        self.display = None
        self._bridge.close()
        self._held.close()

    async def _launch(self, playwright: Playwright) -> tuple[Browser, Path]:
        self._release()
        await asyncio.to_thread(require_sandbox)
        program = browser_program()
        assert program
        folder = self._held.enter_context(SeatFolder())
        display = Display(folder)
        self._held.callback(display.process.stop)
        await display.process.ready("The browser's display")
        command = _browser_command(program, folder.path, display)
        try:
            try:
                browser = await self._start_in(folder, playwright, command, own_sandbox=True)
            except BrowserError:
                # Some systems allow no sandbox within a sandbox. Ours is still around it.
                browser = await self._start_in(folder, playwright, command, own_sandbox=False)
        except BrowserError as error:
            raise HostingError(
                f"The browser {program} does not start in the sandbox ({error.message.splitlines()[0]}); "
                "install Debian's chromium package, or Google Chrome."
            ) from None
        await _require_policies(browser, program)
        self.display = display
        return browser, program

    async def _start_in(
        self, folder: SeatFolder, playwright: Playwright, command: list[str], *, own_sandbox: bool
    ) -> Browser:
        # A spare renderer is a further process in every seat.
        flags = [*await lean_flags(playwright, "SpareRendererForSitePerProcess"), *_FLAGS]
        (folder.path / "handover").unlink(missing_ok=True)
        with socket.create_server(folder.socket_address("handover"), family=socket.AF_UNIX) as handover:
            browser = await playwright.chromium.launch(
                executable_path=_START_BROWSER,
                headless=False,
                args=flags,
                env={"SANDBOXED_BROWSER": shlex.join(command)},
                artifacts_dir=folder.path / "downloads",
                chromium_sandbox=own_sandbox,
                handle_sigint=False,
            )
            # The port was made in the sandbox's own network before the browser started, and is served here.
            with handover.accept()[0] as inside:
                (port,) = socket.recv_fds(inside, 16, 1)[1]
        await self._bridge.listen(socket.socket(fileno=port))
        return browser


def _browser_command(program: Path, folder: Path, display: Display) -> list[str]:
    downloads = folder / "downloads"
    downloads.mkdir()
    (folder / "policies.json").write_text(json.dumps(_POLICIES), encoding="utf-8")
    (folder / "preferences.json").write_text(json.dumps(_PREFERENCES), encoding="utf-8")
    options: list[str | Path] = [*display.access(), "--bind", downloads, downloads]
    options += ["--ro-bind", INSIDE_SCRIPT, "/seat/inside.py"]
    options += ["--ro-bind", folder / "handover", "/seat/handover"]
    options += ["--ro-bind", folder / "preferences.json", "/tmp/profile/Default/Preferences"]
    for policies in _POLICY_FOLDERS:
        options += ["--ro-bind", folder / "policies.json", f"{policies}/policies/managed/seat.json"]
    # Debian's start script fails on an empty folder of extra flags, and the system's own may load extensions.
    options += ["--ro-bind", "/dev/null", "/etc/chromium.d/README"]
    for opener in filter(Path.is_file, _OPENERS):
        options += ["--ro-bind", "/dev/null", opener]
    # A browser that came as a folder needs all of it.
    own_files = program.parent if (program.parent / "resources.pak").exists() else program
    inside = [sys.executable, "-I", "-S", "/seat/inside.py", "browser", str(_BRIDGE_PORT), "/seat/handover"]
    readable = [*python_files(), own_files]
    return sandboxed([*inside, program], readable=readable, options=options)


async def _require_policies(browser: Browser, program: Path) -> None:
    """A browser that keeps its policies somewhere else would leave the developer tools open."""
    async with await browser.new_context(no_viewport=True) as context:
        try:
            await (await context.new_page()).goto("file:///")
        except BrowserError as error:
            if "ERR_BLOCKED_BY_ADMINISTRATOR" in error.message:
                return
    await browser.close()
    raise HostingError(
        f"The browser {program} ignores the rules that keep a person to the task's sites, so it is not "
        "hosted; install Debian's chromium package, or Google Chrome."
    )
