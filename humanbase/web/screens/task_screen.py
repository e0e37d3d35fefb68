"""The terminal while a task is under way. It only asks the attempt to end; `TaskFlow` waits for that."""

from collections.abc import Awaitable

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.events import DescendantFocus, ScreenResume
from textual.widget import Widget
from textual.widgets import Button, Input, TextArea

from humanbase.formats import duration
from humanbase.tui.dialogs import ConfirmDialog
from humanbase.tui.widgets import Push, Text
from humanbase.web.attempt.attempt import Attempt
from humanbase.web.attempt.conclusion import SKIPPED_IN_TOUR
from humanbase.web.attempt.events import AttemptOutcome
from humanbase.web.drafts import starting_draft
from humanbase.web.screens.answer_screen import AnswerScreen
from humanbase.web.screens.dialogs import GiveUpDialog, ProblemDialog, stop_label
from humanbase.web.screens.instructions import HelpDialog
from sessions import StudyError
from web_tasks import Answer, Edition
from web_tasks.browser.tabs import Tab

TICK_SECONDS = 0.25
_STARTED_AGAIN = "This task has started again, without your earlier changes."


class TaskScreen(AnswerScreen[None]):
    DEFAULT_CSS = """
    TaskScreen {
        #context { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }
        #paused { display: none; height: 1fr; align-vertical: middle; }
        #paused Text { text-align: center; padding: 0 2; }
        #warning { color: $warning; text-style: bold; }
        #paused Horizontal { height: 1; margin-top: 1; align-horizontal: center; }
        #paused Button { margin: 0 1; }
        &.-slim #position { width: 1fr; text-wrap: nowrap; text-overflow: clip; }
        &.-no-answer AnswerForm { visibility: hidden; }
        &.-no-answer #submission, &.-no-answer #submit { display: none; }
    }
    """
    BINDINGS = [Binding("escape", "toggle_pause", "Pause"), Binding("f1", "help", "Help")]

    def __init__(self, attempt: Attempt, position: Content) -> None:
        task = attempt.task
        draft = starting_draft(task.edition, task.intent, attempt.draft)
        super().__init__(position, attempt.wording, draft)
        self.set_class(task.edition is Edition.MINIWOB, "-no-answer")
        self.attempt = attempt
        self._saved = draft
        self._stopped_for: str | None = None
        self._last_field: Widget | None = None

    def compose(self) -> ComposeResult:
        yield from super().compose()
        with Vertical(id="paused"):
            yield Text(id="why", classes="heading")
            yield Text(id="meanwhile")
            yield Text(id="warning")
            with Horizontal():
                yield Push("Continue", "resume", variant="primary")
                yield Push(stop_label(self.attempt.purpose), "stop")

    def buttons(self) -> ComposeResult:
        yield Push("Pause", "pause")
        yield Push("Give up", "give-up")
        yield Push("Report a problem", "report")
        yield Push("Help", "help")

    def on_mount(self) -> None:
        self.set_interval(TICK_SECONDS, self._follow)
        self._cover_while_stopped()
        self.call_after_refresh(self._follow)

    def _follow(self) -> None:
        attempt = self.attempt
        attempt.note_terminal_focus(self.app.app_focus)
        left = "" if attempt.seconds_left is None else f" ({duration(attempt.seconds_left, clock=True)} left)"
        self._show("#clock", duration(attempt.times.on_task, clock=True) + left)
        self._show("#context", _tab_line(attempt.tabs, self.size.width - 2))
        notice = attempt.notice or (_STARTED_AGAIN if attempt.is_repeated else "")
        self._show("#notice", notice)
        self.query_one("#notice").display = bool(notice)
        self._show("#warning", attempt.notice or "")
        self._cover_while_stopped()
        if (draft := self.form.draft) != self._saved:
            try:
                attempt.save_draft(draft.model_dump(mode="json"))
                self._saved = draft
            except StudyError as error:
                self.complain(str(error))

    def _cover_while_stopped(self) -> None:
        attempt = self.attempt
        cover = "Paused" if attempt.paused else "Waiting for the browser" if attempt.away else None
        if attempt.is_over or cover == self._stopped_for:
            return
        self._stopped_for = cover
        self.query_one("#why", Text).update(cover or "")
        self.query_one("#meanwhile", Text).update(self._meanwhile())
        self.query_one("#paused").display = cover is not None
        self.query_one("#work").display = cover is None
        self.query_one("#resume").display = attempt.paused
        # Someone who is still typing must not press a button of the cover.
        if cover:
            self.set_focus(self.query_one("#resume") if attempt.paused else None)
        else:
            self._focus_answer()

    @on(DescendantFocus)
    def _note_field(self, event: DescendantFocus) -> None:
        if isinstance(event.widget, Input | TextArea):
            self._last_field = event.widget

    @on(ScreenResume)
    def _leave_buttons(self) -> None:
        """After Help or a question, what is typed or pasted next is meant for the answer."""
        if self.focused in self.query_one("#actions").children:
            self._focus_answer()

    def _focus_answer(self) -> None:
        fields = (self._last_field, *self.form.query("TextArea, Input"))
        shown = (
            it
            for it in fields
            if it and it.is_attached and all(one.display for one in it.ancestors_with_self)
        )
        self.set_focus(next((it for it in shown if it.focusable), None))

    def _meanwhile(self) -> str:
        if not self.attempt.paused:
            return "The clock has stopped, and keys are ignored."
        if self.attempt.remote:
            return "The clock has stopped. Keep this page open."
        return "The clock has stopped. Using the browser starts it again."

    def _show(self, selector: str, text: str | Content) -> None:
        """Only what has changed is drawn: by link, every task's screen shares the server's processor."""
        line = self.query_one(selector, Text)
        before = str(line.content)
        if str(text) != before:
            line.update(text, layout=len(text) != len(before) or selector in ("#notice", "#warning"))

    def hand_in(self, answer: Answer) -> None:
        self.run_worker(self._submit_answer(answer))

    async def _submit_answer(self, answer: Answer) -> None:
        if self.attempt.lacks_answer(answer):
            message = "This task asks for information, and your answer is empty. You cannot change it later."
            asked = ConfirmDialog("Submit an empty answer?", message, yes="Submit it empty", no="Go back")
            if not await self.app.push_screen_wait(asked):
                return
        await self._end(self.attempt.submit(answer))

    async def _end(self, ending: Awaitable[AttemptOutcome]) -> None:
        work = self.query_one("#work")
        work.disabled = True
        self.query_one("#preview", Text).update("Saving. Leave the browser as it is for a moment.")
        try:
            await ending
        except StudyError as error:
            work.disabled = False
            self.query_one("#preview").display = False
            self.complain(f"Not submitted. {error}")
            self.query_one("#submit").focus()

    @on(Button.Pressed, "#pause, #resume")
    def action_toggle_pause(self) -> None:
        if self.attempt.paused:
            self.attempt.resume()
        else:
            self.attempt.pause()
        self._follow()

    @on(Button.Pressed, "#help")
    def action_help(self) -> None:
        self.app.push_screen(HelpDialog(self.attempt.task.edition, remote=self.attempt.remote))

    @on(Button.Pressed, "#give-up")
    @work
    async def _give_up(self) -> None:
        if (reason := await self.app.push_screen_wait(GiveUpDialog(self.attempt.task.edition))) is not None:
            await self._end(self.attempt.give_up(reason))

    @on(Button.Pressed, "#report")
    @work
    async def _report(self) -> None:
        if text := await self.app.push_screen_wait(ProblemDialog()):
            await self._end(self.attempt.report_problem(text))

    @on(Button.Pressed, "#stop")
    @work
    async def _stop(self) -> None:
        if self.attempt.purpose == "demo":
            message = "The task ends here without an answer, and the tour goes on."
            if await self.app.push_screen_wait(
                ConfirmDialog("Skip the task?", message, yes="Skip", no="Stay")
            ):
                await self._end(self.attempt.give_up(SKIPPED_IN_TOUR))
            return
        message = (
            "The browser's page cannot be kept. This task will start again from its first page, with your "
            "time so far, and you must make any changes on its site again."
        )
        if await self.app.push_screen_wait(ConfirmDialog("Stop for now?", message, yes="Stop", no="Stay")):
            await self.attempt.stop()


def _tab_line(tabs: list[Tab], width: int) -> Content:
    """The tab that counts is in brackets. Titles share the room."""
    room = max(4, (width - len("Tabs")) // max(1, len(tabs)) - 4)
    parts = [Content.styled("Tabs", "$quiet")]
    for tab in tabs:
        name = Content(f"{tab.number} {' '.join((tab.title or tab.url).split())}").truncate(
            room, ellipsis=True
        )
        parts.append(Content.assemble("[", name, "]") if tab.active else name.stylize("$quiet"))
    return Content("  ").join(parts)
