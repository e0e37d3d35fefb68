"""A grid of cells for an answer in rows, which always ends with a blank row."""

from textual import on
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.message import Message
from textual.widgets import Input

from humanbase.tui.widgets import Text


class Rows(VerticalGroup):
    DEFAULT_CSS = """
    Rows Input, Rows Text { width: 1fr; margin-right: 1; }
    Rows Text { padding-left: 1; text-style: bold; }
    """

    class Changed(Message):
        pass

    def __init__(self, columns: list[str], cells: list[list[str]]) -> None:
        super().__init__()
        self._columns = columns
        self.cells = [list(row) for row in cells if any(row)] + [[]]

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(*map(Text, self._columns))
        yield from map(self._row, range(len(self.cells)))

    def name_columns(self, columns: list[str]) -> None:
        if columns != self._columns:
            self._columns = columns
            self.refresh(recompose=True)

    def _row(self, number: int) -> HorizontalGroup:
        cells = self.cells[number]
        cells += [""] * (len(self._columns) - len(cells))
        return HorizontalGroup(
            *(
                Input(cells[column], placeholder="…", id=f"cell-{number}-{column}", compact=True)
                for column in range(len(self._columns))
            )
        )

    @on(Input.Changed)
    def _store(self, event: Input.Changed) -> None:
        event.stop()
        _, row, column = str(event.input.id).split("-")
        self.cells[int(row)][int(column)] = event.value
        if any(self.cells[-1]):
            self.cells.append([])
            self.mount(self._row(len(self.cells) - 1))
        self.post_message(self.Changed())
