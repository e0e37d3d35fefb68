"""What happens to an attempt because of other players, or because its copy of a site is lost."""

import asyncio
import math
import time

from humanbase.benchmark.attendance import attendance
from humanbase.formats import counted
from humanbase.web.attempt.attempt import Attempt
from humanbase.web.attempt.browser_source import BrowserHost
from humanbase.web.attempt.site_use import SiteUse
from web_tasks.browser.activity import Activity

LONG_PAUSE_SECONDS = 300.0
WARNING_SECONDS = 60.0
_LOOK_SECONDS = 0.5
_GIVEN_BACK = "After a long pause, your place was given to someone who was waiting."


class Oversight:
    def __init__(self, attempt: Attempt, use: SiteUse, host: BrowserHost) -> None:
        self._attempt, self._use, self._host = attempt, use, host
        self._noted: set[str] = set()
        self.ended_long_pause = False

    async def until_ended(self) -> None:
        self._use.on_news = self._follow_news
        self._follow_news()
        watching = asyncio.create_task(self._end_long_pause())
        try:
            await self._attempt.ended()
        finally:
            watching.cancel()

    def _follow_news(self) -> None:
        """A noted fault sends a failure to review."""
        news = self._use.news
        faults = [
            f"Someone else changed the site {site} before or during the task." for site in news.affected
        ]
        for fault in filter(None, [*faults, news.lost]):
            if fault not in self._noted and self._attempt.outcome is None:
                self._noted.add(fault)
                self._attempt.acted(Activity("site_fault", fault))
        if news.lost:
            self._attempt.lost(news.lost)

    async def _end_long_pause(self) -> None:
        """Someone who is idle has paused without saying so."""
        attempt, active = self._attempt, -1.0
        moved_at = free_at = time.monotonic()
        while not attempt.is_over:
            now = time.monotonic()
            if attempt.times.active != active:
                active, moved_at = attempt.times.active, now
            is_still = now - moved_at > 4 * _LOOK_SECONDS or attempt.paused
            is_wanted = is_still and (self._use.news.awaited or self._host.is_awaited())
            if not is_wanted or attendance.absence == "stall":
                free_at = now
            left = max(moved_at + LONG_PAUSE_SECONDS, free_at + WARNING_SECONDS) - now
            self._use.notice = self._warning(left if is_wanted else None)
            if is_wanted and left <= 0:
                self.ended_long_pause = True
                await attempt.interrupt(_GIVEN_BACK)
            await asyncio.sleep(_LOOK_SECONDS)

    def _warning(self, seconds_left: float | None) -> str | None:
        if seconds_left is not None:
            minutes = counted(max(1, math.ceil(seconds_left / 60)), "minute")
            return f"Someone is waiting for your place. Continue within {minutes}, or this task starts again."
        # Said beforehand too, since they may walk away.
        if self._attempt.paused and (self._use.sites or self._host.remote):
            minutes = counted(math.ceil(LONG_PAUSE_SECONDS / 60), "minute")
            return f"If others are waiting, a pause of more than {minutes} makes this task start again."
        return None
