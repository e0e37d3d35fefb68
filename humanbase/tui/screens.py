"""What a benchmark shows in the terminal, or in the terminal on a participant's web page."""

from collections.abc import Sequence

from humanbase.benchmark import Benchmark
from humanbase.errors import UserError
from humanbase.tui.app import HumanbaseApp
from sessions import Player, Run
from sessions.assignment import Part


class Screens:
    """Name a subclass in `Benchmark.screens`. Only `play` has to be written."""

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark

    async def play(self, app: HumanbaseApp, player: Player, part: Part) -> bool:
        """Play one or more of the part's items that are left. Returns False if the person stops for now."""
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
        from humanbase.tui.run_picker import EventsPage

        await app.push_screen_wait(EventsPage(app.study, runs))


def screens_of(benchmark: Benchmark) -> Screens:
    return benchmark.extension(benchmark.screens, Screens)
