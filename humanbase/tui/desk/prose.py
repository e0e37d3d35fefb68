"""Our own texts, which use three things from Markdown: headings, bullets and bold.

Textual's Markdown mounts several widgets for each bullet, and took longer than the rest of start-up together.
"""

from collections.abc import Iterator

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget


class Prose(Widget):
    DEFAULT_CSS = "Prose { height: auto; }"

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def update(self, text: str) -> None:
        self._text = text
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(list(self._lines(width)))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))

    def _lines(self, width: int) -> Iterator[Content]:
        after_heading = False
        for line in self._text.splitlines():
            if line.startswith("#"):
                yield Content.styled(line.lstrip("# "), "bold $primary")
            elif line.startswith("- "):
                for place, part in enumerate(_wrapped(line[2:], width - 2)):
                    yield Content.assemble(("  " if place else "• ", "$primary"), part)
            elif line or not after_heading:
                yield from _wrapped(line, width)
            after_heading = line.startswith("#")


def _wrapped(line: str, width: int) -> list[Content]:
    parts = [(part, "bold") if place % 2 else part for place, part in enumerate(line.split("**"))]
    return Content.assemble(*parts).wrap(max(1, width))
