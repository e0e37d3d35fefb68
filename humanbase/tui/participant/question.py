"""One question on a page of its own, so that every answer is saved as it is given."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.message import Message
from textual.widgets import Input, TextArea

from humanbase.participants.pages import NEXT
from humanbase.participants.visit import Visit
from humanbase.tui.participant.page import StepPage
from humanbase.tui.widgets import Text


class Option(Text, can_focus=True):
    """One answer. Unlike a radio button it wraps, since a coordinator's answers may be long."""

    DEFAULT_CSS = """
    Option:hover { background: $primary 30%; }
    Option.-chosen { text-style: bold; }
    Option:focus { color: $primary; text-style: bold reverse; }
    """
    BINDINGS = [
        Binding("enter,space", "pick", "Choose"),
        Binding("up", "app.focus_previous", show=False),
        Binding("down", "app.focus_next", show=False),
    ]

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
        self.update(f"({'•' if chosen else ' '}) {self.answer}")

    def on_click(self) -> None:
        self.action_pick()

    def action_pick(self) -> None:
        self.post_message(self.Picked(self.answer))


class QuestionPage(StepPage):
    DEFAULT_CSS = """
    QuestionPage #question { text-style: bold; margin-bottom: 1; }
    QuestionPage #problem { margin-top: 1; }
    QuestionPage TextArea { height: 7; }
    """
    AUTO_FOCUS = "Option, Input, TextArea"

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        assert self.page.question is not None
        self.question, self._given = self.page.question, self.page.given

    def content(self) -> ComposeResult:
        question = self.question
        yield Text(question.text + (" (optional)" if question.optional else ""), id="question")
        if question.choices:
            yield from (
                Option(one, number, one == self._given) for number, one in enumerate(question.choices)
            )
        elif question.optional and not question.number:
            yield TextArea(self._given, highlight_cursor_line=False)
        else:
            yield Input(self._given, placeholder="A number" if question.number else "")
        yield Text(id="problem", classes="problem")

    def on_mount(self) -> None:
        self.query_one("#body", VerticalScroll).can_focus = False

    @on(Option.Picked)
    def _pick(self, event: Option.Picked) -> None:
        self._given = event.answer
        for option in self.query(Option):
            option.mark(option.answer == event.answer)
        self.query_one("#problem", Text).update("")

    @on(Input.Submitted)
    def _enter(self) -> None:
        self.choose(NEXT)

    def send(self, button: str) -> bool:
        typed = [field.value for field in self.query(Input)] + [area.text for area in self.query(TextArea)]
        self.visit.answer(self.page.id, button, typed[0] if typed else self._given)
        self.page = self.visit.page
        if self.page.problem:
            notice = self.query_one("#problem", Text)
            self._pick(Option.Picked(self.page.given))
            notice.update(self.page.problem)
            self.call_after_refresh(notice.scroll_visible, animate=False)
            self.query(self.AUTO_FOCUS).first().focus()
        return not self.page.problem
