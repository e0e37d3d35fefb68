"""A player's time on a run, on a monotonic clock."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

HEARTBEAT_SECONDS = 5.0
# A watched clock that goes unread for this long was asleep: some systems' monotonic clocks run on in sleep.
SLEEP_SECONDS = 45.0

ClockState = Literal["stopped", "running", "paused"]


@dataclass(frozen=True)
class Times:
    """Seconds so far. Time with the app closed or the machine asleep is in none of them."""

    active: float = 0.0
    idle: float = 0.0
    paused: float = 0.0

    @property
    def wall(self) -> float:
        return round(self.active + self.idle + self.paused, 3)

    @property
    def on_task(self) -> float:
        """What a time limit counts."""
        return self.active + self.idle

    def milliseconds(self) -> tuple[int, int, int]:
        return round(self.active * 1000), round(self.idle * 1000), round(self.paused * 1000)

    @classmethod
    def from_milliseconds(cls, active: int, idle: int, paused: int) -> "Times":
        return cls(active / 1000, idle / 1000, paused / 1000)


class StoppableTime:
    """A monotonic time that stands still while it is stopped. Another thread may stop it."""

    def __init__(self, source: Callable[[], float] = time.monotonic) -> None:
        self._source = source
        self._lost_and_stopped_at: tuple[float, float | None] = (0.0, None)

    def __call__(self) -> float:
        lost, stopped_at = self._lost_and_stopped_at
        return self._source() - lost if stopped_at is None else stopped_at

    def set_stopped(self, stopped: bool) -> None:
        now = self()
        self._lost_and_stopped_at = (self._source() - now, now if stopped else None)


class Clock:
    """Starts stopped.

    With `idle_after` it times a person: only the part of a silence beyond that many seconds is idle,
    and while it is `watched` it must be read every few seconds, since a long gap is taken for sleep.
    """

    def __init__(
        self,
        so_far: Times | None = None,
        *,
        idle_after: float | None = None,
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self.state: ClockState = "stopped"
        self.watched = idle_after is not None
        self._times = so_far or Times()
        self._idle_after = idle_after
        self._monotonic = monotonic
        self._read_at = monotonic()
        self._silence = 0.0

    def switch(self, state: ClockState) -> None:
        self.touch()
        self.state = state

    def touch(self) -> None:
        """The player did something."""
        self.read()
        self._silence = 0.0

    def read(self) -> Times:
        moment = self._monotonic()
        elapsed, self._read_at = moment - self._read_at, moment
        if self.state == "stopped" or (self.watched and elapsed > SLEEP_SECONDS):
            return self._times
        times = self._times
        if self.state == "paused":
            self._times = Times(times.active, times.idle, times.paused + elapsed)
            return self._times
        self._silence += elapsed
        idle = 0.0 if self._idle_after is None else min(elapsed, max(0.0, self._silence - self._idle_after))
        self._times = Times(times.active + elapsed - idle, times.idle + idle, times.paused)
        return self._times
