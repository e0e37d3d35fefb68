"""A seat's screen and keyboard: TigerVNC and Openbox, in a sandbox apart from the browser's."""

import asyncio
import contextlib
import secrets
import shutil
import struct
from collections import OrderedDict
from pathlib import Path

from web_tasks.hosting.bridge import Streams
from web_tasks.hosting.sandbox import Arguments, SandboxedProcess, SeatFolder, sandboxed

_OPENBOX = Path(__file__).with_name("openbox.xml")
_COOKIE_KIND = b"MIT-MAGIC-COOKIE-1"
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
_GET_INPUT_FOCUS, _QUERY_EXTENSION, _CHANGE_KEYBOARD_MAPPING, _FAKE_INPUT = 43, 98, 100, 2
_REPLY, _KEY_RELEASE = 1, 3


class Display:
    def __init__(self, folder: SeatFolder) -> None:
        self._folder = folder
        self._cookie = secrets.token_bytes(16)
        self._keys = OrderedDict.fromkeys(_SPARE_KEYS, 0)
        for name in ("x", "vnc"):
            (folder.path / name).mkdir()
        fields = (b"", b"0", _COOKIE_KIND, self._cookie)
        authority = b"\xff\xff" + b"".join(len(field).to_bytes(2) + field for field in fields)
        (folder.path / "authority").write_bytes(authority)
        programs = [Path(shutil.which(name) or name).resolve() for name in ("Xtigervnc", "openbox")]
        options: Arguments = [
            *self.access("--bind"),
            *("--bind", folder.path / "vnc", "/seat/vnc", "--ro-bind", _OPENBOX, "/seat/openbox.xml"),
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
            await self._remap(code, symbol)
            self._keys[code] = symbol

    async def _remap(self, code: int, symbol: int) -> None:
        """A few requests of the X protocol. It returns once the server has carried them out."""
        reader, writer = await asyncio.open_unix_connection(self._folder.socket_address("x/X0"))

        async def ask(request: bytes) -> bytes:
            writer.write(request)
            while (packet := await reader.readexactly(32))[0] != _REPLY:
                pass  # Events may come first.
            return packet

        with contextlib.closing(writer):
            greeting = struct.pack("<cxHHHHxx", b"l", 11, 0, len(_COOKIE_KIND), len(self._cookie))
            writer.write(greeting + _COOKIE_KIND + bytes(2) + self._cookie)
            (words,) = struct.unpack("<6xH", await reader.readexactly(8))
            await reader.readexactly(4 * words)
            xtest = (await ask(struct.pack("<BxHHxx8s", _QUERY_EXTENSION, 4, 5, b"XTEST")))[9]
            writer.write(struct.pack("<BBHBBxxII", _CHANGE_KEYBOARD_MAPPING, 1, 4, code, 2, symbol, symbol))
            # Chromium reads the keys again only when another keyboard is used, so the test keyboard is.
            writer.write(struct.pack("<BBHBB30x", xtest, _FAKE_INPUT, 9, _KEY_RELEASE, code))
            await ask(struct.pack("<BxH", _GET_INPUT_FOCUS, 1))
