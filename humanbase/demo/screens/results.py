"""The page on which the tour ends, and the offer of the report."""

import asyncio
import webbrowser
from collections.abc import Callable, Sequence
from pathlib import Path

from textual import on, work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button

from humanbase.demo.commentary import failure, lesson, verdict
from humanbase.demo.game import Place
from humanbase.demo.screens.chapters import route
from humanbase.errors import explain
from humanbase.formats import dollars, duration
from humanbase.reports.replay import replay_of
from humanbase.tui.page import LastLook
from humanbase.tui.widgets import Push, Text
from humanbase.web.attempt.conclusion import SKIPPED_IN_TOUR
from humanbase.web.result import WebResult
from sessions import Run

NO_MEASUREMENT = "One run each, on one game: an example, not a measurement. A study repeats it."
EARNED, RAISED = "█", "░"
_STYLES = {"visitor": "bold $accent", "model": "bold $primary", "script": "$quiet"}
_SCORE_WIDTH = 7


class ResultsPage(LastLook):
    """`save` writes the report and says where. By link it says nowhere, and the next web page offers it."""

    DEFAULT_CSS = """
    ResultsPage > #body { align: center middle; }
    ResultsPage #picture { width: 100%; max-width: 110; max-height: 26; padding: 0 1; }
    ResultsPage #verdict { text-style: bold; }
    ResultsPage.-tall #lesson { margin-bottom: 1; }
    """
    AUTO_FOCUS = ""
    heading = "How you did"
    hint = ""
    onward = ("#save", "#open", "#back")

    def __init__(
        self, places: list[Place], attempt: Run | None, save: Callable[[], Path | None], *, can_open: bool
    ) -> None:
        super().__init__()
        self._places, self._attempt = places, attempt
        self._save, self._can_open = save, can_open
        self._report: Path | None = None

    def body(self) -> ComposeResult:
        with Vertical(id="picture"):
            yield Text(verdict(self._places), id="verdict")
            yield Scoreboard(self._places)
            yield Text(lesson(self._places), id="lesson")
            if self._attempt:
                yield Text(_web_line(self._attempt))
            yield Text(NO_MEASUREMENT, classes="quiet")
            saved = Text(id="saved", classes="heading")
            saved.display = False
            yield saved

    def buttons(self) -> ComposeResult:
        yield Push("Get the report" if self.app.is_web else "Save the report", "save", variant="primary")
        yield Push("Open it", "open", variant="primary")
        yield Push("Finish", "back")

    def on_mount(self) -> None:
        self.query_one("#aside", Text).update(route("Results"))
        self.query_one("#open").display = False

    @on(Button.Pressed, "#save")
    @work
    async def _save_report(self) -> None:
        button, said = self.query_one("#save"), self.query_one("#saved", Text)
        if button.disabled:
            return
        button.disabled = self.query_one("#back").disabled = said.display = True
        said.update("Drawing the report's charts.")
        try:
            self._report = await asyncio.to_thread(self._save)
        except Exception as error:
            said.update(Content.styled(explain(error), "$error"))
        else:
            if self._report is None:
                self.close()
                return
            said.update(f"Saved as {self._report}")
            button.display = False
            self.query_one("#open").display = self._can_open
        button.disabled = self.query_one("#back").disabled = False
        self.query_one("#open" if self._report and self._can_open else "#back").focus()

    @on(Button.Pressed, "#open")
    @work(thread=True)
    def _open_report(self) -> None:
        if self._report and not webbrowser.open(self._report.as_uri()):
            self.notify("No browser would open it; open the file yourself.")

    def action_back(self) -> None:
        if not self.query_one("#back").disabled:
            self.close()


class Scoreboard(Widget):
    """Bars take the width that there is, and have a line between them if the height allows."""

    DEFAULT_CSS = "Scoreboard { height: 1fr; content-align: left middle; }"

    def __init__(self, places: Sequence[Place]) -> None:
        super().__init__()
        self._places = places

    def render(self) -> Content:
        margin = max(len(place.name) for place in self._places) + 2
        best = max(place.result.score for place in self._places) or 1
        scale = max(1, self.size.width - margin - _SCORE_WIDTH) / best
        key = Content.styled(f"{'':<{margin}}{EARNED} the business   {RAISED} money raised", "$quiet")
        rows = [*(_row(place, margin, scale) for place in self._places), key]
        return Content("\n\n" if self.size.height >= 2 * len(rows) - 1 else "\n").join(rows)


def _row(place: Place, margin: int, scale: float) -> Content:
    result, style = place.result, _STYLES[place.kind]
    name = f"{place.name:>{margin - 2}}  "
    if not result.survived:
        return Content.assemble((name, style), (f"$0: {failure(place)}", "$error"))
    length = round(result.score * scale)
    bar = (EARNED * min(length, round(result.net_score * scale))).ljust(length, RAISED)
    return Content.styled(f"{name}{bar} {dollars(result.score, brief=True)}", style)


def _web_line(attempt: Run) -> str:
    if WebResult.of(attempt).reason == SKIPPED_IN_TOUR:
        return "Your web task: skipped."
    grade = WebResult.of(attempt).grade or ""
    ending = {"pass": "solved", "fail": "not solved"}.get(grade) or replay_of(attempt).ending(attempt, grade)
    return f"Your web task: {ending}, after {duration(attempt.times.on_task, clock=True)}."
