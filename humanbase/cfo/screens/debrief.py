"""The screens after a run: its outcome alone, or the full debrief."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import ContentSwitcher

from humanbase.cfo.debrief import Debrief
from humanbase.cfo.screens import debrief_text
from humanbase.cfo.screens.chart import Chart, Series, raise_months, stale_cash
from humanbase.tui.page import LastLook
from humanbase.tui.widgets import Choice, Push, Reader, Tabs, Text

PARTS = {"result": "Result", "cash": "True cash", "policies": "Scripted players"}


class OutcomePage(LastLook):
    DEFAULT_CSS = """
    OutcomePage > #body { align: center middle; }
    OutcomePage #outcome { width: auto; max-width: 70; }
    """
    # Not the button: the Enter that ended the last month may be followed by many more.
    AUTO_FOCUS = ""
    hint = "Click Continue, or press Tab and then Enter"

    def __init__(self, heading: str, text: Content) -> None:
        super().__init__()
        self.heading, self._text = heading, text

    def body(self) -> ComposeResult:
        yield Text(self._text, id="outcome", classes="panel")

    def buttons(self) -> ComposeResult:
        yield Push("Continue", "back", variant="primary")

    def action_continue(self) -> None:
        self.action_stay()


class DebriefPage(LastLook):
    DEFAULT_CSS = """
    DebriefPage ContentSwitcher { height: 1fr; }
    DebriefPage #hindsight { padding: 0 1; }
    """
    heading = "Debrief"
    hint = "Enter or ← → shows the next part, or click one"

    def __init__(self, debrief: Debrief) -> None:
        super().__init__()
        self._debrief = debrief

    def aside(self) -> str:
        return "Your run is saved"

    def body(self) -> ComposeResult:
        yield Tabs(PARTS, "result")
        with ContentSwitcher(initial="result-part"):
            yield Reader(Text(debrief_text.result(self._debrief)), id="result-part", classes="panel prose")
            with Vertical(id="cash-part"):
                yield Chart(classes="panel")
                yield Text(debrief_text.hindsight(self._debrief), id="hindsight")
            yield Reader(
                Text(debrief_text.comparison(self._debrief)), id="policies-part", classes="panel prose"
            )

    def buttons(self) -> ComposeResult:
        yield Push("Finish", "back", variant="primary")

    def on_mount(self) -> None:
        truth = self._debrief.truth
        lines = [Series("True cash", dict(enumerate(truth.cash)), raises=raise_months(truth.requests))]
        if stale := stale_cash(self._debrief.known_cash, truth.months_played):
            lines.append(Series("Your old figure, until updated", stale, behind=True))
        # Only those that the player met: the rest may still be ahead of them in another run.
        surges = [month for month in range(truth.months_played + 1) if truth.in_surge(month)]
        self.query_one(Chart).show(*lines, surges=surges)

    def action_continue(self) -> None:
        """From the end of one part's text, Enter goes on to the next part."""
        tabs = self.query_one(Tabs)
        if tabs.chosen is tabs.children[-1]:
            super().action_continue()
        else:
            self.set_focus(tabs.chosen)
            tabs.action_step(1)

    @on(Choice.Chosen)
    def choose(self, event: Choice.Chosen) -> None:
        self.query_one(ContentSwitcher).current = f"{event.value}-part"
