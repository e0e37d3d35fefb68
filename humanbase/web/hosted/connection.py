"""A remote participant's connection during one attempt: it stops the clock, and goes on record."""

import asyncio
import time
from statistics import median

from humanbase.web.attempt import Attempt
from humanbase.web.attempt.events import ConnectionEvent

FIRST_RECORD_AFTER = 3
RECORD_EVERY = 30


class Connection:
    def __init__(self, attempt: Attempt, grace_seconds: float) -> None:
        self._attempt = attempt
        self._grace_seconds = grace_seconds
        self._round_trips: list[float] = []
        self._has_come = False
        self._left_at: float | None = None
        self._drops = 0
        self._seconds_lost = 0.0
        self._grace: asyncio.TimerHandle | None = None

    def set_away(self, away: bool) -> None:
        if away == (self._grace is not None):
            return
        self._attempt.set_away(away)
        if away:
            self._grace = asyncio.get_running_loop().call_later(
                self._grace_seconds, self._attempt.lose, "The connection was lost for too long."
            )
            # Until the page first shows the browser, nothing has been lost.
            if self._has_come:
                self._drops += 1
                self._left_at = time.monotonic()
                self._record()
        else:
            self._has_come = True
            self._end_absence()

    def expect_absence(self) -> None:
        """The screen is about to be cut from our side, which is no disconnection."""
        self._has_come = False

    def note_round_trip(self, seconds: float) -> None:
        self._round_trips.append(seconds)
        if len(self._round_trips) % RECORD_EVERY == FIRST_RECORD_AFTER:
            self._record()

    def note_focus(self, has_focus: bool) -> None:
        self._attempt.note_page_focus(has_focus)

    def close(self) -> None:
        self._end_absence()
        self._record()

    def _end_absence(self) -> None:
        if self._grace:
            self._grace.cancel()
        if self._left_at is not None:
            self._seconds_lost += time.monotonic() - self._left_at
        self._grace = self._left_at = None

    def _record(self) -> None:
        self._attempt.record_connection(
            ConnectionEvent(
                round_trip_ms=round(median(self._round_trips) * 1000, 1) if self._round_trips else None,
                disconnections=self._drops,
                disconnected_seconds=round(self._seconds_lost, 1),
            )
        )
