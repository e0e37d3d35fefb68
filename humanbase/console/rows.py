"""A table that draws only the rows in view. Textual's own measures every cell, which takes seconds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual import events
from textual.binding import Binding
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from humanbase.formats import printable
from humanbase.tui.app import WIDE_COLUMNS

Item = TypeVar("Item")


@dataclass(frozen=True)
class Column(Generic[Item]):
    """Spare room goes to the columns by their `share`, up to `widest`. `tone` names a cell's colour."""

    title: str
    width: int
    text: Callable[[Item], str]
    order: Callable[[Item], Any] | None = None
    share: int = 0
    widest: int = 1000
    right: bool = False
    tone: Callable[[Item], str] = lambda _: ""


class Rows(ScrollView, Generic[Item], can_focus=True):
    """The cursor stays on its item, wherever that moves. A click on a heading sorts by its column."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {
        f"rows--{part}" for part in ("heading", "cursor", "good", "warning", "quiet")
    }
    DEFAULT_CSS = """
    Rows { height: 1fr; overflow: hidden auto; background: $background; }
    Rows > .rows--heading { color: $primary; background: $surface; text-style: bold; }
    Rows > .rows--cursor { background: $panel; }
    Rows:focus > .rows--cursor { background: $primary 35%; text-style: bold; }
    Rows > .rows--good { color: $success; }
    Rows > .rows--warning { color: $warning; }
    Rows > .rows--quiet { color: $quiet; }
    """
    DEFAULT_CLASSES = "main"
    BINDINGS = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup", "turn(-1)"),
        Binding("pagedown", "turn(1)"),
        Binding("home", "move(-1000000)"),
        Binding("end", "move(1000000)"),
        Binding("enter", "open"),
        Binding("greater_than_sign", "sort_by_next"),
        Binding("less_than_sign", "reverse"),
    ]

    class Moved(Message):
        pass

    class Opened(Message):
        pass

    def __init__(self, columns: Sequence[Column[Item]], key: Callable[[Item], str]) -> None:
        super().__init__()
        self.columns, self._key = columns, key
        self.items: list[Item] = []
        self.empty = ""
        self._given: Sequence[Item] = ()
        self._cursor = 0
        self._sorted_by: str | None = None
        self._reversed = False

    @property
    def current(self) -> Item | None:
        return self.items[self._cursor] if self.items else None

    def show(self, items: Sequence[Item], empty: str = "") -> None:
        before, self._given, self.empty = self.current, items, empty
        column = next((each for each in self.columns if each.title == self._sorted_by), None)
        self.items = sorted(items, key=column.order or column.text) if column else list(items)
        self.items = self.items[::-1] if self._reversed else self.items
        self.virtual_size = Size(0, len(self.items) + 1)
        keys = [self._key(item) for item in self.items]
        was_in_view = 0 <= self._cursor - self.scroll_offset.y < self._page
        key = None if before is None else self._key(before)
        self._go_to(keys.index(key) if key in keys else self._cursor, scroll=was_in_view or key not in keys)

    @property
    def _page(self) -> int:
        return max(1, self.size.height - 1)

    @property
    def _gap(self) -> int:
        return 3 if self.size.width >= WIDE_COLUMNS else 1

    def _go_to(self, row: int, *, scroll: bool = True) -> None:
        self._cursor = max(0, min(row, len(self.items) - 1))
        if scroll and self.size:
            top = max(min(self.scroll_offset.y, self._cursor), self._cursor - self._page + 1)
            self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self.refresh()
        self.post_message(self.Moved())

    def on_resize(self) -> None:
        self._go_to(self._cursor)

    def action_move(self, by: int) -> None:
        self._go_to(self._cursor + by)

    def action_turn(self, by: int) -> None:
        self.action_move(by * self._page)

    def action_open(self) -> None:
        if self.items:
            self.post_message(self.Opened())

    def action_sort_by_next(self) -> None:
        titles: list[str | None] = [None, *(column.title for column in self.columns)]
        at = titles.index(self._sorted_by) if self._sorted_by in titles else 0
        self._sort(titles[(at + 1) % len(titles)], reverse=False)

    def action_reverse(self) -> None:
        self._sort(self._sorted_by, reverse=not self._reversed)

    def _sort(self, title: str | None, *, reverse: bool) -> None:
        self._sorted_by, self._reversed = title, reverse
        self.show(self._given, self.empty)
        self._go_to(0)

    def on_click(self, event: events.Click) -> None:
        row, left = event.y - 1 + self.scroll_offset.y, 1
        if event.y == 0:
            for column, width in self._layout():
                if left <= event.x <= (left := left + width + self._gap) - 1:
                    self._sort(column.title, reverse=column.title == self._sorted_by and not self._reversed)
        elif row == self._cursor and event.chain > 1:
            self.action_open()
        elif row < len(self.items):
            self._go_to(row)

    def _layout(self) -> list[tuple[Column[Item], int]]:
        needed = 1 + sum(column.width + self._gap for column in self.columns)
        spare = self.scrollable_content_region.width - needed
        shares, laid_out = sum(column.share for column in self.columns), []
        for column in self.columns:
            width = min(column.widest, column.width + (spare * column.share // shares if column.share else 0))
            spare, shares = spare - width + column.width, shares - column.share
            laid_out.append((column, max(1, width)))
        return laid_out

    def render_line(self, y: int) -> Strip:
        row, style = y - 1 + self.scroll_offset.y, self.rich_style
        if y == 0:
            style += self.get_component_rich_style("rows--heading")
            arrow = {self._sorted_by: "▼" if self._reversed else "▲"}
            cells = [
                Segment(_fitted(column.title + arrow.get(column.title, ""), width, column.right), style)
                for column, width in self._layout()
            ]
        elif row < len(self.items):
            style += self.get_component_rich_style("rows--cursor") if row == self._cursor else None
            cells = []
            for column, width in self._layout():
                tone = column.tone(item := self.items[row])
                colour = self.get_component_rich_style(f"rows--{tone}", partial=True) if tone else None
                cells.append(Segment(_fitted(column.text(item), width, column.right), style + colour))
        else:
            cells = [Segment(self.empty if y == 2 and not self.items else "", style)]
        mark = Segment("›" if y and self.items and row == self._cursor else " ", style)
        gap = Segment(" " * self._gap, style)
        line = Strip([mark, *(part for cell in cells for part in (cell, gap))])
        return line.adjust_cell_length(self.size.width, style)


def _fitted(text: str, width: int, right: bool) -> str:
    text = printable(text)
    if (room := width - cell_len(text)) < 0:
        return set_cell_size(text, width - 1) + "…"
    return " " * room + text if right else text + " " * room
