"""A seat's screen and keyboard: TigerVNC and Openbox, in a sandbox apart from the browser's."""

import asyncio
import contextlib
import secrets
import shutil
from collections import OrderedDict
from pathlib import Path

from web_tasks.browser.person.screen_steps import ScreenInput, ScreenSteps
from web_tasks.hosting.bridge import Streams
from web_tasks.hosting.sandbox import Arguments, SandboxedProcess, SeatFolder, sandboxed
from web_tasks.hosting.x_client import COOKIE_KIND, XClient

_OPENBOX = Path(__file__).with_name("openbox.xml")
# The viewer chooses the screen's size, so the memory limit keeps it from asking for a huge one.
_START = """
ulimit -v 600000
"$0" :0 -auth "$XAUTHORITY" -displayfd 1 -nolisten tcp -noreset -extension GLX -geometry 1280x808 -depth 24 \\
    -rfbport -1 -rfbunixpath /seat/vnc/socket -SecurityTypes None -UseBlacklist=0 -AlwaysShared \\
    -SendPrimary=0 -SetPrimary=0 -AllowOverride= -FrameRate 60 |
    { read _ && exec "$1" --sm-disable --config-file /seat/openbox.xml --startup "echo ready"; }
"""
# Key codes that mean nothing to Chromium. Others act as Back or Reload, whatever character they carry.
_SPARE_KEYS = (
    *(149, 153, 154, 155, 157, 158, 159, 162, 165, 168, 177, 178, 182, 183, 184, 185, 186),
    *(189, 190, 197, 198, 199, 200, 201, 202, 210, 211, 213, 214, 217, 219, 220, 222, 224),
    *(226, 227, 228, 231, 234, 236, 242, 243, 244, 245, 248, 250, 251, 252, 253, 255),
)
_WHEEL_UP, _WHEEL_DOWN, _WHEEL_LEFT, _WHEEL_RIGHT = 4, 5, 6, 7
_MOST_HELD_CLICKS = 5


class Display:
    def __init__(self, folder: SeatFolder) -> None:
        self.steps: ScreenSteps | None = None
        self._folder = folder
        self._cookie = secrets.token_bytes(16)
        self._keys = OrderedDict.fromkeys(_SPARE_KEYS, 0)
        self._held_clicks = 0
        for name in ("x", "vnc"):
            (folder.path / name).mkdir()
        fields = (b"", b"0", COOKIE_KIND, self._cookie)
        authority = b"\xff\xff" + b"".join(len(field).to_bytes(2) + field for field in fields)
        (folder.path / "authority").write_bytes(authority)
        programs = [Path(shutil.which(name) or name).resolve() for name in ("Xtigervnc", "openbox")]
        options: Arguments = [
            *self.access("--bind"),
            *("--bind", folder.path / "vnc", "/seat/vnc", "--ro-bind", _OPENBOX, "/seat/openbox.xml"),
            # Openbox would read this long table again for each new key, and hold the clicks meanwhile.
            *("--setenv", "XCOMPOSEFILE", "/dev/null"),
        ]
        self.process = SandboxedProcess(
            sandboxed(["sh", "-c", _START, *programs], readable=programs, options=options)
        )

    def access(self, bind: str = "--ro-bind") -> Arguments:
        """The options that let a sandbox draw on this display."""
        return [
            *(bind, self._folder.path / "x", "/tmp/.X11-unix"),
            *("--ro-bind", self._folder.path / "authority", "/seat/authority"),
            *("--setenv", "DISPLAY", ":0", "--setenv", "XAUTHORITY", "/seat/authority"),
        ]

    async def open_vnc(self) -> Streams:
        return await asyncio.open_unix_connection(self._folder.socket_address("vnc/socket"))

    async def provide_key(self, symbol: int) -> None:
        """Put a character on the keyboard, in place of the one that has gone unused for longest.

        TigerVNC adds keys itself, but never frees one, so it loses all but the first few foreign letters.
        """
        known = next((code for code, held in self._keys.items() if held == symbol), None)
        code = known or next(iter(self._keys))
        self._keys.move_to_end(code)
        if not known:
            with contextlib.closing(await self._connect()) as client:
                await client.remap(code, symbol)
            self._keys[code] = symbol

    async def turn_wheel(self, point: tuple[int, int], right: int, down: int) -> None:
        """By so many notches."""
        buttons = [_WHEEL_RIGHT] * right + [_WHEEL_LEFT] * -right + [_WHEEL_DOWN] * down + [_WHEEL_UP] * -down
        with contextlib.closing(await self._connect()) as client:
            await client.click(point, buttons)

    async def expect(self, inputs: list[ScreenInput]) -> None:
        """Call this before they are sent to the screen, so that each has a picture from before it."""
        for given in inputs:
            if given.action == "click":
                self._held_clicks = min(self._held_clicks + 1, _MOST_HELD_CLICKS)
            elif self._held_clicks:
                await self._let_clicks_through()
            if self.steps:
                await self.steps.before(given, self._snapshot)

    async def _let_clicks_through(self) -> None:
        """Openbox holds each click until it has seen it. A key would overtake it, and miss its field."""
        with contextlib.closing(await self._connect()) as client:
            await client.wait_for_window_manager(self._held_clicks)
        self._held_clicks = 0

    async def _snapshot(self) -> XClient | None:
        with contextlib.suppress(OSError, EOFError), contextlib.ExitStack() as unless_copied:
            client = unless_copied.enter_context(contextlib.closing(await self._connect()))
            await client.copy_screen()
            unless_copied.pop_all()
            return client
        return None

    async def _connect(self) -> XClient:
        return await XClient.connect(self._folder.socket_address("x/X0"), self._cookie)
