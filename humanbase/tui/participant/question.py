"""One question on a page of its own, so that every answer is saved as it is given."""

from collections.abc import Callable

from textual import on
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, TextArea

from humanbase.tui.participant.page import NEXT, STOP, StepPage
from humanbase.tui.widgets import Text
from sessions.questions import Question

BACK = "back"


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
    """`submit` stores an answer, and returns what is wrong with it or None."""

    DEFAULT_CSS = """
    QuestionPage #question { text-style: bold; margin-bottom: 1; }
    QuestionPage #problem { margin-top: 1; }
    QuestionPage TextArea { height: 7; }
    """
    AUTO_FOCUS = "Option, Input, TextArea"

    def __init__(
        self,
        caption: str,
        heading: str,
        question: Question,
        submit: Callable[[str], str | None],
        *,
        earlier: str = "",
        can_go_back: bool = False,
    ) -> None:
        self.question = question
        self._submit = submit
        self._given = earlier
        wording = Text(question.text + (" (optional)" if question.optional else ""), id="question")
        buttons = {NEXT: "Continue", **({BACK: "Back"} if can_go_back else {}), STOP: "Stop for now"}
        problem = Text(id="problem", classes="problem")
        super().__init__("question", caption, heading, wording, *self._fields(), problem, buttons=buttons)

    def _fields(self) -> list[Widget]:
        if self.question.choices:
            choices = enumerate(self.question.choices)
            return [Option(choice, number, choice == self._given) for number, choice in choices]
        if self.question.optional and not self.question.number:
            return [TextArea(self._given, highlight_cursor_line=False)]
        return [Input(self._given, placeholder="A number" if self.question.number else "")]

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

    def choose(self, button: str) -> None:
        if button == NEXT and not self._answered:
            typed = [field.value for field in self.query(Input)] + [
                area.text for area in self.query(TextArea)
            ]
            if problem := self._submit(typed[0] if typed else self._given):
                self._refuse(problem)
                return
        super().choose(button)

    def _refuse(self, problem: str) -> None:
        notice = self.query_one("#problem", Text)
        notice.update(problem)
        self.call_after_refresh(notice.scroll_visible, animate=False)
        # Pressing Continue again must not count the same mistake twice.
        if self.question.choices:
            self._given = ""
            for option in self.query(Option):
                option.mark(False)
        self.query(self.AUTO_FOCUS).first().focus()
