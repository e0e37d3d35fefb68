"""Uploads from the person's computer, and downloads to it. The seat's own file dialogs are switched off."""

import asyncio
import mimetypes
import os
import stat
from collections import deque
from pathlib import Path

from playwright.async_api import BrowserContext, Download, FileChooser, FilePayload, Page
from playwright.async_api import Error as BrowserError

from web_tasks.hosting.bridge import until_one_ends
from web_tasks.hosting.channels import Channel

# Playwright takes no more than 50 MiB at once.
LARGEST_MEGABYTES = 50
_LARGEST_BYTES = LARGEST_MEGABYTES * 10**6
# Each chunk waits for the answer "more". A file that filled a slow line would look like a stall.
_CHUNK_BYTES = 2**16
_MOST_FILES = 100


class FileExchange:
    """For one attempt. A download or a request for a file waits here through a dropped connection."""

    def __init__(self, context: BrowserContext) -> None:
        self._downloads: deque[Download] = deque()
        self._chooser: FileChooser | None = None
        self._downloaded = asyncio.Event()
        self._asked = asyncio.Event()
        self._more = asyncio.Event()
        context.on("page", self._watch)
        for page in context.pages:
            self._watch(page)

    def _watch(self, page: Page) -> None:
        page.on("download", self._download_began)
        page.on("filechooser", self._file_wanted)

    def _download_began(self, download: Download) -> None:
        self._downloads.append(download)
        self._downloaded.set()

    def _file_wanted(self, chooser: FileChooser) -> None:
        self._chooser = chooser
        self._asked.set()

    async def serve(self, channel: Channel) -> None:
        await until_one_ends(self._hand_over(channel), self._ask(channel), self._listen(channel))

    async def _hand_over(self, channel: Channel) -> None:
        while True:
            self._downloaded.clear()
            while self._downloads:
                await _send_download(channel, self._downloads[0], self._more)
                self._downloads.popleft()
            await self._downloaded.wait()

    async def _ask(self, channel: Channel) -> None:
        while True:
            self._asked.clear()
            if self._chooser:
                await channel.tell("choose", self._chooser.is_multiple(), _LARGEST_BYTES)
            await self._asked.wait()

    async def _listen(self, channel: Channel) -> None:
        files: list[tuple[str, bytearray]] = []
        while sum(len(content) for _, content in files) <= _LARGEST_BYTES and len(files) <= _MOST_FILES:
            match await channel.hear():
                case bytes(chunk) if files:
                    files[-1][1].extend(chunk)
                    await channel.tell("more")
                case ["more"]:
                    self._more.set()
                case ["file", str(name)]:
                    files.append((name[:255], bytearray()))
                case ["chosen"]:
                    chooser, self._chooser = self._chooser, None
                    if chooser and files:
                        await channel.tell("notice", await _upload(chooser, files))
                    files = []


async def _upload(chooser: FileChooser, files: list[tuple[str, bytearray]]) -> str:
    """The files go to the page from memory: a name is never taken for a path on this machine."""
    payloads = [
        FilePayload(
            name=name,
            mimeType=mimetypes.guess_type(name)[0] or "application/octet-stream",
            buffer=bytes(content),
        )
        for name, content in files
    ]
    try:
        await chooser.set_files(payloads)
    except BrowserError:
        return "The page did not take the file. Click its upload button and try again."
    return ""


async def _send_download(channel: Channel, download: Download, more: asyncio.Event) -> None:
    name = download.suggested_filename
    try:
        path = await download.path()
    except BrowserError:
        await channel.tell("notice", f"The download of {name} failed.")
        return
    content = await asyncio.to_thread(_read_download, path)
    if len(content) > _LARGEST_BYTES:
        await channel.tell("notice", f"{name} was not sent to you: it is over {LARGEST_MEGABYTES} MB.")
    else:
        await channel.tell("download", name)
        for start in range(0, len(content), _CHUNK_BYTES):
            more.clear()
            await channel.send(content[start : start + _CHUNK_BYTES])
            await more.wait()
        await channel.tell("downloaded")
    path.unlink(missing_ok=True)


def _read_download(path: Path) -> bytes:
    """The sandbox can write in this folder, so a link there must not lead us to another file."""
    try:
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            return file.read(_LARGEST_BYTES + 1) if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else b""
    except OSError:
        return b""
