"""Figures as a chart and as a table: side by side where there is room, and otherwise in turn."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Button

from humanbase.cfo.screens.chart import Chart
from humanbase.cfo.screens.session import ScreenMemory
from humanbase.tui.widgets import Push, Reader, Text


class ChartTable(Horizontal):
    DEFAULT_CSS = """
    ChartTable { height: 1fr; }
    ChartTable > Chart { width: 1fr; max-height: 100%; }
    ChartTable > Reader { width: auto; }
    ChartTable > Reader > Text { width: auto; padding-right: 1; }
    """

    def __init__(self, memory: ScreenMemory) -> None:
        super().__init__()
        self._memory = memory
        self.chart, self._table = Chart(classes="panel"), Text()
        self._reader = Reader(self._table)
        self.switch = ViewSwitch(self)

    def compose(self) -> ComposeResult:
        yield self.chart
        yield self._reader

    def show(self, title: str, table: Content | None) -> None:
        self.chart.border_title = Content(title)
        self._table.update(table or "")
        self._reader.scroll_home(animate=False)
        self.set_class(table is None, "-empty")
        self._arrange()

    def turn(self) -> None:
        self._memory.prefers_tables = not self._memory.prefers_tables
        self._arrange()

    def _arrange(self) -> None:
        tabled = self._memory.prefers_tables
        self.set_class(tabled and not self.has_class("-empty"), "-tabled")
        self.switch.label = "As chart" if tabled else "As table"


class ViewSwitch(Push):
    """The button that switches between chart and table. Its page puts it with its other buttons."""

    def __init__(self, figures: ChartTable) -> None:
        super().__init__("As table", "view")
        self._figures = figures

    def on_button_pressed(self, _: Button.Pressed) -> None:
        self._figures.turn()
