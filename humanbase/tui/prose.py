"""A widget for Markdown: the consent text, briefings and help."""

import re
from functools import lru_cache

from textual.content import Content
from textual.geometry import Size

from humanbase.tui.lines import Lines

_BULLET = "- "
_HEADING = re.compile("#{1,6} ")
_BOLD = re.compile(r"(?:^|(?<= ))\*\*(\w(?:[^*]*[^*\s])?)\*\*(?=[ .,:;]|$)")
# Anything else that Markdown may read as more than text: anywhere in a line, or at its start.
_MARKUP = re.compile(r"[*_`~\[\\&|<#]|[^\S ]|  |^[-+=> ]|^\d+[.)]| $|^$|[\x00-\x1f]")


class Prose(Lines):
    DEFAULT_CSS = "Prose { height: auto; }"

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def update(self, text: str) -> None:
        self._text = text
        self.redraw()
        self.refresh(layout=True)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self.redraw()

    def lines(self, size: Size) -> list[Content]:
        return _set_out(self._text, size.width, self.app.current_theme.primary)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.lines(Size(width, 0)))


@lru_cache(maxsize=8)
def _set_out(text: str, width: int, colour: str) -> list[Content]:
    if width <= len(" • "):
        return []
    if (lines := simple_lines(text, width, colour)) is not None:
        return lines
    from humanbase.tui.markdown import markdown_lines

    return markdown_lines(text, width, colour)


def simple_lines(text: str, width: int, colour: str) -> list[Content] | None:
    """Headings, paragraphs, bullets and bold words, as the library draws them. None if there is more.

    A briefing has no more than these. Loading the library would make the first screen a tenth slower.
    """
    lines: list[Content] = []
    in_list = False
    for block in text.strip("\n").split("\n\n"):
        heading, items = _HEADING.match(block), block.split("\n")
        listed = all(item.startswith(_BULLET) for item in items)
        if (len(items) > 1 and not listed) or (in_list and listed):
            return None
        in_list = listed
        lines += [Content()] * bool(lines)
        for item in items:
            parts = _BOLD.split(item[heading.end() if heading else len(_BULLET) * listed :])
            if _MARKUP.search("".join(parts)):
                return None
            words = Content.assemble(*((part, "bold") if at % 2 else part for at, part in enumerate(parts)))
            if listed:
                first, *rest = words.wrap(width - 3)
                lines += [Content.assemble((" • ", colour), first), *(it.pad_left(3) for it in rest)]
            else:
                lines += (words.stylize(f"bold {colour}") if heading else words).wrap(width)
    return lines
