"""The end of an attempt: the last look at its browser, and then its conclusion."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from humanbase.errors import explain
from humanbase.web.attempt.attempt_browser import AttemptBrowser
from humanbase.web.attempt.conclusion import Conclusion
from humanbase.web.attempt.events import AnswerEvent, AttemptOutcome, EvidenceEvent
from humanbase.web.attempt.site_use import SiteUse
from humanbase.web.result import Ending
from web_tasks import Answer, Judge, WebTaskError
from web_tasks.browser.steps import Step


@dataclass
class AttemptEnd:
    """Only the first way of ending counts. `stop_play` is called at that moment, and the rest follows."""

    conclusion: Conclusion
    browser: AttemptBrowser
    use: SiteUse
    judge: Judge | None
    stop_play: Callable[[], None]
    outcome: AttemptOutcome | None = None
    _concluding: asyncio.Task[None] | None = None
    _concluded: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def has_begun(self) -> bool:
        return self._concluding is not None

    async def wait(self) -> AttemptOutcome:
        while self.outcome is None:
            await self._concluded.wait()
        return self.outcome

    def with_answer(self, answer: Answer) -> None:
        """If the answer cannot be committed, this raises and nothing has ended."""
        if not self.has_begun:
            given = AnswerEvent(answer=answer.model_dump(mode="json"), submitted=answer.submitted())
            self.conclusion.run.note_event(given.kind, given)
            self._begin(lambda: self._grade(answer))

    def without_answer(
        self, ending: Ending, reason: str, *, by_us: bool = False, stopped_by_player: bool = False
    ) -> None:
        self._begin(lambda: self._break_off(ending, reason, by_us=by_us), stopped_by_player=stopped_by_player)

    def after_loss(self, reason: str) -> None:
        """Of the browser, a site or the record."""

        async def conclude() -> AttemptOutcome:
            by_us = not await self.browser.was_closed_by_hand()
            return await self._break_off("interrupted", reason, by_us=by_us)

        self._begin(conclude)

    def _begin(
        self, conclude: Callable[[], Awaitable[AttemptOutcome]], *, stopped_by_player: bool = False
    ) -> None:
        async def keep_outcome() -> None:
            try:
                self.outcome = replace(await conclude(), stopped_by_player=stopped_by_player)
            except Exception as error:
                # The run stays open, and the next start concludes it from what was committed.
                self.outcome = AttemptOutcome(self.conclusion.run.id, "fault", reason=explain(error))
            self._concluded.set()

        if not self.has_begun:
            self.stop_play()
            self._concluding = asyncio.create_task(keep_outcome())

    async def _grade(self, answer: Answer) -> AttemptOutcome:
        last = Step(action="end" if self.conclusion.task.episode else "answer")
        _, site_down = await asyncio.gather(self.browser.freeze(last), self.browser.site_down())
        with contextlib.suppress(WebTaskError):  # With the browser gone, the answer may still be graded.
            evidence = await self.browser.evidence(answer)
            seen = EvidenceEvent(
                evidence=evidence, site_down=site_down, possibly_affected=self.use.possibly_affected
            )
            self.conclusion.run.note_event(seen.kind, seen)
        await self.browser.recorded.stop()
        return await asyncio.to_thread(self.conclusion.with_answer, self.judge)

    async def _break_off(self, ending: Ending, reason: str, *, by_us: bool) -> AttemptOutcome:
        if ending != "interrupted":
            await self.browser.freeze(Step(action="give_up" if ending == "gave_up" else "end"))
        if ending in ("gave_up", "timed_out") and (site_down := await self.browser.site_down()):
            ending, reason = "fault", site_down
        if self.use.news.affected:
            self.conclusion.run.note_event(EvidenceEvent.kind, EvidenceEvent(possibly_affected=True))
        await self.browser.recorded.stop()
        return await asyncio.to_thread(self.conclusion.without_answer, ending, reason, by_us=by_us)
