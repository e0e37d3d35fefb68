"""A participant's Textual app in a process of its own. It outlives a tab, so that a refresh loses nothing."""

import asyncio
import contextlib
import json
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Awaitable, Callable, Mapping

from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

from humanbase.participants.journey import Step
from sessions import Player, Study

_STOP_SECONDS = 10
_CRASHED = "The screen stopped because of an unexpected error. Every step that you saw is saved."
# What Python needs to start and to find its log folder. Keys and site passwords stay behind.
_INHERITED = {
    *("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TZ", "XDG_STATE_HOME", "PYTHONPATH", "LD_LIBRARY_PATH"),
    *("SYSTEMROOT", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "TEMP", "TMP"),
}


class Terminal(AppService):
    """Shows one live `step`, or with None the whole journey. `went_on` and `problem` say how a step ended."""

    def __init__(
        self,
        study: Study,
        player: Player,
        step: Step | None,
        environment: Mapping[str, str],
        show: Callable[[bytes], Awaitable[None]],
    ) -> None:
        super().__init__(
            "", write_bytes=show, write_str=_ignore, close=_ignore, download_manager=DownloadManager()
        )
        self.step = step
        self.went_on = False
        self.problem: str | None = None
        self._own_environment = environment
        self._arguments = ["-P", "-m", "humanbase.serve.participant", str(study.folder), player.id]
        if step:
            self._arguments += [step.stage, step.subject]

    def tell(self, kind: str, **details: int) -> None:
        self._write(b"M", json.dumps({"type": kind, **details}).encode())

    def type(self, text: str) -> None:
        self._write(b"D", text.encode(errors="replace"))

    def _write(self, kind: bytes, payload: bytes) -> None:
        # An app that has stopped reading must not make the server wait, or fill its memory.
        pipe = self._stdin
        if pipe and not pipe.is_closing() and pipe.transport.get_write_buffer_size() < 2**20:
            pipe.write(self.encode_packet(kind, payload))  # type: ignore[arg-type]

    async def wait(self) -> None:
        assert self._task is not None
        assert self._process is not None
        await asyncio.shield(self._task)
        if await self._process.wait() and not self.went_on:
            self.problem = self.problem or _CRASHED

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
        match json.loads(data):
            case {"type": "ending", "went_on": bool(went_on)}:
                self.went_on = went_on
            case {"type": "ending", "problem": str(problem)}:
                self.problem = problem

    async def _open_app_process(self, width: int = 80, height: int = 24) -> Process:
        """As textual-serve does it, but with no shell and none of the server's secrets."""
        environment = {
            name: value
            for name, value in self._build_environment(width, height).items()
            if name in _INHERITED or os.environ.get(name) != value or name.startswith("TEXTUAL_")
        }
        # In a session of its own, Ctrl+C reaches only the server, which first tells the page.
        self._process = await asyncio.create_subprocess_exec(
            sys.executable,
            *self._arguments,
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
