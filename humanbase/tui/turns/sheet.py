"""A panel of lines that stays quick however long it grows, and whose values can be clicked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from textual import events
from textual.content import Content
from textual.content import Span as Styled
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.selection import Selection
from textual.strip import Strip

from humanbase.tui.widgets import Reader
from humanbase.turns.reading.lines import Line, Row, Span, Value, rows_of
from humanbase.turns.reading.text import word_at

# Longer rows are hard to read.
_WIDEST = 110
_STYLES = {
    "heading": "bold $primary",
    "speaker": "bold $accent",
    "own": "bold $secondary",
    "strong": "bold",
    "quiet": "$quiet",
    "problem": "bold $error",
    "value": "underline",
    "found": "bold underline $accent",
    "current": "bold reverse $accent",
}


class Sheet(Reader, ScrollView):
    """New lines are broken to its width once, and a row is styled only while it is in view."""

    DEFAULT_CSS = "Sheet { height: 1fr; overflow: hidden auto; scrollbar-gutter: stable; }"
    # A double click must not fill two fields.
    repeats = False

    @dataclass
    class Picked(Message):
        value: Value

    def __init__(self, lines: Iterable[Line] = (), start_at: int = 0, id: str | None = None) -> None:  # noqa: A002
        super().__init__(id=id)
        self.lines = list(lines)
        self._rows: list[tuple[int, Row]] = []
        self._first_rows: list[int] = []
        self._marks: Mapping[int, Sequence[Span]] = {}
        self._width, self._start_at = 0, start_at

    @property
    def top_line(self) -> int:
        return self._rows[min(self.scroll_offset.y, len(self._rows) - 1)][0] if self._rows else self._start_at

    def add(self, lines: Iterable[Line]) -> None:
        self.lines += lines
        self._break_new_lines()

    def cut(self, length: int) -> None:
        """Keep only so many lines."""
        if length < len(self._first_rows):
            del self._rows[self._first_rows[length] :], self._first_rows[length:]
        del self.lines[length:]
        self._break_new_lines()

    def mark(self, marks: Mapping[int, Sequence[Span]]) -> None:
        """Further styles, by the number of their line."""
        if marks or self._marks:
            self._marks = marks
            self.refresh()

    def start_from(self, line: int) -> None:
        """Put this line at the top, or as near to it as the lines after it allow."""
        self._start_at = line
        if self._first_rows:
            self._go_to(self._first_rows[min(line, len(self._first_rows) - 1)])

    def reveal(self, line: int, place: int = 0) -> None:
        if line >= len(self._first_rows):
            return
        y = self._first_rows[line]
        while (
            y + 1 < len(self._rows) and self._rows[y + 1][0] == line and self._rows[y + 1][1].start <= place
        ):
            y += 1
        if not self.scroll_offset.y <= y < self.scroll_offset.y + self.size.height:
            self._go_to(y - self.size.height // 2)

    def _go_to(self, y: int) -> None:
        self.scroll_to(y=max(0, y), animate=False, force=True)
        # A bar that is not yet shown would stay at the top.
        self.vertical_scrollbar.position = self.scroll_y
        # Now, since a later change of the border would draw the whole panel again.
        self._say_if_more()

    def render_lines(self, crop: Region) -> list[Strip]:
        # The first frame is drawn before the widget is told its size.
        self.on_resize()
        return super().render_lines(crop)

    def on_resize(self) -> None:
        width = self.size.width - self.styles.scrollbar_size_vertical
        if width > 0 and width != self._width:
            top, self._width = self.top_line, width
            self._rows, self._first_rows = [], []
            self._break_new_lines()
            self.start_from(top)

    def break_line(self, line: Line, width: int) -> Iterable[Row]:
        return rows_of(line, min(width, _WIDEST))

    def _break_new_lines(self) -> None:
        if not self._width:
            return
        for number in range(len(self._first_rows), len(self.lines)):
            self._first_rows.append(len(self._rows))
            self._rows += [(number, row) for row in self.break_line(self.lines[number], self._width)]
        self.virtual_size = Size(self._width, len(self._rows))
        self.refresh()

    def _text_of(self, number: int, row: Row) -> str:
        return " " * row.indent + self.lines[number].text[row.start : row.end]

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        if y >= len(self._rows):
            return Strip.blank(self.size.width, self.visual_style.rich_style)
        number, row = self._rows[y]
        shift = row.indent - row.start
        spans = [
            Styled(max(span.start, row.start) + shift, min(span.end, row.end) + shift, _STYLES[span.look])
            for span in (*self.lines[number].spans, *self._marks.get(number, ()))
            if span.look and span.start < row.end and span.end > row.start
        ]
        content = Content(self._text_of(number, row), spans)
        if self.text_selection and (selected := self.text_selection.get_span(y)):
            style = self.screen.get_visual_style("screen--selection")
            content = content.stylize(style, selected[0], None if selected[1] < 0 else selected[1])
        strip = Strip(content.render_segments(self.visual_style))
        strip = strip.adjust_cell_length(self.size.width, self.visual_style.rich_style)
        return strip.apply_offsets(0, y) if self.app.ALLOW_SELECT else strip

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        return selection.extract("\n".join(self._text_of(*row) for row in self._rows)), "\n"

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at is None or self.text_selection or (y := at.y + self.scroll_offset.y) >= len(self._rows):
            return
        number, row = self._rows[y]
        line, cells = self.lines[number], row.indent
        for place in range(row.start, row.end):
            before, cells = cells, cells + cell_len(line.text[place])
            if before <= at.x < cells and (value := word_at(line, place)):
                self.post_message(self.Picked(value))
