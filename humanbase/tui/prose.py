"""Markdown on screen, drawn by Rich. Textual's own Markdown mounts widgets for every bullet, and is slow."""

from typing import ClassVar

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, JustifyMethod, RenderResult
from rich.markdown import Heading, Markdown
from rich.theme import Theme
from textual.widget import Widget

_COLOURED = ("item.bullet", "item.number", "block_quote", "hr", "link", "link_url", "table.border", "code")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "table.header")


class _LeftHeading(Heading):
    LEVEL_ALIGN: ClassVar[dict[str, JustifyMethod]] = {}


class _Markdown(Markdown):
    """A link is written out and opens nothing, since the app may run on a server. HTML shows as typed."""

    elements = Markdown.elements | {"heading_open": _LeftHeading}
    colour = "default"

    def __init__(self, text: str) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = MarkdownIt("js-default").parse(text)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        styles = dict.fromkeys(_COLOURED, self.colour) | dict.fromkeys(_HEADINGS, f"bold {self.colour}")
        with console.use_theme(Theme({f"markdown.{part}": style for part, style in styles.items()})):
            yield from super().__rich_console__(console, options)


class Prose(Widget):
    DEFAULT_CSS = "Prose { height: auto; }"

    def __init__(self, text: str) -> None:
        super().__init__()
        self._markdown = _Markdown(text)

    def update(self, text: str) -> None:
        self._markdown = _Markdown(text)
        self.refresh(layout=True)

    def render(self) -> Markdown:
        self._markdown.colour = self.app.current_theme.primary
        return self._markdown
