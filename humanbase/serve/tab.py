"""One browser tab, joined to one participant's app in a process of its own."""

import asyncio
import contextlib
import os
import sys
from asyncio.subprocess import PIPE, Process

from aiohttp import WSMsgType, web
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

from sessions import Player, Study

_STOP_SECONDS = 10
_MAX_CELLS_A_SIDE = 500
# What Python needs to start and to find its log folder. Keys and site passwords stay behind.
_INHERITED = {
    *("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TZ", "XDG_STATE_HOME", "PYTHONPATH", "LD_LIBRARY_PATH"),
    *("SYSTEMROOT", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "TEMP", "TMP"),
}


def cells(value: object, default: int) -> int:
    text = str(value)
    return max(10, min(int(text), _MAX_CELLS_A_SIDE)) if text.isdecimal() and len(text) < 9 else default


class Tab(AppService):
    def __init__(self, study: Study, player: Player, socket: web.WebSocketResponse) -> None:
        super().__init__(
            "",
            write_bytes=socket.send_bytes,
            write_str=socket.send_str,
            close=self._close_socket,
            download_manager=DownloadManager(),
        )
        self._socket = socket
        self._arguments = ["-P", "-m", "humanbase.serve.participant", str(study.folder), player.id]

    async def relay(self) -> None:
        """Pass the browser's input on until it goes away."""
        async for message in self._socket:
            if message.type != WSMsgType.TEXT:
                continue
            try:
                await self._pass_on(message.json())
            except (ValueError, RecursionError, ConnectionError):
                return

    async def end(self) -> None:
        """Let the app stop its clock and leave; make it leave if it will not."""
        if self._process is not None:
            await self.send_meta({"type": "quit"})
            try:
                await asyncio.wait_for(self._process.wait(), _STOP_SECONDS)
            except TimeoutError:
                with contextlib.suppress(ProcessLookupError):
                    self._process.kill()
                await self._process.wait()
        await self._close_socket()

    async def run(self) -> None:
        await super().run()
        await self._close_socket()

    async def on_data(self, payload: bytes) -> None:
        # The app's output must be drained even with the tab gone, or it could never finish.
        with contextlib.suppress(ConnectionError):
            await super().on_data(payload)

    async def _close_socket(self) -> None:
        await self._socket.close()

    async def _pass_on(self, envelope: object) -> None:
        match envelope:
            case ["stdin", str(text)]:
                await self.send_bytes(text.encode())
            case ["resize", {"width": width, "height": height}]:
                await self.set_terminal_size(cells(width, 80), cells(height, 24))
            case ["ping", str(token)]:
                await self._socket.send_json(["pong", token])
            case ["focus"]:
                await self.focus()
            case ["blur"]:
                await self.blur()

    async def _open_app_process(self, width: int = 80, height: int = 24) -> Process:
        """As textual-serve does it, but with no shell and none of the server's secrets."""
        environment = {
            name: value
            for name, value in self._build_environment(width, height).items()
            if name in _INHERITED or os.environ.get(name) != value or name.startswith("TEXTUAL_")
        }
        self._process = await asyncio.create_subprocess_exec(
            sys.executable, *self._arguments, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment
        )
        self._stdin = self._process.stdin
        return self._process
