"""Whether the person of this process can see their screen and act on it, and the time in which they could."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

# Someone who has not been confirmed for this long is away.
STALL_SECONDS = 2.0
_PULSE_SECONDS = 0.1

# The person's tab is open but out of sight, or they cannot be reached, or our own side stands still.
Absence = Literal["hidden", "away", "stall"]


class Attendance:
    """While it is `watched`, the person is present only as long as confirmations keep coming.

    So nobody has to report a break: a stalled line, server or app all end the confirmations.
    Moments are those of the system's monotonic clock, which all processes share.
    """

    def __init__(self, monotonic: Callable[[], float] = time.monotonic) -> None:
        self.now = monotonic
        self._is_watched = False
        self._present_until = math.inf
        self._back_at = -math.inf
        self._breaks_ended = 0
        self._reported: Absence = "away"
        self._reported_at = -math.inf
        self._last_absence: Absence | None = None
        self._confirmed_at = monotonic()
        self._counted_to = self._confirmed_at
        self._confirmed_seconds = self._seconds = 0.0
        self.is_by_link = False
        """Whether this process serves someone at a link, who may be a stranger."""
        self.end_is_ours = False
        """Whether it would be our doing, and not the person's, if the process ended now."""

    @contextmanager
    def watched(self) -> Iterator[None]:
        """The person is away until the first confirmation."""
        self._confirmed_seconds, self._is_watched = self.seconds(), True
        self.interrupt()
        try:
            yield
        finally:
            self._confirmed_seconds, self._counted_to = self.seconds(), self.now()
            self._is_watched, self._present_until, self._back_at = False, math.inf, -math.inf

    def confirm(self, moment: float) -> None:
        """The person has been shown all that was drawn before `moment`, and can reach us."""
        now = self.now()
        if now >= moment + STALL_SECONDS:
            return
        if now >= self._present_until:
            self._breaks_ended, self._last_absence = self.breaks, self.absence
            self._reported_at = -math.inf
            self._back_at = self._counted_to = now
        elif moment > self._counted_to:
            self._confirmed_seconds += moment - self._counted_to
            self._counted_to = moment
        self._confirmed_at, self._present_until = moment, moment + STALL_SECONDS

    def interrupt(self, absence: Absence = "away") -> None:
        """The person is known not to see the screen. Repeat this while it lasts, or it is a stall."""
        if absence == "hidden":
            self._breaks_ended = self.breaks
        self._present_until, self._reported, self._reported_at = -math.inf, absence, self.now()

    async def watch_own_terminal(self, is_covered: Callable[[], bool]) -> None:
        """Without a line in between, only this process can stall."""
        with self.watched():
            while True:
                # Stale after a stall, so the keys that waited in it are read before the person is back.
                moment = self.now()
                await asyncio.sleep(_PULSE_SECONDS)
                if is_covered():
                    self.interrupt()
                else:
                    self.confirm(moment)

    @property
    def is_present(self) -> bool:
        return self.now() < self._present_until

    @property
    def absence(self) -> Absence | None:
        if self.is_present:
            return None
        return self._reported if self.now() < self._reported_at + STALL_SECONDS else "stall"

    @property
    def is_in_reach(self) -> bool:
        """Someone who looks at another tab has had no break, and keeps their turn in a queue."""
        return self.absence in (None, "hidden")

    def absence_since(self, moment: float) -> Absence | None:
        """The latest, which may be over."""
        return None if self.present_since(moment) else self.absence or self._last_absence

    def present_since(self, moment: float) -> bool:
        """With no break, however short."""
        return self.is_present and self._back_at <= moment

    def has_seen(self, moment: float) -> bool:
        return self.is_present and (not self._is_watched or self._confirmed_at >= moment)

    @property
    def breaks(self) -> int:
        """How many have begun."""
        return self._breaks_ended + (not self.is_in_reach)

    def seconds(self) -> float:
        """A monotonic clock. What it counted before a break was noticed, it gives back by standing still."""
        if self.is_present:
            ahead = self.now() - self._counted_to
            self._seconds = max(self._seconds, self._confirmed_seconds + ahead)
        return max(self._seconds, self._confirmed_seconds)

    @property
    def seconds_in_doubt(self) -> float:
        """The part of `seconds` that may yet be given back."""
        return self.seconds() - self._confirmed_seconds if self._is_watched else 0.0


# A process has one screen, and so one person.
attendance = Attendance()
