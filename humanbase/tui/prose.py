"""Our own texts, which use three things from Markdown: headings, bullets and bold.

Textual's Markdown mounts several widgets for each bullet, and took longer than the rest of start-up together.
"""

from collections.abc import Iterator
from functools import lru_cache

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget


class Prose(Widget):
    DEFAULT_CSS = "Prose { height: auto; text-wrap: nowrap; }"

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def update(self, text: str) -> None:
        self._text = text
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(_laid_out(self._text, width))

    def render(self) -> Content:
        return Content("\n").join(_laid_out(self._text, self.size.width))


@lru_cache(maxsize=8)
def _laid_out(text: str, width: int) -> tuple[Content, ...]:
    return tuple(_lines(text, width))


def _lines(text: str, width: int) -> Iterator[Content]:
    after_heading = False
    for line in text.splitlines():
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
