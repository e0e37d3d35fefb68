"""One player's attempt at one web task."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import asdict

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page

from humanbase.errors import explain
from humanbase.web.attempt.attempt_browser import AttemptBrowser
from humanbase.web.attempt.conclusion import Conclusion
from humanbase.web.attempt.outcomes import ANSWER, DRAFT, EVIDENCE, START, STEP, Ending, Limits, Outcome
from humanbase.web.attempt.site_use import SiteUse
from humanbase.web.attempt.watch import Watch
from sessions.clock import Times
from sessions.values import Json
from web_tasks.answers import Answer
from web_tasks.browser.confinement import require_on_site
from web_tasks.browser.tabs import Tab
from web_tasks.errors import WebTaskError
from web_tasks.grading import Judge


class Attempt:
    """Made by `WebSession.open`. It ends once: every way of ending it again returns the first outcome."""

    def __init__(
        self, conclusion: Conclusion, stage: AttemptBrowser, use: SiteUse, limits: Limits, judge: Judge | None
    ) -> None:
        runs = conclusion.study.runs
        self.run_id = conclusion.recorder.run_id
        self.retry_of = runs.get(self.run_id).retry_of
        self.task = stage.view
        self.limits = limits
        self.steps = 0
        self.draft: Json | None = None
        self.outcome: Outcome | None = None
        self.extra_result = conclusion.extra_result
        """Figures that a client adds to the run's result, such as a model's tokens."""
        self._conclusion = conclusion
        self._recorder = conclusion.recorder
        self._stage = stage
        self._use = use
        self._judge = judge
        self._watch = Watch(conclusion, stage, use, limits, self._end_soon)
        self._ending: asyncio.Task[Outcome] | None = None
        self._ended = asyncio.Event()
        if self.retry_of and (draft := runs.last_event(self.retry_of, DRAFT)):
            self.save_draft(draft.data)

    async def begin(self, on_progress: Callable[[str], None]) -> None:
        await self._stage.set_up(self._watch, on_progress)
        marks = {
            "possibly_affected": self._use.possibly_affected or self._stage.already_satisfied,
            "already_satisfied": self._stage.already_satisfied,
        }
        self._recorder.add(START, asdict(self.task) | marks)
        self._watch.start()

    @property
    def tabs(self) -> list[Tab]:
        return self._stage.recorded.tabs.listing()

    @property
    def page(self) -> Page:
        return self._stage.page

    @property
    def times(self) -> Times:
        return self._recorder.clock.read()

    @property
    def seconds_left(self) -> float | None:
        return self._watch.seconds_left

    @property
    def paused(self) -> bool:
        return self._watch.paused

    @property
    def notice(self) -> str | None:
        return self._watch.notice

    def touch(self) -> None:
        self._recorder.clock.touch()

    def pause(self) -> None:
        self._watch.set_paused(True)

    def resume(self) -> None:
        self._watch.set_paused(False)

    async def select_tab(self, number: int) -> None:
        tabs = self._stage.recorded.tabs
        page = next((page for page in tabs.pages if tabs.number(page) == number), None)
        if page is None:
            raise WebTaskError(f"There is no tab {number}; choose one of the open tabs.")
        with contextlib.suppress(BrowserError):
            await page.bring_to_front()
        self._stage.recorded.use(page)

    async def goto(self, url: str) -> None:
        if self._stage.confined_to is not None:
            require_on_site(url, self._stage.confined_to)
        await self.page.goto(url, wait_until="domcontentloaded")

    async def settle(self, seconds: float) -> None:
        """Wait until the pages have stopped sending requests, but no longer than `seconds`."""
        await self._stage.recorded.network.settle(seconds, everything=True)

    def save_draft(self, data: Json) -> None:
        if data != self.draft and not self._ending:
            self._recorder.add(DRAFT, data)
            self.draft = data

    def record_step(self, data: Json) -> None:
        """Commit an agent's step. One that arrives after the end, as at a time limit, is dropped."""
        if not self._ending:
            self._watch.on_activity(deliberate=True)
            self._recorder.add(STEP, {key: self._stage.masker.data(value) for key, value in data.items()})
            self.steps += 1

    async def submit(self, answer: Answer) -> Outcome:
        """If the answer cannot be committed, this raises and the attempt stays open."""
        if not self._ending:
            self._recorder.add(
                ANSWER, {"answer": answer.model_dump(mode="json"), "submitted": answer.submitted()}
            )
            self._start_ending(lambda: self._hand_in(answer))
        return await self.ended()

    async def give_up(self, reason: str = "") -> Outcome:
        return await self._end("gave_up", reason)

    async def report_problem(self, text: str) -> Outcome:
        return await self._end("problem", text)

    async def time_out(self, reason: str = "The step limit was reached.") -> Outcome:
        return await self._end("timed_out", reason)

    async def interrupt(self, reason: str = "The app was closed during the task.") -> Outcome:
        return await self._end("interrupted", reason)

    async def ended(self) -> Outcome:
        """Wait for the end, however it comes. Cancelling the wait does not stop the grading."""
        while self.outcome is None:
            await self._ended.wait()
        return self.outcome

    async def _end(self, ending: Ending, reason: str) -> Outcome:
        self._end_soon(ending, reason)
        return await self.ended()

    def _end_soon(self, ending: Ending, reason: str) -> None:
        if not self._ending:
            self._start_ending(lambda: self._leave(ending, reason))

    def _start_ending(self, conclude: Callable[[], Awaitable[Outcome]]) -> None:
        self._watch.stop()
        self._ending = asyncio.create_task(self._wind_up(conclude))

    async def _wind_up(self, conclude: Callable[[], Awaitable[Outcome]]) -> Outcome:
        try:
            self.outcome = await conclude()
        except Exception as error:
            # The run stays open, and the next start concludes it from what was committed.
            self.outcome = Outcome(self.run_id, "fault", reason=explain(error))
        self._ended.set()
        return self.outcome

    async def _hand_in(self, answer: Answer) -> Outcome:
        _, site_down = await asyncio.gather(self._stage.freeze(), self._stage.site_down())
        with contextlib.suppress(WebTaskError):  # With the browser gone, the answer may still be graded.
            evidence = (await self._stage.evidence(answer)).model_dump(mode="json")
            marks = {"site_down": site_down, "possibly_affected": self._use.possibly_affected}
            self._recorder.add(EVIDENCE, {"evidence": self._stage.masker.data(evidence), **marks})
        await self._stage.recorded.stop()
        return await asyncio.to_thread(self._conclusion.with_answer, self._judge)

    async def _leave(self, ending: Ending, reason: str) -> Outcome:
        if ending != "interrupted":
            await self._stage.freeze()
        if ending in ("gave_up", "timed_out") and (site_down := await self._stage.site_down()):
            ending, reason = "fault", site_down
        await self._stage.recorded.stop()
        return await asyncio.to_thread(self._conclusion.without_answer, ending, reason)
