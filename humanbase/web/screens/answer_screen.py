"""A task's wording above its answer form: what a real task and the drill have in common."""

from typing import TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Button

from humanbase.tui.dialogs import Overflow
from humanbase.tui.widgets import Push, Text
from humanbase.web.drafts import Draft, TextDraft, describe_answer
from humanbase.web.screens.dialogs import SLIM
from humanbase.web.screens.forms import AnswerForm, StructuredForm, TextForm
from web_tasks import Answer, WebTaskError

Result = TypeVar("Result")


class AnswerScreen(Screen[Result]):
    # The wording has no side borders, so that copying it with the terminal's own selection takes only text.
    DEFAULT_CSS = """
    AnswerScreen {
        #position, #clock { width: auto; margin-right: 2; }
        #work { height: 1fr; }
        #wording {
            height: auto; max-height: 45%; padding: 0 1; text-style: bold;
            border-top: solid $primary; border-bottom: solid $rule;
            border-title-color: $primary; border-title-style: bold;
        }
        #context, #notice, #preview, #complaint { padding: 0 1; }
        #notice { display: none; color: $warning; text-style: bold; }
        #complaint { display: none; }
        #submission { height: auto; max-height: 5; border-top: solid $rule; border-title-color: $quiet; }
        #actions { height: 1; padding: 0 1; }
        #actions Button { margin-right: 1; }
        &.-slim #actions Button { padding: 0 !important; min-width: 0 !important; }
        &.-tall #wording { padding: 1 1; }
        &.-tall AnswerForm Label, &.-tall #impossible { margin-top: 1; }
        &.-tall #submission { max-height: 9; }
        &.-tall #actions { margin: 1 0; }
    }
    """
    HORIZONTAL_BREAKPOINTS = SLIM
    # No kind starts with the focus, which would look like a choice already made.
    AUTO_FOCUS = "#text"
    # With priority, keys typed right after Tab cannot overtake it and land in the field before.
    BINDINGS = [Binding("tab", "app.focus_next", show=False, priority=True)]

    def __init__(self, position: str | Content, intent: str, draft: Draft) -> None:
        super().__init__()
        self.form = TextForm(draft) if isinstance(draft, TextDraft) else StructuredForm(draft)
        self._position = position
        self._intent = intent

    def compose(self) -> ComposeResult:
        with Horizontal(classes="title-bar"):
            yield Text(self._position, id="position")
            yield Text(id="clock")
        with Vertical(id="work"):
            with Overflow(id="wording") as wording:
                wording.border_title = "Task"
                yield Text(self._intent, id="intent")
            yield Text(id="context")
            yield Text(id="notice")
            yield self.form
            with Overflow(id="submission") as submission:
                submission.border_title = "As it will be submitted"
                yield Text(id="complaint", classes="problem")
                yield Text(id="preview")
            with Horizontal(id="actions"):
                yield Push("Submit", "submit", variant="primary")
                yield from self.buttons()

    def buttons(self) -> ComposeResult:
        yield from ()

    def hand_in(self, answer: Answer) -> None:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.call_after_refresh(self._show_preview)

    def complain(self, problem: str) -> None:
        complaint = self.query_one("#complaint", Text)
        complaint.update(problem)
        complaint.display = bool(problem)

    @on(AnswerForm.Changed)
    def _show_preview(self) -> None:
        self.complain("")
        preview = self.query_one("#preview", Text)
        preview.display = True
        try:
            preview.update(describe_answer(self.form.draft.answer()))
        except WebTaskError as missing:
            preview.update(Content.styled(f"Nothing yet. {missing}", "$quiet"))

    @on(Button.Pressed, "#submit")
    def _submit(self) -> None:
        try:
            answer = self.form.draft.answer()
        except WebTaskError as missing:
            self.query_one("#preview").display = False
            self.complain(f"Not submitted. {missing}")
        else:
            self.hand_in(answer)
