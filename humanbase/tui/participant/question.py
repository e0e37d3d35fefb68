"""One question on a page of its own, so that every answer is saved as it is given."""

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, TextArea

from humanbase.participants.pages import NEXT
from humanbase.participants.visit import Visit
from humanbase.tui.focus import OptionSet
from humanbase.tui.participant.page import StepPage
from humanbase.tui.presses import in_a_hurry
from humanbase.tui.widgets import Text


class Option(Text, can_focus=True):
    """One answer. Unlike a radio button it wraps, since a coordinator's answers may be long."""

    DEFAULT_CSS = """
    Option { padding-left: 2; }
    Option:hover { background: $primary 15%; }
    Option:focus { text-style: underline; outline-left: outer $accent; }
    Option.-chosen { color: $primary; text-style: bold; }
    Option.-chosen:focus { text-style: bold underline; }
    """
    BINDINGS = [Binding("enter", "enter", "Choose"), Binding("space", "pick", "Choose")]

    class Picked(Message):
        def __init__(self, answer: str) -> None:
            super().__init__()
            self.answer = answer

    def __init__(self, answer: str, number: int, chosen: bool) -> None:
        super().__init__(id=f"option-{number}")
        self.answer = answer
        self.mark(chosen)

    def mark(self, chosen: bool) -> None:
        self.set_class(chosen, "-chosen")
        self.update(f"({'●' if chosen else ' '}) {self.answer}")

    def on_click(self) -> None:
        self.action_pick()

    def action_enter(self) -> None:
        if not self.query_ancestor(Options).takes_enter(self):
            self.action_pick()

    def action_pick(self) -> None:
        self.query_ancestor(Options).mark_used()
        self.post_message(self.Picked(self.answer))


class Submitted(Message):
    """Enter was pressed on an answer that is already given."""


class Options(OptionSet):
    DEFAULT_CSS = "Options { height: auto; }"

    @property
    def chosen(self) -> Widget | None:
        return next((option for option in self.children if option.has_class("-chosen")), None)

    def go_on(self) -> None:
        self.post_message(Submitted())


class Comment(TextArea):
    """Enter starts a new line, so it continues only while nothing is written."""

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter" and not self.text:
            event.prevent_default()
            event.stop()
            self.post_message(Submitted())


class QuestionPage(StepPage):
    DEFAULT_CSS = """
    QuestionPage #question { text-style: bold; margin-bottom: 1; }
    QuestionPage #problem { margin-top: 1; }
    QuestionPage TextArea { height: 7; }
    """
    # No option starts with the focus: it would look chosen, and Enter alone would answer every question.
    AUTO_FOCUS = "Option.-chosen, Input, TextArea"
    BINDINGS = [Binding("down,right", "step(1)", show=False), Binding("up,left", "step(-1)", show=False)]

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        assert self.page.question is not None
        self.question, self._given = self.page.question, self.page.given

    def content(self) -> ComposeResult:
        question = self.question
        yield Text(question.text + (" (optional)" if question.optional else ""), id="question")
        if question.choices:
            yield Options(*(Option(one, n, one == self._given) for n, one in enumerate(question.choices)))
        elif question.optional and not question.number:
            yield Comment(self._given, highlight_cursor_line=False)
        else:
            yield Input(self._given, placeholder="A number" if question.number else "")
        yield Text(id="problem", classes="problem")

    def hint(self) -> str:
        if self.question.choices:
            return "Click, or ↑ ↓ and Enter, to choose · Enter again continues"
        if self.question.optional and not self.question.number:
            return "When you have written, Tab and then Enter continues"
        return "Type your answer, then press Enter"

    def action_step(self, by: int) -> None:
        for options in self.query(Options):
            options.action_step(by)

    def action_continue(self) -> None:
        # A second Enter that was meant for the page before must not skip an optional question.
        if not in_a_hurry(self):
            self.choose(NEXT)

    def on_mount(self) -> None:
        self.query_one("#body", VerticalScroll).can_focus = False

    @on(Option.Picked)
    def _pick(self, event: Option.Picked) -> None:
        self._given = event.answer
        for option in self.query(Option):
            option.mark(option.answer == event.answer)
        self.query_one("#problem", Text).update("")

    @on(Submitted)
    @on(Input.Submitted)
    def _enter(self) -> None:
        if self._answer():
            self.choose(NEXT)
        else:
            self.action_continue()

    def _answer(self) -> str:
        typed = [field.value for field in self.query(Input)] + [area.text for area in self.query(TextArea)]
        return typed[0] if typed else self._given

    def send(self, button: str) -> bool:
        self.visit.answer(self.page.id, button, self._answer())
        self.page = self.visit.page
        if self.page.problem:
            notice = self.query_one("#problem", Text)
            self._pick(Option.Picked(self.page.given))
            notice.update(self.page.problem)
            self.call_after_refresh(notice.scroll_visible, animate=False)
            self.set_focus(next(iter(self.query(self.AUTO_FOCUS)), None))
        return not self.page.problem
