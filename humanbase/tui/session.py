"""A person at an open run: its heartbeat, and what the screens do when a step cannot be saved."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Generic, TypeVar

from humanbase.benchmark.live_run import LiveRun, UnseenError
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.dialogs import MessageDialog
from humanbase.tui.presses import PressGuard
from sessions.errors import OutOfTurnError, StorageError
from sessions.record.clock import HEARTBEAT_SECONDS

_Run = TypeVar("_Run", bound=LiveRun, covariant=True)
# How long to wait for another program's lock, during which the screen stands still.
STEP_PATIENCE_SECONDS = 8.0
HEARTBEAT_PATIENCE_SECONDS = 1.0
LEAVING_PATIENCE_SECONDS = 2.0


class RunSession(Generic[_Run]):
    """`over` is set when the run has ended or the person leaves it. A `guided` run is a tutorial."""

    def __init__(self, app: HumanbaseApp, run: _Run, *, guided: bool = False) -> None:
        self.app, self.run, self.guided = app, run, guided
        self.over = asyncio.Event()
        self.taken_over: str | None = None
        self.can_come_back = run.purpose != "demo"

    async def show(self, screens: Coroutine[None, None, object]) -> None:
        """Show them until the session is over, which may happen under any page or dialog. Closes the run."""
        app, depth = self.app, len(self.app.screen_stack)
        try:
            with self._watched():
                await self._until_over(screens)
        finally:
            await app.close_screens_above(depth)
        if self.taken_over:
            message = f"{self.taken_over}\n\nEvery step that you saw here is saved."
            await app.push_screen_wait(MessageDialog("This window has stopped", message))

    async def _until_over(self, screens: Coroutine[None, None, object]) -> None:
        showing, ending = asyncio.create_task(screens), asyncio.create_task(self.over.wait())
        try:
            await asyncio.wait([showing, ending], return_when=asyncio.FIRST_COMPLETED)
            if showing.done():
                showing.result()
            await ending
        finally:
            showing.cancel()
            ending.cancel()

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """The heartbeat belongs to the app, so that it goes on under every dialog."""
        heart = asyncio.create_task(self._keep_time())
        self.app.press_guard = PressGuard(self.run.touch)
        try:
            yield
        finally:
            self.app.press_guard = None
            heart.cancel()
            # Every step is already saved; only the seconds since the last heartbeat are at stake.
            with suppress(StorageError), self.run.study.database.waiting_at_most(LEAVING_PATIENCE_SECONDS):
                try:
                    with suppress(OutOfTurnError):
                        self.before_leaving()
                finally:
                    self.run.close()

    def keep_for_next_time(self) -> None:
        """Record what the person would miss after a kill, such as a half-written note."""

    def before_leaving(self) -> None:
        self.keep_for_next_time()

    def attempt(self, change: Callable[[], object]) -> bool:
        """Whether a change to the run was made and saved. If not, the person has been told why."""
        with self.saving():
            change()
            return True
        return False

    @contextmanager
    def saving(self) -> Iterator[None]:
        """For a change that awaits nothing, since this holds the database."""
        with self.reporting(), self.run.study.database.waiting_at_most(STEP_PATIENCE_SECONDS):
            yield

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except StorageError as error:
            advice = "That step did not happen, and every earlier one is safe. You can try it again."
            self.app.push_screen(MessageDialog("Not saved", f"{error}\n\n{advice}"))
        except UnseenError as error:
            self.app.notify(str(error), title="That step did not happen", severity="warning")
        except OutOfTurnError as error:
            self._lose_run(error)
        if self.run.status != "open":
            self.over.set()

    async def _keep_time(self) -> None:
        while not self.over.is_set():
            self.beat()
            await asyncio.sleep(self.run.seconds_to_next_beat(HEARTBEAT_SECONDS))

    def beat(self) -> None:
        try:
            with self.run.study.database.waiting_at_most(HEARTBEAT_PATIENCE_SECONDS):
                self.keep_for_next_time()
                # In a break the limit may be a moment away for hours, and the beats then come quickly.
                if self.run.attendance.is_present or self.run.seconds_to_next_beat() >= HEARTBEAT_SECONDS:
                    self.run.heartbeat()
        except StorageError as error:
            self.app.clear_notifications()
            self.app.notify(str(error), title="Cannot save just now", severity="warning")
        except OutOfTurnError as error:
            self._lose_run(error)
        if self.run.status != "open":
            self.over.set()

    def _lose_run(self, error: OutOfTurnError) -> None:
        if self.run.status == "open":
            self.taken_over = str(error)
        self.over.set()
