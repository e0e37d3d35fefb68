"""What a benchmark shows in the terminal, or in the terminal on a participant's web page."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal

from humanbase.benchmark.interface import Benchmark
from humanbase.benchmark.live_run import LiveRun
from humanbase.benchmark.run_data import Result
from humanbase.errors import UserError
from humanbase.participants.visit import open_next_item
from humanbase.reports.replay import run_text
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.dialogs import MessageDialog
from humanbase.tui.page import Page
from humanbase.tui.session import RunSession
from humanbase.tui.widgets import Reader, Text
from sessions import Conditions, Player, Run, Study
from sessions.people.assignment import Part


class Screens:
    """Name a subclass in `Benchmark.screens`. Only `play_item` has to be written."""

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark

    async def play(self, app: HumanbaseApp, player: Player, part: Part) -> bool:
        """Play one or more of the part's items that are left. Returns False if the person stops for now."""
        run = open_next_item(app.study, player, part, LiveRun)
        session = RunSession(app, run)

        async def play_to_the_end() -> None:
            run.start_clock()
            if result := await self.play_item(app, run, app.study.runs.conditions(run.conditions)):
                await run.until_attended()
                run.finish(result)
            session.over.set()

        await session.show(play_to_the_end())
        await self.say_if_timed_out(app, run)
        return run.status != "open"

    async def say_if_timed_out(self, app: HumanbaseApp, run: LiveRun) -> None:
        if run.status == "timed_out":
            message = f"The time for this {self.benchmark.run_name} has run out."
            await app.push_screen_wait(MessageDialog("Time is up", message))

    async def play_item(self, app: HumanbaseApp, run: LiveRun, conditions: Conditions) -> Result | None:
        """Show the item `run.item`, and return its result, or None if the person stops for now."""
        raise UserError(f"{self.benchmark.title} has no screens, so a person cannot play it.")

    async def tutorial(self, app: HumanbaseApp, player: Player) -> bool:
        """Practice before the first item. Returns False if the person stops for now."""
        return True

    async def debrief(self, app: HumanbaseApp, run: Run) -> None:
        """Show what a finished run hid from its player."""

    async def practise(self, app: HumanbaseApp, offer: str) -> None:
        """Start the practice that has this id in `Benchmark.practice`."""

    async def replay(self, app: HumanbaseApp, runs: Sequence[Run]) -> None:
        """Step through one run, or through two side by side. By default, their events are listed."""
        await app.push_screen_wait(EventsPage(app.study, runs))


class EventsPage(Page[None]):
    DEFAULT_CSS = "EventsPage Reader { width: 1fr; }"
    heading = "Replay"

    def __init__(self, study: Study, runs: Sequence[Run]) -> None:
        super().__init__()
        self._texts = [run_text(study, run) for run in runs]

    def body(self) -> ComposeResult:
        yield Horizontal(*(Reader(Text(text)) for text in self._texts))


def screens_of(benchmark: Benchmark) -> Screens:
    return benchmark.extension(benchmark.screens, Screens)
