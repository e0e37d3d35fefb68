"""The drill that teaches the verified form. Nothing in it is timed or scored."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Button

from humanbase.tui.app import HumanbaseApp
from humanbase.tui.widgets import Push, Text
from humanbase.web.drafts import starting_draft
from humanbase.web.drill import EXERCISES, Exercise, record_drill
from humanbase.web.screens.answer_screen import AnswerScreen
from humanbase.web.screens.dialogs import NextDialog
from sessions import Player
from web_tasks import Answer, Edition, StructuredAnswer


class DrillScreen(AnswerScreen[int | None]):
    """Answers with the number of wrong tries before the right one, or None if the player left."""

    BINDINGS = [Binding("escape", "leave", "Stop for now")]

    def __init__(self, number: int, exercise: Exercise) -> None:
        praise = "Right. " if number > 1 else ""
        position = f"{praise}Learning the answer form: {number} of {len(EXERCISES)}"
        super().__init__(position, exercise.intent, starting_draft(Edition.VERIFIED, exercise.intent))
        self.exercise = exercise
        self._mistakes = 0

    def buttons(self) -> ComposeResult:
        yield Push("Stop for now", "leave")

    def on_mount(self) -> None:
        self.query_one("#clock", Text).update("(not timed, not scored)")
        supposed = Content.assemble(("Suppose: ", "bold $accent"), self.exercise.found)
        self.query_one("#context", Text).update(supposed)

    def hand_in(self, answer: Answer) -> None:
        assert isinstance(answer, StructuredAnswer)
        if correction := self.exercise.correction(answer):
            self._mistakes += 1
            self.complain(f"Not quite. {correction}")
        elif self.is_active:
            self.dismiss(self._mistakes)

    @on(Button.Pressed, "#leave")
    def action_leave(self) -> None:
        if self.is_active:
            self.dismiss(None)


async def drill(app: HumanbaseApp, player: Player) -> bool:
    """Whether the player passed it and is ready for the first task."""
    mistakes = 0
    for number, exercise in enumerate(EXERCISES, start=1):
        wrong = await app.push_screen_wait(DrillScreen(number, exercise))
        if wrong is None:
            return False
        mistakes += wrong
    record_drill(app.study, player, mistakes)
    message = "That is the whole form. The real tasks come next, and the clock runs while one is on screen."
    return await app.push_screen_wait(NextDialog("Right", message, {"next": "Start"})) is not None
