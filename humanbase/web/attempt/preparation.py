"""All that an attempt needs before its first page: its sites' copies, then a browser, then its logins."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Collection
from typing import Any

from humanbase.benchmark.attendance import attendance
from humanbase.web.attempt.browser_source import BrowserHost
from humanbase.web.attempt.entry import Entry, enter
from humanbase.web.attempt.site_use import WAIT_SECONDS, SiteUse
from humanbase.web.sites import site_settings, sites_of
from sessions import Player, Study
from web_tasks import Task, WebTaskError
from web_tasks.sites.addresses import Site
from web_tasks.sites.miniwob import miniwob_site
from web_tasks.suites.miniwob.suite import MINIWOB
from web_tasks.suites.practice.suite import PRACTICE_SITE

# Copies that were taken ahead are kept this long from someone who waits for them.
AHEAD_SECONDS = 20.0
# A login may not last much longer.
_STALE_SECONDS = 240.0
_ABSENT_SECONDS = 3.0
# A shorter wait for a site is not worth a person's place at a hosted browser.
KEEP_SEAT_SECONDS = 10.0

Progress = Callable[[str], None]


class Preparation:
    """It begins at once. With `after`, it is done ahead of the player's wish, once those have ended.

    `fault` says what was wrong with a site, if anything.
    """

    def __init__(
        self,
        study: Study,
        host: BrowserHost,
        player: Player,
        task: Task,
        after: Collection[asyncio.Future[Any]] | None = None,
    ) -> None:
        self.player, self.task = player, task
        self.sites = sites_of(task, site_settings(study, player.name))
        self._is_ahead = after is not None
        self.use = SiteUse(
            study.folder,
            player.name,
            dict(self.sites),
            writes=task.writes,
            is_person=player.kind == "human",
            ahead=self._is_ahead,
        )
        self.entry = Entry()
        self.fault: str | None = None
        self._host = host
        self._held = contextlib.AsyncExitStack()
        self._on_progress: Progress = lambda _: None
        self._on_waiting: Progress = lambda _: None
        self._gave_way = False
        self._waits_since: float | None = None
        self._working = asyncio.create_task(self._work(after or ()))
        self._watching = asyncio.create_task(self._watch())

    @property
    def is_sound(self) -> bool:
        """Whether what was done ahead can still be used."""
        has_failed = self._working.done() and (self._working.cancelled() or self._working.exception())
        return not (self._gave_way or has_failed or self.fault or self.use.possibly_affected)

    async def finish(self, on_progress: Progress, on_waiting: Progress) -> bool:
        """False if it gave way to someone else meanwhile, and must be begun again."""
        self._on_progress, self._on_waiting, self._is_ahead = on_progress, on_waiting, False
        self.use.now()
        await asyncio.wait([self._working])
        if self._gave_way:
            return False
        self._watching.cancel()
        self._working.result()
        if not self.fault:
            # What was prepared long ago may have lost its browser.
            await self._host.start(on_progress)
        return True

    async def release(self) -> None:
        """Give everything back. `use.replaced` then waits for the resets."""
        if self._watching is not asyncio.current_task():
            self._watching.cancel()
        self._working.cancel()
        self.use.give_back()
        await asyncio.gather(self._working, return_exceptions=True)
        await self._held.aclose()

    async def close(self) -> None:
        try:
            await self.release()
        finally:
            self.use.close()

    async def _work(self, after: Collection[asyncio.Future[Any]]) -> None:
        try:
            await self.use.take(self._while_waiting)
        except WebTaskError as error:
            self.fault = str(error)
            return
        finally:
            self.sites |= self.use.sites
        # A hosted browser reaches the sites of only one task at a time.
        if after:
            await asyncio.wait(after)
        await self._host.start(lambda text: self._on_progress(text))
        if PRACTICE_SITE in self.task.sites:
            address = await self._held.enter_async_context(self._host.practice.fresh())
            self.sites[PRACTICE_SITE] = Site(PRACTICE_SITE, address)
        if MINIWOB in self.task.sites:
            self.sites[MINIWOB] = Site(MINIWOB, self._held.enter_context(miniwob_site()))
        try:
            self.entry = await enter(self._host, self.task, self.sites, lambda text: self._on_progress(text))
        except WebTaskError as error:
            self.fault = str(error)

    async def _while_waiting(self, text: str) -> None:
        if not self._is_ahead:
            self._on_waiting(text)
            self._waits_since = self._waits_since or time.monotonic()
            if time.monotonic() - self._waits_since >= KEEP_SEAT_SECONDS:
                await self._host.make_way()

    async def _watch(self) -> None:
        """Nobody is kept waiting for copies whose player is not about to use them."""
        taken_at = present_at = time.monotonic()
        while not self._gave_way:
            await asyncio.sleep(WAIT_SECONDS)
            now = time.monotonic()
            taken_at = now if self.use.sites and self.use.news.addresses is None else taken_at
            present_at = now if attendance.is_in_reach else present_at
            longest = AHEAD_SECONDS if self.use.news.awaited else _STALE_SECONDS
            is_absent = self.use.news.awaited and now - present_at > _ABSENT_SECONDS
            self._gave_way = is_absent or (self._is_ahead and now - taken_at > longest)
        await self.close()
