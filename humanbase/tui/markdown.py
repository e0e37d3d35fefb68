"""Markdown as Rich draws it. Textual's own Markdown mounts widgets for every bullet, and is slow."""

from typing import ClassVar

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, JustifyMethod, RenderResult
from rich.markdown import Heading, Markdown
from rich.theme import Theme

_COLOURED = ("item.bullet", "item.number", "block_quote", "hr", "link", "link_url", "table.border", "code")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "table.header")


class _LeftHeading(Heading):
    LEVEL_ALIGN: ClassVar[dict[str, JustifyMethod]] = {}


class SafeMarkdown(Markdown):
    """A link is written out and opens nothing, since the app may run on a server. HTML shows as typed."""

    elements = Markdown.elements | {"heading_open": _LeftHeading}

    def __init__(self, text: str, colour: str) -> None:
        super().__init__("", hyperlinks=False)
        self.colour = colour
        self.parsed = MarkdownIt("js-default").parse(text)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        styles = dict.fromkeys(_COLOURED, self.colour) | dict.fromkeys(_HEADINGS, f"bold {self.colour}")
        with console.use_theme(Theme({f"markdown.{part}": style for part, style in styles.items()})):
            yield from super().__rich_console__(console, options)
