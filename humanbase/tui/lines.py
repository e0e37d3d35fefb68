"""A base for widgets that must draw quickly. Textual's usual way works out every line at every change."""

from itertools import zip_longest

from textual.content import Content
from textual.geometry import Region, Size
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget


class Lines(Widget):
    """It styles a line only when that is on the screen, and paints it again only when it has changed."""

    _drawn: tuple[Size, list[Content]] | None = None

    def lines(self, size: Size) -> list[Content]:
        """From the top, and none wider than the widget."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Call it when `lines` may have changed. The border is left alone."""
        if self._drawn is None:
            self.refresh()
            return
        size, before = self._drawn
        self._drawn = size, self.lines(size)
        changed = [
            Region(0, y, size.width, 1)
            for y, (old, new) in enumerate(zip_longest(before, self._drawn[1]))
            if old is None or new is None or not old.is_same(new)
        ]
        if changed:
            self.refresh(*changed)

    def render_lines(self, crop: Region) -> list[Strip]:
        size = self.size
        if self._drawn is None or self._drawn[0] != size:
            self._drawn = size, self.lines(size)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if self._drawn is None or y >= len(self._drawn[1]):
            return Strip([])
        line = self._drawn[1][y]
        if not (self.app.ALLOW_SELECT and self.allow_select):
            return Strip(line.render_segments(self.visual_style))
        if self.text_selection and (span := self.text_selection.get_span(y)):
            start, end = span
            line = line.stylize(
                self.screen.get_visual_style("screen--selection"), start, None if end < 0 else end
            )
        return Strip(line.render_segments(self.visual_style)).apply_offsets(0, y)

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        lines = self._drawn[1] if self._drawn else []
        return selection.extract("\n".join(line.plain for line in lines)), "\n"
