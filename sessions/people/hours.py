"""The time that people are owed for: their runs, and the reading and answering around them."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from sessions.people.person import Tombstone, is_pilot, participants
from sessions.people.terms import terms_of
from sessions.record.clock import Clock
from sessions.record.players import Player
from sessions.record.runs import Run
from sessions.record.values import new_id
from sessions.study import Study

SITTING = "sitting"
# Reading a long page takes minutes without a key; a window left open overnight is not paid for.
READING_SECONDS = 600.0
_SAVE_EVERY_SECONDS = 10.0


class VisitTimer:
    """Times one visit, less whatever a run's own clock counted. Call `tick` every few seconds, or never.

    Nothing is stored before `begin`, so that someone who declines leaves no time behind.
    """

    def __init__(self, study: Study, player: Player, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._study = study
        self._player = player
        self._monotonic = monotonic
        self._begun = False
        self._restart()

    def _restart(self) -> None:
        self._id = new_id()
        self._clock = Clock(idle_after=READING_SECONDS, monotonic=self._monotonic)
        # Only missed ticks show that the machine slept.
        self._clock.watched = False
        self._clock.switch("running")
        self._waited = Clock(monotonic=self._monotonic)
        self._waited.watched = True
        self._in_runs_at_start = self._in_runs = self._seconds_in_runs()
        self._saved = 0.0

    def begin(self) -> None:
        if not self._begun:
            self._begun = True
            self._write()

    def touch(self) -> None:
        """The person did something in this window, which makes it the one that counts."""
        if self._clock.state == "stopped":
            self._restart()
            self._write()
        self._clock.touch()

    def tick(self, *, is_waiting: bool = False) -> None:
        self._waited.switch("running" if is_waiting else "stopped")
        self._clock.watched = True
        if abs(self._seconds_outside_runs() - self._saved) >= _SAVE_EVERY_SECONDS:
            self.save()

    def save(self) -> None:
        if not self._begun or self._clock.state == "stopped":
            return
        latest = self._study.records.latest(SITTING, self._player.id)
        if latest and latest.data["sitting"] == self._id:
            self._write()
        else:
            # A second window has taken over, and the same minutes must not be paid twice.
            self._clock.switch("stopped")

    def _write(self) -> None:
        seconds = self._seconds_outside_runs()
        with self._study.database.write():
            if self._study.players.find(self._player.id):
                data = {"sitting": self._id, "seconds": seconds}
                if waited := round(min(seconds, self._waited.read().active), 3):
                    data["waited"] = waited
                self._study.records.add(SITTING, self._player.id, data, player_id=self._player.id)
        self._saved = seconds

    def _seconds_outside_runs(self) -> float:
        in_runs = self._seconds_in_runs()
        if in_runs != self._in_runs:
            self._in_runs = in_runs
            self._clock.touch()
        return round(max(0.0, self._clock.read().active - (in_runs - self._in_runs_at_start)), 3)

    def _seconds_in_runs(self) -> float:
        return sum(run.times.wall for run in self._study.runs.find(player_id=self._player.id))


@dataclass(frozen=True)
class HoursRow:
    """Of someone who withdrew, only the total is known."""

    player: str
    pilot: bool
    withdrawn: bool
    run_seconds: float | None
    other_seconds: float | None
    payable_seconds: float
    hours: float
    hourly_pay: float | None
    currency: str
    pay: float | None


def payable_seconds(study: Study, player: Player, runs: Iterable[Run] | None = None) -> float:
    """Active time in every run, tutorials too, and the time around them. Pauses and idling are unpaid.

    A caller that has read all their runs may give them.
    """
    return round(sum(_in_runs_and_around(study, player, runs)), 3)


def seconds_waited(study: Study, player: Player) -> float:
    """The part of their payable time that they spent in a queue."""
    return sum(_by_sitting(study, player, "waited").values())


def pay_for(seconds: float, hourly_rate: float) -> float:
    exact = Decimal(str(hourly_rate)) * Decimal(str(seconds)) / 3600
    return float(exact.quantize(Decimal("0.01"), ROUND_HALF_UP))


def payable_parts(study: Study, player: Player) -> dict[str, float]:
    """The same seconds, by the id of the run or visit."""
    by_run = {run.id: run.times.active for run in study.runs.find(player_id=player.id)}
    return by_run | _by_sitting(study, player)


def hours_rows(study: Study) -> list[HoursRow]:
    rows = []
    for player in participants(study):
        parts = _in_runs_and_around(study, player)
        rows.append(_row(study, player.id, player.name, is_pilot(player), round(sum(parts), 3), parts))
    rows += [
        _row(study, left.key, left.player, left.pilot, left.seconds, None)
        for left in Tombstone.all(study).values()
    ]
    return sorted(rows, key=lambda row: row.player)


def _row(
    study: Study, player_id: str, name: str, pilot: bool, seconds: float, parts: tuple[float, float] | None
) -> HoursRow:
    rate = terms_of(study, player_id).hourly_pay
    pay = None if rate is None else pay_for(seconds, rate)
    in_runs, other = parts or (None, None)
    hours = round(seconds / 3600, 4)
    return HoursRow(
        name, pilot, parts is None, in_runs, other, seconds, hours, rate, study.protocol.currency, pay
    )


def _in_runs_and_around(
    study: Study, player: Player, runs: Iterable[Run] | None = None
) -> tuple[float, float]:
    in_runs = sum(run.times.active for run in runs or study.runs.find(player_id=player.id))
    return round(in_runs, 3), seconds_outside_runs(study, player)


def seconds_outside_runs(study: Study, player: Player) -> float:
    return round(sum(_by_sitting(study, player).values()), 3)


def _by_sitting(study: Study, player: Player, figure: str = "seconds") -> dict[str, float]:
    history = study.records.history(SITTING, player.id)
    return {record.data["sitting"]: record.data.get(figure, 0.0) for record in history}
