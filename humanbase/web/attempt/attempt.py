"""One player's attempt at one web task."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page

from humanbase.benchmark.live_run import UnseenError
from humanbase.errors import explain
from humanbase.formats import duration
from humanbase.web.attempt.attempt_browser import AttemptBrowser
from humanbase.web.attempt.conclusion import APP_CLOSED, STOPPED_BY_US, Conclusion
from humanbase.web.attempt.earlier_tries import CONNECTION_LOST
from humanbase.web.attempt.ending import AttemptEnd
from humanbase.web.attempt.events import (
    ACTION,
    DRAFT,
    FIRST_ACTION,
    STEP,
    ActivityEvent,
    AttemptOutcome,
    ConnectionEvent,
    Limits,
    StartEvent,
)
from humanbase.web.attempt.presence import Connection, Focus
from humanbase.web.attempt.site_use import SiteUse
from sessions import StudyError
from sessions.record.clock import Times
from sessions.record.values import Json
from web_tasks import Answer, Judge, Kind, TextAnswer, WebTaskError
from web_tasks.browser.activity import Activity
from web_tasks.browser.confinement import require_on_site
from web_tasks.browser.recorded import RecordedContext
from web_tasks.browser.steps import Step
from web_tasks.browser.tabs import Tab

TICK_SECONDS = 0.5
STRAY_WINDOW = "That new window is not recorded and does not count. Close it, and use a new tab."


class Attempt:
    """Made by `WebSession.open`. It ends once: every way of ending it again returns the first outcome.

    The player asks and the browser reports. Only this class moves the run's clock or ends it.
    """

    def __init__(
        self,
        conclusion: Conclusion,
        browser: AttemptBrowser,
        use: SiteUse,
        limits: Limits,
        judge: Judge | None,
    ) -> None:
        runs = conclusion.study.runs
        self.run_id = conclusion.run.id
        self.retry_of = runs.get(self.run_id).retry_of
        self.is_repeated = bool(conclusion.run.earlier_tries.runs)
        self.purpose = conclusion.run.purpose
        self.task = browser.view
        self.limits = limits
        self.steps = 0
        self.draft: Json | None = None
        self.notice: str | None = None
        self.paused = False
        self.away = False
        """A remote participant cannot see the browser, so the clock is stopped."""
        self.extra_result = conclusion.extra_result
        """Figures that a client adds to the run's result, such as a model's tokens."""
        self._conclusion = conclusion
        self._run = conclusion.run
        self._browser = browser
        self._use = use
        self._end = AttemptEnd(conclusion, browser, use, judge, self._stop_play)
        self._focus = Focus(lambda seconds: self.acted(Activity("unfocused", "", count=seconds)))
        self._connection = Connection(
            self._run.attendance,
            on_away=self._set_away,
            on_gone=lambda: self._end.without_answer("interrupted", CONNECTION_LOST),
            on_focus=self._note_page_focus,
            on_hidden=self._note_hidden,
            on_summary=self._record_connection,
        )
        self._has_acted = False
        self._loops: list[asyncio.Task[None]] = []
        if self.retry_of and (draft := runs.last_event(self.retry_of, DRAFT)):
            self.save_draft(draft.data)

    async def begin(self, on_progress: Callable[[str], None]) -> None:
        await self._browser.set_up(self, on_progress, self._page_ended)
        self.task = self._browser.view
        satisfied = self._browser.already_satisfied
        affected = self._use.possibly_affected or satisfied
        start = StartEvent(**asdict(self.task), possibly_affected=affected, already_satisfied=satisfied)
        self._run.note_event(start.kind, start)
        self._run.start_clock()
        # Apart, so that a browser that hangs cannot stop the heartbeat or the time limit.
        self._loops = [asyncio.create_task(self._keep_time()), asyncio.create_task(self._keep_looking())]
        self._browser.host.began(self.page.context, self._connection)

    @property
    def tabs(self) -> list[Tab]:
        return self._browser.recorded.tabs.listing()

    @property
    def page(self) -> Page:
        return self._browser.page

    @property
    def times(self) -> Times:
        """Over all the task's tries."""
        return self._run.times

    @property
    def wording(self) -> str:
        return self._browser.wording

    @property
    def recorded(self) -> RecordedContext:
        return self._browser.recorded

    @property
    def is_over(self) -> bool:
        """True from the moment that it ends, while `outcome` waits for the grade."""
        return self._end.has_begun

    @property
    def outcome(self) -> AttemptOutcome | None:
        return self._end.outcome

    def lacks_answer(self, answer: Answer) -> bool:
        """Whether the task asks a question and this leaves it unanswered, which is worth confirming."""
        return self._conclusion.task.kind is Kind.RETRIEVE and answer == TextAnswer()

    @property
    def seconds_left(self) -> float | None:
        return self._run.seconds_left

    @property
    def remote(self) -> bool:
        return self._browser.host.remote

    def touch(self) -> None:
        self._run.touch()
        self._focus.typed()

    def note_terminal_focus(self, has_focus: bool) -> None:
        self._focus.terminal(has_focus)

    def pause(self) -> None:
        """Thinking about the task is work, so a pause hides it."""
        if self._loops and not self.paused:
            self._set_clock(paused=True, away=self.away)
            self._browser.hide()

    def resume(self) -> None:
        if self.paused:
            self._set_clock(paused=False, away=self.away)
            self._browser.reveal()

    async def select_tab(self, number: int) -> None:
        tabs = self._browser.recorded.tabs
        page = next((page for page in tabs.pages if tabs.number(page) == number), None)
        if page is None:
            raise WebTaskError(f"There is no tab {number}; choose one of the open tabs.")
        with contextlib.suppress(BrowserError):
            await page.bring_to_front()
        self._browser.recorded.use(page)

    async def goto(self, url: str) -> None:
        if self._browser.confined_to is not None:
            require_on_site(url, self._browser.confined_to)
        await self.page.goto(url, wait_until="domcontentloaded")

    async def settle(self, seconds: float) -> None:
        """Wait until the pages have what they asked for, but no longer than `seconds`."""
        await self._browser.recorded.network.settle(seconds, everything=True)
        await self._browser.logins.settle()

    async def end_steps(self) -> None:
        """Commit a person's steps so far, and record no later one."""
        if person := self._browser.recorded.person:
            await person.end()

    def save_draft(self, data: Json) -> None:
        if data != self.draft and not self.is_over:
            self._run.add(DRAFT, data)
            self.draft = data

    def record_step(self, data: Json) -> None:
        """Commit an agent's step. One that arrives after the end, as at a time limit, is dropped."""
        if not self.is_over:
            self.on_activity(deliberate=True)
            self._run.add(STEP, {key: self._browser.masker.data(value) for key, value in data.items()})
            self.steps += 1

    async def submit(self, answer: Answer) -> AttemptOutcome:
        """If the answer cannot be committed, this raises and the attempt stays open."""
        if not self.is_over and (self.away or not self._run.attendance.is_present):
            raise UnseenError
        self._end.with_answer(answer)
        return await self.ended()

    async def give_up(self, reason: str = "") -> AttemptOutcome:
        self._end.without_answer("gave_up", reason)
        return await self.ended()

    async def report_problem(self, text: str) -> AttemptOutcome:
        self._end.without_answer("problem", text)
        return await self.ended()

    async def time_out(self, reason: str = "The step limit was reached.") -> AttemptOutcome:
        self._end.without_answer("timed_out", reason)
        return await self.ended()

    async def interrupt(self, reason: str | None = None) -> AttemptOutcome:
        """Without a reason, it is that this process is ending."""
        attendance = self._run.attendance
        if reason is None and attendance.end_is_ours:
            self._end.without_answer("interrupted", STOPPED_BY_US, by_us=True)
        elif reason is None and self.remote and not attendance.is_present:
            reason = CONNECTION_LOST
        self._end.without_answer("interrupted", reason or APP_CLOSED)
        return await self.ended()

    async def stop(self) -> AttemptOutcome:
        """The player chose to stop for now, so nobody offers them a retry."""
        self._end.without_answer("interrupted", "You stopped during the task.", stopped_by_player=True)
        return await self.ended()

    async def ended(self) -> AttemptOutcome:
        """Wait for the end, however it comes. Cancelling the wait does not stop the grading."""
        return await self._end.wait()

    # What the browser reports.

    def acted(self, activity: Activity) -> None:
        # Keys are reported late, in bursts, and a page sends requests of its own.
        if activity.kind in ("navigation", "tab"):
            self.on_activity(deliberate=True)
        with self._or_interrupt():
            done = ActivityEvent(text=activity.text, tab=activity.tab, count=activity.count)
            self._run.note_event(activity.kind, done)

    def stepped(self, step: Step) -> None:
        with self._or_interrupt():
            self._run.add(ACTION, step.model_dump(mode="json", exclude_none=True))

    def wall_seconds(self) -> float:
        return self._run.times.wall - self._run.earlier.on_task

    def on_activity(self, deliberate: bool) -> None:
        self._run.touch()
        if not (deliberate and self._loops):
            return
        with self._or_interrupt():
            # A hosted browser is out of reach in a pause, so this was done before it.
            if not self.remote:
                self.resume()
            if not self._has_acted:
                self._has_acted = True
                self._run.add(FIRST_ACTION)
                if self._conclusion.task.writes:
                    self._use.wrote()  # Some sites change on a plain link.

    def wrote(self, url: str) -> None:
        with self._or_interrupt():
            self._use.wrote(url)

    def lost(self, reason: str) -> None:
        if self._loops:
            self._end.after_loss(reason)

    def _page_ended(self) -> None:
        try:
            self._end.with_answer(TextAnswer())
        except StudyError as error:
            self._end.without_answer("interrupted", explain(error), by_us=True)

    def _set_away(self, away: bool) -> None:
        with self._or_interrupt():
            self._set_clock(paused=self.paused, away=away)

    def _note_page_focus(self, has_focus: bool) -> None:
        if self._browser.detail.steps and not self.is_over:
            self._focus.either(has_focus, self.times.on_task)

    def _note_hidden(self, seconds: float) -> None:
        """The clock stood still, but the coordinator must still see that the person was elsewhere."""
        if self._browser.detail.steps:
            self._focus.report(seconds)

    def _record_connection(self, so_far: ConnectionEvent) -> None:
        if not self.is_over:
            with contextlib.suppress(StudyError):  # The heartbeat meets the same trouble, and reports it.
                self._run.note_event(so_far.kind, so_far)

    # While it is under way.

    @contextlib.contextmanager
    def _or_interrupt(self) -> Iterator[None]:
        """An attempt that can no longer be recorded must not seem to go on."""
        try:
            yield
        except Exception as error:
            # The reason is exported, and a home folder is often named after its owner.
            self.lost(explain(error).replace(str(Path.home()), "~"))

    def _set_clock(self, *, paused: bool, away: bool) -> None:
        if not self._loops:
            return
        if paused:
            self._run.pause()
        elif away:
            self._run.close()
        else:
            self._run.start_clock()
        self.paused, self.away = paused, away

    async def _keep_time(self) -> None:
        with self._or_interrupt():
            await self._run.until_time_is_up()
            self._end.without_answer("timed_out", "The time limit was reached.")

    async def _keep_looking(self) -> None:
        with self._or_interrupt():
            while True:
                with contextlib.suppress(BrowserError):
                    await self._look()
                await asyncio.sleep(TICK_SECONDS)

    async def _look(self) -> None:
        browser = self._browser
        is_stray = await browser.has_stray_window()
        before, self.notice = self.notice, STRAY_WINDOW if is_stray else self._use.notice
        if self.notice and not before:
            self.acted(Activity("notice", self.notice))
        await browser.show_beside("" if self.paused else self.wording, self._clock_text(), self.notice or "")
        if browser.on_own_desktop and browser.detail.steps:
            self._focus.note(await browser.has_focus(), self.times.on_task)
        await browser.recorded.read_titles()

    def _clock_text(self) -> str:
        if self.paused:
            return "Paused"
        left = self.seconds_left
        face = duration(self.times.on_task if left is None else left, clock=True)
        return face if left is None else f"{face} left"

    def _stop_play(self) -> None:
        loops, self._loops = self._loops, []
        self.paused = False
        for loop in loops:
            loop.cancel()
        self._focus.either(True, self.times.on_task)
        with contextlib.suppress(StudyError):  # Concluding meets the same trouble, and reports it.
            self._run.close()
        self._browser.host.ending()
        self._browser.reveal()
        if self.remote and loops:
            self._connection.close()
