"""The pages that show nothing of an item: while it opens, and when something of ours has failed."""

import time

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Button

from humanbase.benchmark.live_run import LiveRun
from humanbase.tui.breaks import NoticePage
from humanbase.tui.session import RunSession
from humanbase.tui.widgets import Push, Text


class OpeningPage(NoticePage):
    # Not the button: an Enter that was meant for the page before would stop the visit.
    AUTO_FOCUS = ""
    onward = ()

    def __init__(self, session: RunSession[LiveRun], title: str, run_name: str) -> None:
        super().__init__(
            session, f"Getting the {run_name} ready", "The clock is stopped, and this wait is paid."
        )
        self.heading, self._began = title, time.monotonic()

    def buttons(self) -> ComposeResult:
        yield Push("Stop for now", "leave")

    def on_mount(self) -> None:
        self.set_interval(1, self._count)

    def _count(self) -> None:
        self.query_one("#hint", Text).update(Content(f"Waiting for {time.monotonic() - self._began:.0f} s"))

    def action_back(self) -> None:
        """There is nowhere to go back to."""


class FaultPage(NoticePage):
    """It closes to have the step tried again, which starts the clock if that is due."""

    heading = "A problem on our side"
    start_label = "Try again"

    def __init__(self, session: RunSession[LiveRun], run_name: str) -> None:
        text = (
            "This is not your doing, and it does not count against you. "
            "Nothing that you wrote is lost, and you can try again now or in a few minutes.\n\n"
            f"If you stop for now, this {run_name} starts again from its beginning when you come back."
        )
        super().__init__(session, "Something on our side is not working", text)

    @on(Button.Pressed, "#start")
    def try_again(self, event: Button.Pressed) -> None:
        event.prevent_default()
        self.close()
