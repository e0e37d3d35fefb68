"""One person at their link: their visit, and the terminal of a live screen."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from humanbase.benchmark.interface import Pane, find_benchmark
from humanbase.benchmark.resources import resources_of
from humanbase.participants.pages import LEAVE, NEXT, QUEUE, STOP, Page
from humanbase.participants.visit import CHECK_SECONDS, Visit
from humanbase.serve.desks import Claim
from humanbase.serve.presence import GRACE_SECONDS, Presence
from humanbase.tui.patches.app_process import AppProcess
from sessions import Player, Study

_BETWEEN_PAGES_SECONDS = 15.0
# Time for the few questions between a tutorial and the runs.
_BETWEEN_SCREENS_SECONDS = 120.0
# A page that has been given a desk asks for its screen at once.
_ASKING_SECONDS = 2.0
IDLE_DESK_SECONDS = 15 * 60
# That page has no socket, and its buttons mean nothing to a new visit.
_READING_A_PROBLEM_SECONDS = 3600.0
_CRASHED = "The screen stopped because of an unexpected error."
_SAVED = "Every step that you saw is saved."


class Attendee(Presence):
    """The record may be locked for seconds, so the constructor and every use of the visit run in a thread."""

    def __init__(self, folder: Path, player: Player, panes: Mapping[str, Pane]) -> None:
        super().__init__()
        self._panes = panes
        self.on_trouble: Callable[[str], None] = lambda _: None
        # Opened afresh, so that an edit to the protocol holds from the next visit on.
        study = Study(folder)
        try:
            self.visit = Visit(study, player, self._is_here, by_link=True, monotonic=self._time)
        except BaseException:
            study.close()
            raise
        self._page_is_new = True
        self._has_desk, self._place, self._has_drawn = False, 0, False
        self._seated_at = self._screen_ended_at = self._active_at = -math.inf

    def _is_here(self, benchmark: str) -> bool:
        return benchmark in self._panes or find_benchmark(benchmark).by_link

    @property
    def pane(self) -> Pane | None:
        live = self.visit.page.live
        return self._panes.get(live.part.benchmark) if live and live.part else None

    @property
    def is_connected(self) -> bool:
        nearby = self._silence < _BETWEEN_PAGES_SECONDS
        return not self.is_leaving and (self._terminal is not None or (nearby and not self.visit.page.final))

    @property
    def claim(self) -> Claim | None:
        """None if the person needs no desk now."""
        now = time.monotonic()
        is_between = self._has_desk and now < self._screen_ended_at + _BETWEEN_SCREENS_SECONDS
        if not self.is_connected or not (
            self.visit.page.live or (is_between and self.visit.has_more_screens)
        ):
            return None
        opening = not self._has_drawn if self._terminal else now < self._seated_at + _ASKING_SECONDS
        return Claim(first=self.visit.has_begun, opening=opening, has_pane=self._is_in_pane_part)

    @property
    def needs_pane_soon(self) -> bool:
        return self.is_connected and self._is_in_pane_part

    @property
    def _is_in_pane_part(self) -> bool:
        return self.visit.part is not None and self.visit.part.benchmark in self._panes

    @property
    def keeps_place(self) -> bool:
        """Whether they are here in a way that leaves no sign of life in the record."""
        return self.is_connected and (self._place > 0 or self.visit.is_reading_consent)

    def stand(self, *, has_desk: bool, place: int) -> None:
        """`place` is their number in a queue, or 0. Someone with a desk may still wait for a browser."""
        if has_desk and not self._has_desk:
            self._seated_at = time.monotonic()
        has_moved = place and place != self._place
        self._has_desk, self._place = has_desk, place
        if self._tab and self._tab.page_id == QUEUE:
            if has_desk:
                self._let_go("reload")
            elif has_moved:
                self._tab.tell("place", place)

    def make_way_if_idle(self) -> None:
        """As if they had pressed Stop."""
        idle = time.monotonic() - max(self._active_at, self._seated_at)
        if self._terminal and idle > IDLE_DESK_SECONDS:
            self._terminal.tell("gone")
            self._terminal.tell("quit")

    def note_request(self) -> None:
        """A request shows that someone without a screen is still there."""
        if not self._terminal:
            self._hear()

    @property
    def page(self) -> Page:
        must_wait = self.visit.page.live and not self._has_desk
        return self.visit.pages.queue(self._place or 1) if must_wait else self.visit.page

    @property
    def _page_id(self) -> str:
        return self.page.id

    @property
    def _grace(self) -> float:
        if self.visit.page.name == "problem":
            return _READING_A_PROBLEM_SECONDS
        return self.pane.grace_seconds if self.pane else GRACE_SECONDS

    async def refresh(self) -> None:
        """A page that has been shown before may be out of date, so it is read from the record again."""
        async with self._turn:
            if not (self._terminal or self.is_leaving):
                self._hear()
                if not self._page_is_new:
                    await asyncio.to_thread(self.visit.refresh)
            self._page_is_new = False

    async def answer(self, page_id: str, button: str, given: str) -> None:
        async with self._turn:
            if self._terminal or self.is_leaving:
                return
            if self.visit.page.live:
                if page_id != QUEUE or button not in (STOP, LEAVE):
                    return
                page_id = self.visit.page.id
            self._hear()
            await asyncio.to_thread(self.visit.answer, page_id, button, given)
            self._page_is_new = True

    async def check(self) -> None:
        """Count the time, and leave if the coordinator has ended the visit."""
        async with self._turn:
            if not self.is_leaving and await asyncio.to_thread(self._tick):
                self.leave("reload")

    def _tick(self) -> bool:
        if self._active:
            self._active, self._active_at = False, time.monotonic()
            self.visit.touch()
        self._is_waiting = bool(self._place) or self.visit.waits_in_run()
        if self._is_waiting:
            self._active_at = time.monotonic()
            self.visit.wait()
        self.visit.tick()
        return self.visit.interrupt()

    async def attend(self) -> None:
        """Returns when the person has gone, and their process with them."""
        beating = asyncio.create_task(self._beat())
        try:
            while not self.is_leaving:
                try:
                    await asyncio.wait_for(self._leaving.wait(), CHECK_SECONDS)
                except TimeoutError:
                    await self.check()
        finally:
            beating.cancel()
            self.leave(self._last_word)
            async with self._turn:
                await self._end_terminal()
                await asyncio.to_thread(self.visit.close)
                await asyncio.to_thread(self.visit.study.close)

    def _new_terminal(self) -> AppProcess | None:
        if (step := self.page.live) is None:
            return None
        self._has_drawn = False
        folder, player_id = str(self.visit.study.folder), self.visit.player.id
        arguments = ["humanbase.serve.participant", folder, player_id, step.stage, step.subject]
        variables = self.pane.environment(player_id) if self.pane else {}
        if step.part:
            resources = resources_of(find_benchmark(step.part.benchmark))
            variables = variables | resources.variables(self.visit.study)
        terminal = AppProcess(arguments, variables, self._show)
        terminal.on_trouble = self.on_trouble
        return terminal

    async def _show(self, output: bytes) -> None:
        self._has_drawn = True
        await super()._show(output)

    async def _follow(self, terminal: AppProcess) -> None:
        exit_code = await terminal.wait()
        went_on, problem = terminal.ending.get("went_on"), terminal.ending.get("problem")
        async with self._turn:
            if self._terminal is not terminal or self.is_leaving:
                return
            self._terminal, self._screen_ended_at = None, time.monotonic()
            self.note_request()
            if problem or (exit_code and not went_on):
                kept = self.pane.kept_when_stopped if self.pane else _SAVED
                await asyncio.to_thread(self.visit.fail, problem or f"{_CRASHED} {kept}")
            else:
                await asyncio.to_thread(self.visit.answer, self.visit.page.id, NEXT if went_on else STOP)
            self._page_is_new = True
            self._let_go("reload")
