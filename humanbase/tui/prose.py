"""A widget for Markdown: the consent text, briefings and help."""

import re
import sys
from functools import lru_cache

from rich.console import RenderableType
from textual.content import Content
from textual.widget import Widget

_MARKS = re.compile(r"^#+ |\*\*", re.MULTILINE)


class Prose(Widget):
    """Loading the Markdown library would delay the app's first frame by a tenth, so that one is unstyled."""

    DEFAULT_CSS = "Prose { height: auto; }"

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text
        self._styled = "markdown_it" in sys.modules

    def update(self, text: str) -> None:
        self._text, self._styled = text, True
        self.refresh(layout=True)

    def on_show(self) -> None:
        if not self._styled:
            self.call_after_refresh(lambda: self.update(self._text))

    def render(self) -> RenderableType | Content:
        if self._styled:
            return _markdown(self._text, self.app.current_theme.primary)
        return Content(_MARKS.sub("", self._text))


@lru_cache(maxsize=8)
def _markdown(text: str, colour: str) -> RenderableType:
    from humanbase.tui.markdown import SafeMarkdown

    return SafeMarkdown(text, colour)
