"""A base for widgets that must draw quickly. Textual's usual way works out every line at every change."""

from itertools import zip_longest

from textual.content import Content
from textual.geometry import Region, Size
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
        return Strip(self._drawn[1][y].render_segments(self.visual_style))
