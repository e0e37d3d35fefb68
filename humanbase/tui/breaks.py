"""Pausing, coming back, stopping for now, giving up and reporting a problem, for any run."""

from collections.abc import Mapping

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Button, Input

from humanbase.benchmark.live_run import LiveRun
from humanbase.benchmark.run_data import SKIPPED
from humanbase.tui.dialogs import ConfirmDialog, Dialog, PromptDialog
from humanbase.tui.page import Page
from humanbase.tui.session import RunSession
from humanbase.tui.widgets import Choice, Push, Text

REASONS = {"time": "I have run out of time", "unclear": "The task is unclear", "other": "Another reason"}


def time_words(run: LiveRun) -> str:
    left = run.seconds_left
    return f"{run.times.on_task // 60:.0f} min" if left is None else f"{-(-left // 60):.0f} min left"


class ClockStoppedPage(Page[None]):
    """A page with the clock stopped, which closes once the clock has been started."""

    start_label = "Start"

    def __init__(self, session: RunSession[LiveRun]) -> None:
        super().__init__()
        self.session = session

    def aside(self) -> str:
        return "The clock is stopped"

    def buttons(self) -> ComposeResult:
        yield Push(self.start_label, "start", variant="primary")
        yield Push("Stop for now" if self.session.can_come_back else "End the run", "leave")

    @on(Button.Pressed, "#start")
    def start(self) -> None:
        if self.session.attempt(self.session.run.start_clock):
            self.close()

    @on(Button.Pressed, "#leave")
    def leave(self) -> None:
        self.session.over.set()

    def action_back(self) -> None:
        self.query_one("#start").focus()


class NoticePage(ClockStoppedPage):
    """It shows nothing of the task, since thinking about that is work."""

    DEFAULT_CSS = """
    NoticePage #notice { height: 1fr; padding: 0 4; content-align: center middle; text-align: center; }
    """
    AUTO_FOCUS = "#start"
    hint = ""

    def __init__(self, session: RunSession[LiveRun], headline: str, text: str) -> None:
        super().__init__(session)
        self._notice = Content.assemble((headline, "bold $primary"), "\n\n", text)

    def body(self) -> ComposeResult:
        yield Text(self._notice, id="notice")


class PausePage(NoticePage):
    heading = "Paused"
    start_label = "Resume"

    def __init__(self, session: RunSession[LiveRun]) -> None:
        saved = "Everything is saved. Take as long as you like,\nor stop now and come back another day."
        super().__init__(session, "Paused", saved if session.can_come_back else "Take as long as you like.")


class Menu(Dialog[str]):
    """A subclass gives the words. It may add `choices`, and the menu answers with the id of such a button."""

    DEFAULT_CSS = """
    Menu > #dialog { width: 52; }
    Menu > #dialog > Push { width: 100%; margin-bottom: 1; }
    """
    AUTO_FOCUS = "#cancel"
    BINDINGS = [Binding("up", "app.focus_previous"), Binding("down", "app.focus_next")]
    back_label = "Back"
    reasons: Mapping[str, str] = REASONS
    give_up_warning = "It ends here and counts as failed. This cannot be undone."

    def __init__(self, session: RunSession[LiveRun], run_name: str = "run") -> None:
        super().__init__("Menu")
        self._session, self._run_name = session, run_name

    def choices(self) -> ComposeResult:
        return ()

    def body(self) -> ComposeResult:
        yield from self.choices()
        yield Push("Switch between dark and light", "theme")
        if not self._session.can_come_back:
            yield Push("End the run, and go on with the tour", "leave")
            return
        yield Push("Stop for now, and carry on later", "leave")
        if self._session.guided:
            yield Push("Skip the rest of the tutorial", "skip")
        else:
            yield Push(f"Give up this {self._run_name}…", "give-up", variant="error")

    def buttons(self) -> ComposeResult:
        yield Push(self.back_label, "cancel", variant="primary")

    @on(Button.Pressed)
    def choose(self, event: Button.Pressed) -> None:
        match event.button.id:
            case "theme":
                self.app.action_toggle_dark()
            case "leave":
                self._session.over.set()
            case "skip":
                self._give_up(SKIPPED)
            case "give-up":
                self.app.push_screen(GiveUpDialog(self.reasons, self.give_up_warning), self._give_up)
            case name if name != "cancel":
                self.answer(name)

    def _give_up(self, reason: str | None) -> None:
        if reason:
            self._session.attempt(lambda: self._session.run.give_up(reason))


class GiveUpDialog(Dialog[str | None]):
    """Answers with the reason, once it is confirmed."""

    DEFAULT_CSS = """
    GiveUpDialog Choice { layout: vertical; height: auto; margin: 1 0; }
    GiveUpDialog Choice > Push.-style-default.-textual-compact { background: transparent; }
    """

    def __init__(self, reasons: Mapping[str, str], warning: str) -> None:
        super().__init__("Give up", "Why are you giving up? To come back later, choose Stop for now instead.")
        self._reasons, self._warning = reasons, warning

    def body(self) -> ComposeResult:
        yield from super().body()
        yield Choice(self._reasons)
        yield Input(placeholder="In your own words (optional)", max_length=500)
        yield Text(id="problem", classes="problem")

    def buttons(self) -> ComposeResult:
        yield Push("Continue", "continue", variant="error")
        yield Push("Cancel", "cancel")

    @on(Input.Submitted)
    @on(Button.Pressed, "#continue")
    def confirm(self) -> None:
        chosen = self._reasons.get(self.query_one(Choice).value or "")
        reason = ": ".join(filter(None, (chosen, self.query_one(Input).value.strip())))
        if not reason:
            self.query_one("#problem", Text).update("Choose a reason, or write one.")
            return
        dialog = ConfirmDialog("Give up for good?", self._warning, yes="Give up", no="Go back")
        self.app.push_screen(dialog, lambda sure: self.answer(reason) if sure else None)


class ProblemDialog(PromptDialog):
    about = "This is for a task that is broken, not for one that is hard or that must be refused."

    def __init__(self) -> None:
        super().__init__(
            "Report a problem",
            f"{self.about} It ends the task, and the coordinator checks your report.\n\nWhat went wrong?",
            ok="Report and move on",
            check=lambda text: None if text else "Say in a few words what went wrong.",
        )
