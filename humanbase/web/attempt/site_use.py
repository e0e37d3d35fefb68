"""One attempt's copies of its sites: waiting for clean ones, saying what it changed, and giving them back."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from humanbase.benchmark.attendance import attendance
from humanbase.web.pools.client import Line, call, hello_with
from humanbase.web.pools.messages import GOODBYE, LONGEST_LINE, Hello, News, Word
from sessions.record.leases import LAPSE_SECONDS
from web_tasks.sites.addresses import Site, SiteDownError, origin
from web_tasks.sites.health import MisnamedSiteError, check_site

WAIT_SECONDS = 0.5
_MOST_COPIES_TRIED = 3
_TAKEN_AWAY = "The task's sites were stopped, or given to someone else."


def place_in_queue(place: int) -> str:
    return f"You are number {place} in the queue. The clock is not running."


def _hang_up_late(calling: asyncio.Future[Line]) -> None:
    if not (calling.cancelled() or calling.exception()):
        calling.result().socket.close()


class SiteUse:
    """The copies are ours for as long as our connection to the study's keeper is open."""

    def __init__(
        self,
        folder: Path,
        who: str,
        sites: dict[str, Site],
        *,
        writes: bool,
        is_person: bool = False,
        ahead: bool = False,
    ) -> None:
        self.sites = sites
        """After `take`, each has the address of its copy."""
        self.news = News()
        self.notice: str | None = None
        """A warning for the player."""
        self.waited = 0.0
        """Seconds in the queue, after the player had asked for the task."""
        self._asked_at = None if ahead else time.monotonic()
        self._folder = folder
        self._hello = hello_with(
            Hello(do="take", who=who, is_person=is_person, writes=writes, ahead=ahead),
            sites.values(),
        )
        self._changed: set[str] = set()
        self._writer: asyncio.StreamWriter | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self._heard = asyncio.Event()
        self.on_news: Callable[[], None] = lambda: None

    @property
    def possibly_affected(self) -> bool:
        """Whether someone else's changes were, or may have been, on one of the copies."""
        return bool(self.news.affected or self.news.lost)

    async def take(self, while_waiting: Callable[[str], Awaitable[None]]) -> None:
        """Wait for a copy of each site that answers. `while_waiting` is called twice a second."""
        for tries_left in reversed(range(_MOST_COPIES_TRIED if self.sites else 0)):
            await self._connect()
            addresses = await self._wait(while_waiting)
            if self._asked_at:
                self.waited = time.monotonic() - self._asked_at
            self.sites = {name: replace(site, url=addresses[name]) for name, site in self.sites.items()}
            if await self._all_answer(may_retry=tries_left > 0):
                return
            self._hang_up()

    def now(self) -> None:
        """The player has asked for the task that this was taken ahead for."""
        self._hello.ahead, self._asked_at = False, self._asked_at or time.monotonic()
        self._say(Word(do="now"))

    def begin(self) -> None:
        """The player is about to see the copies."""
        self._say(Word(do="used"))

    def wrote(self, url: str | None = None) -> None:
        """Say at once that the site at `url`, or every site, may have changed: a kill must not hide that."""
        for name, site in self.sites.items():
            if name not in self._changed and (url is None or origin(url) == origin(site.url)):
                self._changed.add(name)
                self._say(Word(do="changed", site=name))

    def give_back(self) -> None:
        self.on_news = lambda: None
        self._say(Word(do="done"))

    async def replaced(self) -> None:
        """After `give_back`, wait for the resets that it began."""
        await asyncio.gather(*self._tasks[:1], return_exceptions=True)

    def close(self) -> None:
        self.give_back()
        self._hang_up()

    async def _connect(self) -> None:
        calling = asyncio.ensure_future(asyncio.to_thread(call, self._folder, self._hello.model_copy()))
        try:
            line = await asyncio.shield(calling)
        except asyncio.CancelledError:
            # A connection that nobody closes would be given a copy.
            calling.add_done_callback(_hang_up_late)
            raise
        reader, self._writer = await asyncio.open_connection(sock=line.socket, limit=LONGEST_LINE)
        self.news = News()
        self._tasks = [asyncio.create_task(self._listen(reader)), asyncio.create_task(self._beat())]
        if not self._hello.ahead:
            self.now()

    async def _wait(self, while_waiting: Callable[[str], Awaitable[None]]) -> dict[str, str]:
        is_present = True
        while not self.news.lost:
            if self.news.addresses is not None:
                return self.news.addresses
            if self._hello.is_person and is_present != attendance.is_in_reach:
                is_present = not is_present
                self._say(Word(do="present" if is_present else "absent"))
            self._heard.clear()
            try:
                async with asyncio.timeout(WAIT_SECONDS):
                    await self._heard.wait()
            except TimeoutError:
                if names := " and ".join(self.news.waiting_for):
                    await while_waiting(
                        f"Waiting for {names}: {self.news.why}. {place_in_queue(self.news.place)}"
                    )
        raise SiteDownError(self.news.lost)

    async def _all_answer(self, *, may_retry: bool) -> bool:
        for site in self.sites.values():
            try:
                await check_site(site)
            except MisnamedSiteError:
                raise
            except SiteDownError:
                self._say(Word(do="broken", site=site.name))
                # A lone address may never come back, and the player must not wait for that.
                if not (may_retry and site.can_reset and len(site.addresses) != 1):
                    raise
                self._say(Word(do="done"))
                return False
        return True

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        with contextlib.suppress(OSError):
            while (line := await reader.readline()).endswith(b"\n") and line != GOODBYE:
                self._hear(News.model_validate_json(line))
        self._hear(self.news.model_copy(update={"lost": self.news.lost or _TAKEN_AWAY}))

    def _hear(self, news: News) -> None:
        self.news = news
        self._heard.set()
        self.on_news()

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(LAPSE_SECONDS / 6)
            self._say(Word(do="still here"))

    def _say(self, word: Word) -> None:
        if self._writer and not self._writer.is_closing():
            self._writer.write(word.line())

    def _hang_up(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self._writer:
            self._writer.close()
