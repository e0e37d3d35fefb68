"""Markdown as Rich draws it. Textual's own Markdown mounts widgets for every bullet, and is slow."""

from typing import ClassVar

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, JustifyMethod, RenderResult
from rich.markdown import Heading, Markdown
from rich.theme import Theme
from textual.content import Content
from textual.style import Style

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


def markdown_lines(text: str, width: int, colour: str) -> list[Content]:
    console = Console(width=width, height=1, legacy_windows=False, highlight=False)
    lines = [
        Content.assemble(
            *((part, Style.from_rich_style(style)) if style else part for part, style, _ in line)
        )
        for line in console.render_lines(SafeMarkdown(text, colour), pad=False)
    ]
    # Rich leaves a line free above a list, even at the very top.
    return lines[1:] if lines and not lines[0].plain else lines
