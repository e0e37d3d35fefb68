"""Someone at a link: their newest tab, whether it can be heard, and the terminal that it shows."""

import asyncio
import math
import time
from abc import ABC, abstractmethod

from humanbase.benchmark.attendance import STALL_SECONDS
from humanbase.serve.tab import Tab
from humanbase.tui.patches.app_process import AppProcess
from sessions.record.clock import StoppableTime

# A beat is a moment, which goes to the tab, back, on to the terminal and back. If it comes late, something
# on its way has stalled.
BEAT_SECONDS = 0.5
# A beat also follows what is drawn, so that the terminal soon knows that it was seen.
_LEAST_BEAT_GAP = 0.1
GRACE_SECONDS = 60.0


class Presence(ABC):
    """The terminal outlives a tab, and its run stands still unless we confirm that the person sees it."""

    def __init__(self) -> None:
        self._time = StoppableTime()
        self._turn = asyncio.Lock()
        self._tab: Tab | None = None
        self._terminal: AppProcess | None = None
        self._heard_at = self._awake_since = self._awake_at = time.monotonic()
        self._answered_at = math.inf
        self._dropped_at = self._beat_at = self._confirmed_at = -math.inf
        self._hung_up = self._silence_is_ours = self._away = self._active = self._is_waiting = False
        self._leaving = asyncio.Event()
        self._last_word = "reload"

    @property
    @abstractmethod
    def _page_id(self) -> str:
        """Of the page that a tab should be showing."""

    @property
    @abstractmethod
    def _grace(self) -> float:
        """Seconds of silence after which the person has gone."""

    @abstractmethod
    def _new_terminal(self) -> AppProcess | None:
        """None if the page has no terminal."""

    @abstractmethod
    async def _follow(self, terminal: AppProcess) -> None:
        """Wait for the terminal to end, and go on from there."""

    @property
    def is_leaving(self) -> bool:
        return self._leaving.is_set()

    @property
    def _silence(self) -> float:
        return time.monotonic() - self._heard_at

    def leave(self, last_word: str) -> None:
        self._leaving.set()
        self._last_word = last_word
        self._let_go(last_word)

    async def _beat(self) -> None:
        while not self._has_gone():
            self._keep_time()
            self._send_beat()
            await asyncio.sleep(BEAT_SECONDS)
        self.leave("absent")

    def _has_gone(self) -> bool:
        self._note_own_stall()
        return min(self._silence, self._awake_at - self._awake_since) >= self._grace

    def _note_own_stall(self) -> None:
        """After this process has stood still, the person gets their whole grace again."""
        now = time.monotonic()
        stood_still, self._awake_at = now - self._awake_at, now
        if stood_still > STALL_SECONDS:
            self._awake_since = now
            # If they do not come back, they gave up on us, unless they had been silent for longer before.
            self._silence_is_ours |= stood_still > self._silence / 2
        self._silence_is_ours &= self._silence > STALL_SECONDS

    def _send_beat(self) -> None:
        if self._tab:
            self._beat_at = time.monotonic()
            self._tab.tell("beat", self._beat_at, not self._away, self._tab.is_hidden)

    def _hear(self, moment: float = math.inf) -> None:
        self._heard_at = max(self._heard_at, min(time.monotonic(), moment))
        self._hung_up = False
        self._keep_time()

    def _note_answer(self, moment: float) -> None:
        if self._answered_at == math.inf and time.monotonic() - moment > STALL_SECONDS:
            return  # It waited while the terminal started, which is no stall.
        # First, so that the page hears of every break in which the terminal may have dropped keys.
        self._keep_time()
        self._answered_at = moment
        self._keep_time()

    def _keep_time(self) -> None:
        self._note_own_stall()
        terminal, tab = self._terminal, self._tab
        cut_off = self._hung_up or self._silence > STALL_SECONDS or bool(tab and not tab.fits)
        unseen = cut_off or bool(tab and tab.is_hidden)
        # Nobody has to watch a queue to be paid for it.
        self._time.set_stopped(cut_off if self._is_waiting else unseen)
        if terminal and unseen:
            self._confirmed_at = -math.inf
            if not self._silence_is_ours:
                terminal.tell("away" if cut_off else "hidden")
        elif terminal and self._heard_at > self._confirmed_at:
            self._confirmed_at = self._heard_at
            terminal.tell("seen", moment=self._heard_at)
        if terminal is None:
            self._answered_at = math.inf
        away = unseen or time.monotonic() - self._answered_at > STALL_SECONDS
        if away != self._away:
            self._away = away
            self._send_beat()
            if terminal and not away:
                terminal.tell("back")

    async def connect(self, tab: Tab) -> None:
        """Serve a tab until it closes. The page that was loaded last is the one that counts."""
        async with self._turn:
            earlier = self._tab
            if self.is_leaving:
                tab.close(self._last_word)
            elif earlier and earlier.number > tab.number:
                tab.close("moved")
            elif tab.page_id != self._page_id:
                tab.close("reload")
            else:
                self._let_go("moved" if earlier and earlier.number != tab.number else None)
                self._tab = tab
                await self._attach(tab)
                self._hear()
                if not self._away:
                    self._send_beat()
        try:
            async for message in tab.messages():
                if self._tab is tab:
                    self._take(tab, message)
        finally:
            tab.close()
            if self._tab is tab:
                self._let_go(None)

    def _let_go(self, last_word: str | None) -> None:
        if self._tab:
            self._tab.close(last_word)
        self._tab, self._hung_up = None, self._terminal is not None
        self._keep_time()

    async def _attach(self, tab: Tab) -> None:
        if self._terminal:
            self._follow_window(tab)
        elif terminal := self._new_terminal():
            self._hear()
            terminal.on_answer = self._note_answer
            await terminal.start(tab.width, tab.height)
            self._terminal = terminal
            self._following = asyncio.create_task(self._follow(terminal))

    def _follow_window(self, tab: Tab) -> None:
        if self._terminal and tab.fits:
            self._terminal.tell("resize", width=tab.width, height=tab.height)

    async def _show(self, output: bytes) -> None:
        # Everything is drawn again when the person is back.
        if self._tab and not self._away:
            self._tab.show(output)
            if time.monotonic() - self._beat_at >= _LEAST_BEAT_GAP:
                self._send_beat()

    async def _end_terminal(self) -> None:
        terminal, self._terminal = self._terminal, None
        if terminal:
            if self._last_word == "absent" and not self._silence_is_ours:
                terminal.tell("gone")
            await terminal.end()

    def _take(self, tab: Tab, message: object) -> None:
        match message, self._terminal:
            case ["beat", int(moment) | float(moment), bool(active)], _:
                self._hear(moment)
                self._active |= active
            case ["stdin", str(text), int(moment) | float(moment)], AppProcess() as terminal:
                # Keys that were pressed in a stall arrive when it ends, and would play on unseen.
                if moment <= time.monotonic() - STALL_SECONDS:
                    # The page may not have noticed this stall, and the rest of a word is no use alone.
                    self._dropped_at = time.monotonic()
                    tab.tell("beat", self._dropped_at, False)
                elif moment >= self._dropped_at:
                    self._hear(moment)
                    if not self._away:
                        terminal.type(text)
            case ["resize", dict(window)], AppProcess():
                tab.resize(window)
                self._follow_window(tab)
                self._keep_time()
            case ["focus" | "blur" as kind], AppProcess() as terminal:
                terminal.tell(kind)
