"""The browser host in a remote participant's process. It holds one of the server's seats."""

import asyncio
import contextlib
import os
import time
from collections.abc import Callable
from typing import Any

from playwright.async_api import BrowserContext

from humanbase.benchmark.attendance import attendance
from humanbase.coordination.limits import ChosenLimits, Machine
from humanbase.web.attempt.browser_source import BrowserHost
from humanbase.web.attempt.site_use import WAIT_SECONDS, place_in_queue
from humanbase.web.by_link import PLAYER_VARIABLE, SEATS_VARIABLE, VIEWER_VARIABLE
from sessions import Study
from sessions.errors import StorageError
from sessions.people.places import in_mid_run
from sessions.record.leases import SEATS, Leases
from sessions.record.values import new_id
from web_tasks.hosting.guard import Guard
from web_tasks.hosting.practice import SandboxedCopy
from web_tasks.hosting.seat import Seat
from web_tasks.hosting.viewer import Viewer, Visitor
from web_tasks.sites.practice import PracticeSites

# A tab that is left open between tasks must not keep others out.
IDLE_SEAT_SECONDS = 300
_RENEW_SECONDS = 5
_LEAST_CORES = 0.25


class RemoteHost(BrowserHost):
    """With a `player_id`, the seat outlasts this process for as long as the server keeps it for them."""

    def __init__(self, study: Study, viewer_name: str, seats: int, player_id: str | None = None) -> None:
        self._seat = Seat()
        practice = PracticeSites(start=SandboxedCopy.start, one_at_a_time=True)
        super().__init__(self._seat, attended=True, confined=True, practice=practice, remote=True)
        self._viewer = Viewer(viewer_name)
        self._study, self._seats = study, seats
        self._leases = Leases(study.folder)
        self._holder, self._is_kept = player_id or new_id(), player_id is not None
        self._guard: Guard | None = None
        self._keeping: asyncio.Task[None] | None = None
        self._changing = asyncio.Lock()
        self._opening: asyncio.Task[Any] | None = None
        self._attempts = 0

    @classmethod
    def from_environment(cls, study: Study) -> "RemoteHost":
        return cls(study, os.environ[VIEWER_VARIABLE], int(os.environ[SEATS_VARIABLE]))

    @classmethod
    def of_participant(cls, study: Study) -> "RemoteHost":
        viewer, seats, player = (
            os.environ[one] for one in (VIEWER_VARIABLE, SEATS_VARIABLE, PLAYER_VARIABLE)
        )
        return cls(study, viewer, int(seats), player)

    def is_awaited(self) -> bool:
        return bool(self._leases.queue(SEATS)[1])

    async def make_way(self) -> None:
        if self.is_awaited():
            async with self._changing:
                if not self._attempts:
                    await self._give_up_seat()

    async def check(self) -> None:
        """The server has checked this machine, and nobody needs a seat to read the instructions."""

    async def start(self, on_progress: Callable[[str], None]) -> None:
        async with self._changing:
            await self._viewer.open()
            if self._keeping is None:
                await self._wait_for_seat(on_progress)
                self._guard = Guard(self._fair_share())
                self._keeping = asyncio.create_task(self._keep_seat())
                on_progress("Opening the browser.")
            self._opening = asyncio.current_task()
            await self._seat.start()

    def began(self, context: BrowserContext, visitor: Visitor) -> None:
        assert self._seat.display
        assert self._guard
        self._guard.listener = visitor
        self._opening = None
        self._attempts += 1
        self._viewer.show(self._seat.display, context, visitor)

    def out_of_sight(self, words: str) -> contextlib.AbstractContextManager[None]:
        return self._viewer.covered(words)

    def ending(self) -> None:
        self._viewer.hide()

    def cleared(self) -> None:
        self._attempts -= 1
        # If the next task has begun already, a new window would cover it.
        if not self._is_working():
            self._seat.prepare_window()

    async def close(self) -> None:
        if self._keeping:
            self._keeping.cancel()
        try:
            await self._viewer.close()
            await super().close()
        finally:
            self._stop_guard()
            if self._keeping and self._is_kept:
                with contextlib.suppress(StorageError):
                    self._leases.keep(self._holder, SEATS)
            elif not self._is_kept:
                self._release()
            self._leases.close()

    async def _wait_for_seat(self, on_progress: Callable[[str], None]) -> None:
        try:
            while place := self._take_turn():
                on_progress(f"Every browser is in use. {place_in_queue(place)}")
                await asyncio.sleep(WAIT_SECONDS)
        except BaseException:
            self._release()
            raise

    def _take_turn(self) -> int:
        most = ChosenLimits.read(self._study).browsers or self._seats
        return self._leases.take_in_turn(
            self._holder,
            SEATS,
            most=most,
            first=in_mid_run(self._study),
            absent=not attendance.is_in_reach,
        )

    def _fair_share(self) -> float:
        """In cores. Half of the machine is left for the sites, the desks and everyone's bursts."""
        in_use = len(self._leases.queue(SEATS)[0])
        return max(_LEAST_CORES, Machine.now().cores / 2 / max(1, in_use))

    def _stop_guard(self) -> None:
        guard, self._guard = self._guard, None
        if guard:
            guard.stop()

    async def _keep_seat(self) -> None:
        used_at = time.monotonic()
        while True:
            await asyncio.sleep(_RENEW_SECONDS)
            with contextlib.suppress(StorageError):
                self._leases.renew(self._holder)
                if self._guard:
                    self._guard.cores = self._fair_share()
            async with self._changing:
                if self._is_working():
                    used_at = time.monotonic()
                elif time.monotonic() - used_at >= IDLE_SEAT_SECONDS:
                    return await self._give_up_seat()

    async def _give_up_seat(self) -> None:
        keeping, self._keeping = self._keeping, None
        if keeping and keeping is not asyncio.current_task():
            keeping.cancel()
        try:
            await self._seat.close()
        finally:
            self._stop_guard()
            self._release()

    def _is_working(self) -> bool:
        """Whether an attempt is being opened, played or graded."""
        return self._attempts > 0 or (self._opening is not None and not self._opening.done())

    def _release(self) -> None:
        with contextlib.suppress(StorageError):  # The lease then ends with this process.
            self._leases.release(self._holder)
