"""The server's end of the pipe. textual-serve would use a shell, and pass on all of the server's secrets."""

import asyncio
import contextlib
import json
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

_STOP_SECONDS = 10
# What Python needs to start and to find its log folder. Keys and site passwords stay behind.
_INHERITED = {
    *("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TZ", "XDG_STATE_HOME", "PYTHONPATH", "LD_LIBRARY_PATH"),
    *("SYSTEMROOT", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "TEMP", "TMP"),
}


class AppProcess(AppService):
    """A Textual app, run as `python -m` with these arguments. `ending` is what it gave to `report_ending`.

    `on_answer` gets each moment that the app sends back to show that it is not stuck.
    """

    def __init__(
        self,
        arguments: Sequence[str],
        environment: Mapping[str, str],
        show: Callable[[bytes], Awaitable[None]],
    ) -> None:
        super().__init__(
            "", write_bytes=show, write_str=_ignore, close=_ignore, download_manager=DownloadManager()
        )
        self.ending: dict[str, Any] = {}
        self.on_answer: Callable[[float], None] = lambda _: None
        self.on_trouble: Callable[[str], None] = lambda _: None
        self._arguments, self._own_environment = arguments, environment

    def tell(self, kind: str, **details: float) -> None:
        self._write(b"M", json.dumps({"type": kind, **details}).encode())

    def type(self, text: str) -> None:
        self._write(b"D", text.encode(errors="replace"))

    def _write(self, kind: bytes, payload: bytes) -> None:
        # An app that has stopped reading must not make the server wait, or fill its memory.
        pipe = self._stdin
        if pipe and not pipe.is_closing() and pipe.transport.get_write_buffer_size() < 2**20:
            pipe.write(self.encode_packet(kind, payload))  # type: ignore[arg-type]

    async def wait(self) -> int:
        """The exit code, once all of the output has been read."""
        assert self._task is not None
        assert self._process is not None
        await asyncio.shield(self._task)
        return await self._process.wait()

    async def end(self) -> None:
        """Let the app stop its clock and leave; make it leave if it will not."""
        if self._process is not None:
            self.tell("quit")
            try:
                await asyncio.wait_for(self._process.wait(), _STOP_SECONDS)
            except TimeoutError:
                with contextlib.suppress(ProcessLookupError):
                    self._process.kill()
                await self._process.wait()

    async def on_meta(self, data: bytes) -> None:
        message = json.loads(data)
        match message.pop("type"):
            case "ending":
                self.ending = message
            case "answer":
                self.on_answer(message["moment"])
            case "trouble":
                self.on_trouble(message["cause"])

    async def _open_app_process(self, width: int = 80, height: int = 24) -> Process:
        environment = {
            name: value
            for name, value in self._build_environment(width, height).items()
            if name in _INHERITED or os.environ.get(name) != value or name.startswith("TEXTUAL_")
        }
        # In a session of its own, Ctrl+C reaches only the server, which first tells the page.
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", *self._arguments),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env={**environment, **self._own_environment},
            start_new_session=True,
        )
        self._stdin = self._process.stdin
        return self._process


async def _ignore(*_: object) -> None:
    pass
