"""The visitor's result among the scripted policies and the published figures, and the offer of the report."""

import asyncio
import webbrowser
from collections.abc import Callable
from pathlib import Path

from textual import on, work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Button, Static

from humanbase.analysis.comparison import Comparison
from humanbase.demo.game import Place
from humanbase.demo.screens.chapter import route
from humanbase.demo.screens.scoreboard import scoreboard
from humanbase.errors import explain
from humanbase.reports.terminal import comparison_view
from humanbase.tui.page import Page
from humanbase.tui.widgets import Push, Reader, Text
from sessions import Run


class ResultsPage(Page[None]):
    DEFAULT_CSS = """
    ResultsPage Reader > * { max-width: 110; }
    ResultsPage #more { margin-top: 1; }
    ResultsPage #saved { padding: 0 1; color: $accent; }
    """
    heading = "How you did"
    hint = ""
    onward = ("#save", "#back")

    def __init__(
        self,
        places: list[Place],
        attempt: Run | None,
        comparison: Comparison,
        save: Callable[[], Path],
        *,
        can_open: bool,
    ) -> None:
        super().__init__()
        self._places, self._attempt, self._comparison = places, attempt, comparison
        self._save, self._can_open = save, can_open
        self._report: Path | None = None

    def body(self) -> ComposeResult:
        yield Reader(
            Text(scoreboard(self._places, self._attempt), id="scoreboard"),
            Text("What `humanbase compare` shows for these runs", id="more", classes="heading"),
            Static(comparison_view(self._comparison, brief=True), id="tables"),
        )
        yield Text(
            "The report is one web page with tables, charts and methods, which you can send to others.",
            id="saved",
        )

    def buttons(self) -> ComposeResult:
        yield Push("Save the report", "save", variant="primary")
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
        button.disabled = self.query_one("#back").disabled = True
        said.update("Drawing the report's charts.")
        try:
            self._report = await asyncio.to_thread(self._save)
        except Exception as error:
            said.update(Content.styled(explain(error), "$error"))
        else:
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
