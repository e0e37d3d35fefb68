"""Measures whether a person is at the task: their focus, and by link their connection."""

import asyncio
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median

from humanbase.benchmark.attendance import STALL_SECONDS, Attendance
from humanbase.web.attempt.events import ConnectionEvent

# How long a remote participant may be away before their attempt is interrupted.
GRACE_SECONDS = 120
_TICK_SECONDS = 0.5
FIRST_RECORD_AFTER = 3
RECORD_EVERY = 30


class Focus:
    """Reports each stretch of the task's time in which neither the browser nor the terminal has the focus."""

    def __init__(self, on_stretch: Callable[[int], None]) -> None:
        self._on_stretch = on_stretch
        self._since: float | None = None
        self._terminal_has_it = self._terminal_reports = False
        self._typed_at = -math.inf

    def terminal(self, has_focus: bool) -> None:
        # A terminal that reports no focus always seems to have it, so only its keys count until it loses it.
        self._terminal_reports |= not has_focus
        self._terminal_has_it = has_focus and self._terminal_reports

    def typed(self) -> None:
        self._typed_at = time.monotonic()

    def note(self, browser_has_it: bool, on_task: float) -> None:
        typing = time.monotonic() - self._typed_at < 10
        self.either(browser_has_it or self._terminal_has_it or typing, on_task)

    def either(self, has_focus: bool, on_task: float) -> None:
        """By link both are in one page, which knows whether it has the focus."""
        if not has_focus:
            self._since = on_task if self._since is None else self._since
        elif self._since is not None:
            seconds, self._since = on_task - self._since, None
            self.report(seconds)

    def report(self, seconds: float) -> None:
        if round(seconds) >= 2:
            self._on_stretch(round(seconds))


@dataclass
class Connection:
    """A remote participant's connection during one attempt. `on_summary` gets what is worth recording."""

    attendance: Attendance
    on_away: Callable[[bool], None]
    on_gone: Callable[[], None]
    on_focus: Callable[[bool], None]
    on_hidden: Callable[[float], None]
    on_summary: Callable[[ConnectionEvent], None]
    _round_trips: list[float] = field(default_factory=list)
    _has_come: bool = False
    _is_away: bool = False
    _is_covered: bool = False
    _left_at: float | None = None
    _drops: int = 0
    _seconds_lost: float = 0.0
    _host_delay: float = 0.0
    _over_memory: bool = False
    _grace: asyncio.Task[None] | None = None

    def set_away(self, away: bool) -> None:
        if away == self._is_away:
            return
        self._is_away = away
        if not away:
            self._has_come = True
            self._end_absence()
        self._time_the_grace()
        self.on_away(away)
        # Until the page shows the browser, nothing has been lost.
        if away and self._has_come:
            self._left_at = self.attendance.now()

    def set_covered(self, covered: bool) -> None:
        self._is_covered, self._has_come = covered, False
        self._end_absence()
        self._time_the_grace()

    def present_since(self, moment: float) -> bool:
        return self.attendance.present_since(moment)

    def note_round_trip(self, seconds: float) -> None:
        self._round_trips.append(seconds)
        if len(self._round_trips) % RECORD_EVERY == FIRST_RECORD_AFTER:
            self._summarise()

    def note_host_delay(self, seconds: float) -> None:
        if not self._is_away:
            self._host_delay += seconds

    def note_over_memory(self) -> None:
        self._over_memory = True

    def note_focus(self, has_focus: bool) -> None:
        self.on_focus(has_focus)

    def close(self) -> None:
        self.set_covered(True)
        self._summarise()

    def _end_absence(self) -> None:
        left_at, self._left_at = self._left_at, None
        if left_at is None:
            return
        seconds = self.attendance.now() - left_at
        # The screen is cut a moment after its cause.
        cause = self.attendance.absence_since(left_at - STALL_SECONDS)
        if cause == "hidden":
            self.on_hidden(seconds)
        elif cause != "stall":
            self._drops += 1
            self._seconds_lost += seconds
            self._summarise()

    def _time_the_grace(self) -> None:
        if self._grace:
            self._grace.cancel()
        if self._is_away and not self._is_covered:
            self._grace = asyncio.create_task(self._wait_for_return())

    async def _wait_for_return(self) -> None:
        """A hidden tab is like a pause, and a stall on our side is not the person's doing."""
        waited = 0.0
        while waited < GRACE_SECONDS:
            await asyncio.sleep(_TICK_SECONDS)
            if self.attendance.absence not in ("hidden", "stall"):
                waited += _TICK_SECONDS
        self.on_gone()

    def _summarise(self) -> None:
        self.on_summary(
            ConnectionEvent(
                round_trip_ms=round(median(self._round_trips) * 1000, 1) if self._round_trips else None,
                disconnections=self._drops,
                disconnected_seconds=round(self._seconds_lost, 1),
                host_delay_seconds=round(self._host_delay, 2),
                over_memory=self._over_memory,
            )
        )
