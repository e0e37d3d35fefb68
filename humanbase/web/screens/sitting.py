"""Takes a person through their remaining tasks, one after another, in one browser."""

import asyncio
import contextlib
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from textual.content import Content

from humanbase.tui.app import HumanbaseApp
from humanbase.tui.dialogs import MessageDialog
from humanbase.web.attempt import Attempt, Limits, Outcome, WebSession, rate, report_fault
from humanbase.web.screens.between import Backdrop, describe_outcome, progress_line
from humanbase.web.screens.dialogs import Next, NextDialog, ProblemDialog, RatingDialog
from humanbase.web.screens.task_screen import STOPPED, TaskScreen
from sessions import Player
from sessions.coverage import ends_item
from sessions.runs import Purpose
from web_tasks.errors import WebTaskError
from web_tasks.suites import Suite
from web_tasks.tasks import Task

T = TypeVar("T")


class StoppedError(Exception):
    """The player chose to stop for now."""


@dataclass
class Sitting:
    app: HumanbaseApp
    session: WebSession
    backdrop: Backdrop
    player: Player
    suite: Suite
    tasks: Sequence[Task]
    remaining: list[Task]
    purpose: Purpose
    show_grades: bool
    time_limit: float | None
    _live: Attempt | None = None

    def touch(self) -> None:
        """A key or a click in the terminal is work too."""
        if self._live:
            self._live.touch()

    async def work_through(self) -> None:
        """Leaves in `remaining` what the player skipped or did not reach."""
        with contextlib.suppress(StoppedError):
            queue = list(self.remaining)
            for task in queue:
                if outcome := await self._settle(task):
                    self.remaining.remove(task)
                    await self._rate(outcome)
                    await self._conclude(outcome, is_last=task is queue[-1])
        with contextlib.suppress(StoppedError):
            self.backdrop.say("Putting the sites back as they were. You need not wait for this.")
            await self._unless_stopped(self.session.tidied())

    async def _settle(self, task: Task) -> Outcome | None:
        """Attempt the task until it needs no retry. None means that the player skipped it for now."""
        done = len(self.tasks) - len(self.remaining)
        position = progress_line(self.tasks.index(task) + 1, done, len(self.tasks))
        self.backdrop.show_position(position)
        while True:
            try:
                outcome = await self._attempt(task, position)
            except WebTaskError as error:
                choices: dict[Next, str] = {"retry": "Try again", "skip": "Skip for now"}
                if await self._ask("The task could not start", str(error), choices) == "skip":
                    return None
                continue
            if outcome.ending == "interrupted" and outcome.reason == STOPPED:
                raise StoppedError
            if self._ends_the_task(outcome):
                return outcome
            if await self._reports_instead_of_retrying(outcome):
                return Outcome(outcome.run_id, "problem")
            # An answer that was saved but could not be graded then needs no second try.
            for concluded in await self.session.recover(self.player):
                if concluded.run_id == outcome.run_id and self._ends_the_task(concluded):
                    return concluded

    def _ends_the_task(self, outcome: Outcome) -> bool:
        return ends_item(self.app.study, self.app.study.runs.get(outcome.run_id))

    async def _attempt(self, task: Task, position: Content) -> Outcome:
        self.backdrop.say("Opening the browser.")
        try:
            attempt = await self._unless_stopped(
                self.session.open(
                    self.player,
                    self.suite,
                    task,
                    self.purpose,
                    Limits(seconds=self.time_limit),
                    provenance={"window": self.session.browser.layout},
                    on_progress=self.backdrop.say,
                )
            )
        finally:
            self.backdrop.say("")
        self._live = attempt
        await self.app.push_screen(TaskScreen(attempt, position))
        outcome = await attempt.ended()
        while self.app.screen is not self.backdrop:
            await self.app.pop_screen()
        return outcome

    async def _reports_instead_of_retrying(self, outcome: Outcome) -> bool:
        message = (
            f"{outcome.reason}\n\nThat does not count against you. Trying again starts the task afresh, "
            "with a new clock and the answer that you had typed."
        )
        choices: dict[Next, str] = {"retry": "Try again", "report": "Report a problem"}
        while await self._ask("The task was cut short", message, choices) == "report":
            if text := await self.app.push_screen_wait(ProblemDialog()):
                report_fault(self.app.study, outcome.run_id, text)
                return True
        return False

    async def _rate(self, outcome: Outcome) -> None:
        """Before any grade is shown, which would colour the ratings."""
        confidence = None
        if outcome.ending == "submitted":
            question = RatingDialog("How sure are you that you got it right?", "a guess", "certain")
            confidence = await self.app.push_screen_wait(question)
        elif outcome.ending == "timed_out":
            # The player may still be typing, and a digit would be taken for a rating.
            await self.app.push_screen_wait(MessageDialog("Time is up", describe_outcome(outcome, False)))
        elif outcome.ending != "gave_up":
            return
        difficulty = await self.app.push_screen_wait(
            RatingDialog("How hard was it?", "very easy", "very hard")
        )
        if confidence or difficulty:
            rate(self.app.study, outcome.run_id, confidence, difficulty)

    async def _conclude(self, outcome: Outcome, *, is_last: bool) -> None:
        title = f"{len(self.tasks) - len(self.remaining)} of {len(self.tasks)} done"
        message = describe_outcome(outcome, self.show_grades)
        if not is_last:
            await self._ask(title, message, {"next": "Next task"})
            return
        if self.remaining:
            message += "\n\nThe tasks that you skipped will be here when you come back."
        await self.app.push_screen_wait(MessageDialog(title, message, button="Finish"))

    async def _ask(self, title: str, message: str | Content, choices: dict[Next, str]) -> Next:
        if choice := await self.app.push_screen_wait(NextDialog(title, message, choices)):
            return choice
        raise StoppedError

    async def _unless_stopped(self, work: Awaitable[T]) -> T:
        self.backdrop.stop_wanted.clear()
        working = asyncio.ensure_future(work)
        stopping = asyncio.create_task(self.backdrop.stop_wanted.wait())
        try:
            await asyncio.wait([working, stopping], return_when=asyncio.FIRST_COMPLETED)
        finally:
            working.cancel()
            stopping.cancel()
            await asyncio.wait([working])
        if working.cancelled():
            raise StoppedError
        return working.result()
