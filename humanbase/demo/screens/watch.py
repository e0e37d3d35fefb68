"""The tour's replay, which plays by itself with a commentary."""

from textual.app import ComposeResult

from humanbase.cfo.screens.replay_page import ReplayPage
from humanbase.demo.showcase import Showcase
from humanbase.tui.widgets import Push, Text

SECONDS_TO_READ = 4.5
SECONDS_A_MONTH = 0.1


class WatchPage(ReplayPage):
    DEFAULT_CSS = """
    WatchPage #caption { height: 3; padding: 0 1; color: $accent; text-style: bold; }
    WatchPage #panes { height: 8; }
    WatchPage.-tall #panes { height: 10; }
    """
    AUTO_FOCUS = "#back"

    def __init__(self, showcase: Showcase) -> None:
        super().__init__(showcase.stories)
        self._showcase = showcase
        self.heading = "Two scripts, neither a person nor a model"

    def body(self) -> ComposeResult:
        yield Text(id="caption")
        yield from super().body()

    def buttons(self) -> ComposeResult:
        yield from (button for button in super().buttons() if button.id not in ("back", "event"))
        yield Push("Your turn", "back", variant="primary")

    def on_mount(self) -> None:
        self.call_after_refresh(self.set_playing, True)

    def show(self, month: int) -> None:
        super().show(month)
        self.query_one("#caption", Text).update(self._showcase.caption(self.month))

    def pace(self) -> float:
        return SECONDS_TO_READ if self.month in self._showcase.captions else SECONDS_A_MONTH
