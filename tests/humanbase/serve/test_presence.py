"""Whose doing an absence is, from the server's beat to a web attempt, on a clock that the test turns."""

import asyncio
from types import SimpleNamespace

import pytest

from humanbase.benchmark.attendance import Attendance
from humanbase.serve import presence
from humanbase.web.attempt import presence as attempt_presence
from humanbase.web.attempt.presence import GRACE_SECONDS, Connection
from sessions.record.clock import StoppableTime
from tests.support.recording import FakeTime

LONG = 3 * GRACE_SECONDS


class Link(presence.Presence):
    """The real rules of both processes. It stands in for the pipe between them, and for the page."""

    _page_id, _grace, _new_terminal, _follow = "", GRACE_SECONDS, None, None

    def __init__(self, time):
        super().__init__()
        self.time, self.attendance = time, Attendance(time)
        self._time = StoppableTime(time)
        self.ends, self.hidden, self.summaries = [], [], []
        self.connection = Connection(
            self.attendance,
            on_away=lambda _: None,
            on_gone=lambda: self.ends.append("lost"),
            on_focus=None,
            on_hidden=self.hidden.append,
            on_summary=self.summaries.append,
        )
        self.connection.set_away(True)
        self._terminal = SimpleNamespace(tell=self._pass_on, end=lambda: asyncio.sleep(0))
        self._tab = self.tab = SimpleNamespace(fits=True, is_hidden=False, tell=lambda *_: None)

    def _pass_on(self, kind, moment=None):
        if kind == "seen":
            self.attendance.confirm(moment)
        elif kind in ("away", "hidden"):
            self.attendance.interrupt(kind)
        elif kind == "gone":
            self.ends.append("gone")

    async def goes_on(self, seconds, *, page_answers=True, server_runs=True):
        for _ in range(round(seconds / presence.BEAT_SECONDS)):
            self.time.seconds += presence.BEAT_SECONDS
            if server_runs:
                self._hear() if page_answers else self._keep_time()
            self.connection.set_away(not self.attendance.is_present)
            await asyncio.sleep(0)

    async def end(self):
        """Returns the number of disconnections on record."""
        self._last_word = "absent"
        await self._end_terminal()
        self.connection.close()
        return self.summaries[-1].disconnections


@pytest.fixture
async def link(monkeypatch):
    time = FakeTime()
    monkeypatch.setattr(presence, "time", SimpleNamespace(monotonic=time))
    one_turn = SimpleNamespace(sleep=lambda _: asyncio.sleep(0), create_task=asyncio.create_task)
    monkeypatch.setattr(attempt_presence, "asyncio", one_turn)
    made = Link(time)
    with made.attendance.watched():
        await made.goes_on(5)
        yield made


@pytest.mark.parametrize("is_waiting", [False, True])
async def test_a_hidden_tab_stops_the_clock_but_keeps_the_task_and_a_paid_turn(link, is_waiting):
    link._is_waiting, link.tab.is_hidden = is_waiting, True
    timed, paid, breaks = link.attendance.seconds(), link._time(), link.attendance.breaks
    await link.goes_on(LONG)
    assert (link.attendance.is_present, link.attendance.is_in_reach) == (False, True)
    link.tab.is_hidden = False
    await link.goes_on(1)
    assert link.attendance.seconds() - timed <= 1
    assert link._time() - paid == pytest.approx(1 + LONG * is_waiting, abs=1)
    assert (link.ends, link.hidden, link.attendance.breaks) == ([], [LONG], breaks)
    assert await link.end() == 0


async def test_the_task_outlasts_a_long_stall_of_the_server_and_a_later_loss_is_the_persons(link):
    await link.goes_on(LONG)
    await link.goes_on(LONG, server_runs=False)
    assert not link._has_gone()
    await link.goes_on(3, page_answers=False)
    await link.goes_on(1)
    assert (link.ends, link.attendance.is_present) == ([], True)
    await link.goes_on(GRACE_SECONDS + 5, page_answers=False)
    assert (await link.end(), link.ends) == (1, ["lost", "gone"])


async def test_someone_who_gives_up_during_our_stall_has_not_lost_their_connection(link):
    await link.goes_on(LONG, server_runs=False)
    await link.goes_on(GRACE_SECONDS + 5, page_answers=False)
    assert (link._has_gone(), await link.end(), link.ends) == (True, 0, [])


async def test_a_short_stall_does_not_excuse_someone_who_had_already_gone(link):
    await link.goes_on(60, page_answers=False)
    await link.goes_on(5, server_runs=False)
    await link.goes_on(70, page_answers=False)
    assert (await link.end(), link.ends) == (1, ["lost", "gone"])
