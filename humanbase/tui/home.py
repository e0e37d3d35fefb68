"""The first screen: enter a study code, or practise."""

from contextlib import suppress

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import Screen
from textual.widgets import Button, Input

from humanbase.benchmark.interface import find_benchmark
from humanbase.errors import is_explained
from humanbase.tui.app import HumanbaseApp, run_app
from humanbase.tui.dialogs import MessageDialog
from humanbase.tui.participant import take_part
from humanbase.tui.screens import screens_of
from humanbase.tui.widgets import Push, Text
from sessions import Player, Study, StudyError
from sessions.people.codes import require_participant
from sessions.protocol.benchmarks import any_built_in, built_in


class HomeScreen(Screen[Player | str | None]):
    """Answers with the person whose code was entered, the id of a practice, or None to quit."""

    DEFAULT_CSS = """
    HomeScreen { align: center middle; }
    HomeScreen > VerticalScroll { width: 76; max-width: 100%; height: auto; max-height: 100%; }
    HomeScreen .panel { height: auto; margin-top: 1; }
    HomeScreen Horizontal { height: auto; }
    HomeScreen Input { width: 1fr; }
    HomeScreen #start { margin: 1 0 0 2; }
    HomeScreen .offer { margin-top: 1; }
    HomeScreen .offer > Push { width: 27; margin-right: 2; }
    HomeScreen .offer > Text, HomeScreen #keys { width: 1fr; }
    """
    AUTO_FOCUS = "Input"
    BINDINGS = [Binding("escape", "dismiss(None)", "Quit")]

    def __init__(self, study: Study) -> None:
        super().__init__(name="home")
        self._study = study
        listed = list(built_in())
        # A mistake in the protocol is reported when a run starts.
        with suppress(StudyError):
            listed = study.protocol.benchmarks
        offering = map(
            find_benchmark, dict.fromkeys([*(built_in() if any_built_in(listed) else ()), *listed])
        )
        self.offers = {one.id: (each, one) for each in offering for one in each.practice_in(study)}

    def compose(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            yield Text("humanbase", classes="heading")
            yield Text("How well do people do the tasks that are given to AI agents?")
            with Vertical(classes="panel") as panel:
                panel.border_title = "Invited to a study?"
                yield Text("Type the code from your invitation, to start or to carry on.")
                with Horizontal():
                    yield Input(placeholder="XXXX-XXXX-XXXX", max_length=100, id="code")
                    yield Push("Start", "start", variant="primary")
                yield Text(id="problem", classes="problem")
            with Vertical(classes="panel") as panel:
                panel.border_title, panel.display = "Or practise", bool(self.offers)
                yield Text("Practice is never scored and gives nothing away.")
                for _, offer in self.offers.values():
                    with Horizontal(classes="offer"):
                        yield Push(offer.label, offer.id)
                        yield Text(offer.about, classes="quiet")
            with Horizontal():
                yield Text("Click, or: Tab moves · Enter presses · Esc quits", id="keys", classes="quiet")
                yield Push("Quit", "quit")

    @on(Input.Submitted)
    @on(Button.Pressed, "#start")
    def _enter(self, event: Input.Submitted | Button.Pressed) -> None:
        try:
            self._answer(require_participant(self._study, self.query_one(Input).value))
        except StudyError as error:
            self.query_one("#problem", Text).update(str(error))
            self.query_one(Input).focus()

    @on(Button.Pressed, ".offer > Push, #quit")
    def _choose(self, event: Button.Pressed) -> None:
        self._answer(event.button.id if event.button.id in self.offers else None)

    def _answer(self, choice: Player | str | None) -> None:
        if self.is_active:
            self.dismiss(choice)


async def home(app: HumanbaseApp) -> None:
    while choice := await app.push_screen_wait(screen := HomeScreen(app.study)):
        try:
            if isinstance(choice, Player):
                await take_part(app, choice)
                return
            await screens_of(screen.offers[choice][0]).practise(app, choice)
        except Exception as error:
            if not is_explained(error):
                raise
            await app.push_screen_wait(MessageDialog("That cannot start", str(error)))


def run_home(study: Study) -> None:
    run_app(study, home)
