"""One person at their link: their visit, their newest tab, and the terminal of a live screen."""

import asyncio
import math
import time
from collections.abc import Mapping
from pathlib import Path

from humanbase.benchmark import Pane, find_benchmark
from humanbase.participants.pages import NEXT, STOP, Page
from humanbase.participants.visit import CHECK_SECONDS, Visit
from humanbase.serve.tab import Tab, cells
from humanbase.serve.terminal import Terminal
from sessions import Player, Study
from sessions.clock import StoppableTime

BEAT_SECONDS = 0.5
# A tab sends back the time of the last beat that it heard. If that is older than this, the line has stalled.
STALL_SECONDS = 2.0
GRACE_SECONDS = 60.0
_BETWEEN_PAGES_SECONDS = 10.0
# That page has no socket, and its buttons mean nothing to a new visit.
_READING_A_PROBLEM_SECONDS = 3600.0


class Attendee:
    """The record may be locked for seconds, so the constructor and every use of the visit run in a thread."""

    def __init__(self, folder: Path, player: Player, panes: Mapping[str, Pane]) -> None:
        self._panes = panes
        self._time = StoppableTime()
        # Opened afresh, so that an edit to the protocol holds from the next visit on.
        study = Study(folder)
        try:
            self.visit = Visit(study, player, self._is_here, by_link=True, monotonic=self._time)
        except BaseException:
            study.close()
            raise
        self._turn = asyncio.Lock()
        self._tab: Tab | None = None
        self._terminal: Terminal | None = None
        self._heard_at = time.monotonic()
        self._hung_up = self._away = self._active = False
        self._page_is_new = True
        self._leaving = asyncio.Event()
        self._last_word = "reload"

    def _is_here(self, benchmark: str) -> bool:
        return benchmark in self._panes or find_benchmark(benchmark).by_link

    @property
    def pane(self) -> Pane | None:
        live = self.visit.page.live
        return self._panes.get(live.part.benchmark) if live and live.part else None

    @property
    def is_leaving(self) -> bool:
        return self._leaving.is_set()

    @property
    def holds_seat(self) -> bool:
        nearby = self._tab is not None or self._silence < _BETWEEN_PAGES_SECONDS
        return not self.is_leaving and (self._terminal is not None or (nearby and not self.visit.page.final))

    @property
    def _silence(self) -> float:
        return time.monotonic() - self._heard_at

    @property
    def _grace(self) -> float:
        if self.visit.page.name == "problem":
            return _READING_A_PROBLEM_SECONDS
        return self.pane.grace_seconds if self.pane else GRACE_SECONDS

    async def page(self) -> Page:
        """A page that has been shown before may be out of date, so it is read from the record again."""
        async with self._turn:
            if not (self._terminal or self.is_leaving):
                self._hear()
                if not self._page_is_new:
                    await asyncio.to_thread(self.visit.refresh)
            self._page_is_new = False
            return self.visit.page

    async def answer(self, page_id: str, button: str, given: str) -> None:
        async with self._turn:
            if not (self._terminal or self.visit.page.live or self.is_leaving):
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
            self._active = False
            self.visit.touch()
        self.visit.tick()
        return self.visit.interrupt()

    def leave(self, last_word: str) -> None:
        self._leaving.set()
        self._last_word = last_word
        self._let_go(last_word)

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

    async def _beat(self) -> None:
        while self._silence < self._grace:
            if self._tab and self._tab.number is None:
                self._hear()
            elif self._tab:
                self._tab.tell("beat", time.monotonic(), not self._away)
            self._keep_time()
            await asyncio.sleep(BEAT_SECONDS)
        self.leave("absent")

    def _hear(self, moment: float = math.inf) -> None:
        self._heard_at = max(self._heard_at, min(time.monotonic(), moment))
        self._hung_up = False
        self._keep_time()

    def _keep_time(self) -> None:
        away = self._hung_up or self._silence > STALL_SECONDS
        if away != self._away:
            self._away = away
            self._time.set_stopped(away)
            if self._terminal:
                self._terminal.tell("away" if away else "back")

    async def connect(self, tab: Tab) -> None:
        """Serve a tab until it closes. The page that was loaded last is the one that counts."""
        async with self._turn:
            earlier = self._tab
            if self.is_leaving:
                tab.close(self._last_word)
            elif tab.number and earlier and (earlier.number or 0) > tab.number:
                tab.close("moved")
            elif tab.number and tab.page_id != self.visit.page.id:
                tab.close("reload")
            else:
                self._let_go("moved" if earlier and earlier.number != tab.number else None)
                self._tab = tab
                await self._attach(tab)
        try:
            async for message in tab.messages():
                if self._tab is tab:
                    self._take(tab, message)
        finally:
            tab.close()
            if self._tab is tab:
                self._let_go(None)
                if tab.number is None:
                    self.leave("absent")

    def _let_go(self, last_word: str | None) -> None:
        if self._tab:
            self._tab.close(last_word if self._tab.number else None)
        self._tab, self._hung_up = None, self._terminal is not None
        self._keep_time()

    async def _attach(self, tab: Tab) -> None:
        step = self.visit.page.live if tab.number else None
        if self._terminal and (step is None or self._terminal.step is None):
            await self._end_terminal()
        if tab.number is None:
            # That terminal has a visit of its own, which counts the time.
            await asyncio.to_thread(self.visit.close)
        if self._terminal:
            self._terminal.tell("resize", width=tab.width, height=tab.height)
        elif step or tab.number is None:
            player, pane = self.visit.player, self.pane
            environment = pane.environment(player.id) if step and pane else {}
            terminal = Terminal(self.visit.study, player, step, environment, self._show)
            self._hear()
            await terminal.start(tab.width, tab.height)
            self._terminal = terminal
            self._following = asyncio.create_task(self._follow(terminal))
            if self._away:
                terminal.tell("away")
        self._hear()
        if tab.number:
            tab.tell("beat", time.monotonic(), True)

    async def _show(self, output: bytes) -> None:
        # Everything is drawn again when the person is back.
        if self._tab and not self._away:
            self._tab.show(output)

    async def _follow(self, terminal: Terminal) -> None:
        await terminal.wait()
        async with self._turn:
            if self._terminal is not terminal or self.is_leaving:
                return
            self._terminal = None
            if terminal.step is None:
                self.leave("reload")
                return
            if terminal.problem:
                await asyncio.to_thread(self.visit.fail, terminal.problem)
            else:
                button = NEXT if terminal.went_on else STOP
                await asyncio.to_thread(self.visit.answer, self.visit.page.id, button)
            self._page_is_new = True
            self._let_go("reload")

    async def _end_terminal(self) -> None:
        terminal, self._terminal = self._terminal, None
        if terminal:
            await terminal.end()

    def _take(self, tab: Tab, message: object) -> None:
        match message, self._terminal:
            case ["beat", int(moment) | float(moment), bool(active)], _:
                self._hear(moment)
                self._active |= active
            case ["stdin", str(text), int(moment) | float(moment)], Terminal() as terminal:
                # Keys that were pressed in a stall arrive when it ends, and would play on unseen.
                if moment > time.monotonic() - STALL_SECONDS:
                    self._hear(moment)
                    terminal.type(text)
            case ["stdin", str(text)], Terminal() as terminal if tab.number is None:
                terminal.type(text)
            case ["resize", {"width": width, "height": height}], Terminal() as terminal:
                terminal.tell("resize", width=cells(width, 80), height=cells(height, 24))
            case ["focus" | "blur" as kind], Terminal() as terminal:
                terminal.tell(kind)
            case ["ping", str(token)], _:
                tab.tell("pong", token)
