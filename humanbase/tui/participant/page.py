"""A page to read, with a row of buttons under it."""

from collections.abc import Mapping

from markdown_it import MarkdownIt
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Button, Markdown

from humanbase.tui.widgets import Push, Text

STOP = "stop"
NEXT = "next"
CONTINUE_OR_STOP = {NEXT: "Continue", STOP: "Stop for now"}


class _PageButton(Push):
    def on_click(self, event: events.Click) -> None:
        # The second half of a double click lands on the next page's button.
        if event.chain > 1:
            event.prevent_default()


def prose(markdown: str) -> Markdown:
    """Links open nothing, since the app may be running on a server, and HTML is shown as it was typed."""
    return Markdown(
        markdown, open_links=False, parser_factory=lambda: MarkdownIt("gfm-like", {"html": False})
    )


class Page(Screen[str]):
    """Answers with the id of the button that was pressed, and with `STOP` for Esc.

    The focus starts on the text, so that a held Enter agrees to nothing and skips nothing.
    """

    DEFAULT_CSS = """
    Page { align-horizontal: center; }
    Page > .title-bar { dock: top; text-wrap: nowrap; text-overflow: ellipsis; }
    Page > #keys { dock: bottom; height: 1; padding: 0 1; }
    Page > #sheet { width: 88; max-width: 100%; height: auto; max-height: 100%; padding: 0 1; }
    Page.-tall > #sheet { padding: 2 1 1 1; }
    Page #body { height: auto; max-height: 100h; padding: 1 2; border-title-color: $primary; }
    Page .buttons { dock: bottom; height: 2; margin: 0; padding: 1 1 0 0; }
    Page Markdown { padding: 0; background: transparent; }
    Page Markdown > MarkdownH1 { content-align: left middle; margin: 0 0 1 0; }
    Page Markdown > MarkdownH2 { margin: 0 0 1 0; text-style: bold; }
    Page Markdown > *:last-child { margin-bottom: 0; }
    Page .paragraph { margin-bottom: 1; }
    Page .paragraph:last-child { margin-bottom: 0; }
    """
    AUTO_FOCUS = "#body"
    BINDINGS = [Binding("escape", "stop", "Stop for now")]

    def __init__(
        self,
        name: str,
        caption: str,
        heading: str,
        *content: str | Widget,
        buttons: Mapping[str, str] = CONTINUE_OR_STOP,
    ) -> None:
        super().__init__(name=name)
        self._caption, self._heading, self._content, self._buttons = caption, heading, content, buttons
        self._answered = False

    def compose(self) -> ComposeResult:
        yield Text(self._caption, classes="title-bar")
        with Vertical(id="sheet"):
            with VerticalScroll(id="body", classes="panel") as body:
                body.border_title = self._heading
                for part in self._content:
                    if part:
                        yield Text(part, classes="paragraph") if isinstance(part, str) else part
            with Horizontal(classes="buttons"):
                for name, label in self._buttons.items():
                    yield _PageButton(label, name, variant="primary" if name == NEXT else "default")
        yield Text("Click, or: Tab moves · Enter presses · Esc stops for now", id="keys", classes="quiet")

    def on_mount(self) -> None:
        body = self.query_one("#body", VerticalScroll)
        self.watch(body, "virtual_size", self._say_if_more)
        self.watch(body, "scroll_y", self._say_if_more)

    def _say_if_more(self) -> None:
        body = self.query_one("#body", VerticalScroll)
        body.border_subtitle = "More below: scroll, or press ↓" if body.scroll_y < body.max_scroll_y else ""

    @on(Button.Pressed)
    def _pressed(self, event: Button.Pressed) -> None:
        self.choose(event.button.id or STOP)

    def action_stop(self) -> None:
        self.choose(STOP)

    def choose(self, button: str) -> None:
        if not self._answered and self.is_active:
            self._answered = True
            self.dismiss(button)
