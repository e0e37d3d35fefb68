"""The page that opens each part of the tour."""

from typing import Literal

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button

from humanbase.tui.page import Page
from humanbase.tui.widgets import Push, Text

Stop = Literal["Welcome", "Watch", "Play", "Model", "Browse", "Results"]
STOPS: tuple[Stop, ...] = ("Welcome", "Watch", "Play", "Model", "Browse", "Results")


def route(here: Stop) -> Content:
    stops = (
        Content.styled(f"[{stop}]", "bold $accent")
        if stop == here
        else Content.styled(stop, "not bold $quiet")
        for stop in STOPS
    )
    return Content.styled(" › ", "$quiet").join(stops)


class Card(Text):
    DEFAULT_CSS = "Card { width: 1fr; height: 100%; }"

    def __init__(self, title: str, text: str | Content) -> None:
        super().__init__(text, classes="panel")
        self.border_title = Content(title)


class Chapter(Page[bool | None]):
    """Answers True to go ahead, False to skip this part, and None to leave the tour."""

    DEFAULT_CSS = """
    Chapter > #body { align: center middle; overflow-y: auto; }
    Chapter #column { width: 100%; max-width: 92; height: auto; padding: 0 2; }
    Chapter #column > * { margin-top: 1; }
    Chapter #column > .heading { margin-top: 0; }
    Chapter #cards { height: auto; layout: grid; grid-size: 2; grid-rows: auto; grid-gutter: 0 1; }
    """
    AUTO_FOCUS = "#go"
    heading = "humanbase in five minutes"
    hint = "Press Enter, or click"

    def __init__(
        self, stop: Stop, title: str, *parts: str | Content | Widget, go: str, skip: bool = True
    ) -> None:
        super().__init__()
        self.stop, self._title, self._parts, self._go, self._skip = stop, title, parts, go, skip

    def body(self) -> ComposeResult:
        parts = (part if isinstance(part, Widget) else Text(part) for part in self._parts)
        yield Vertical(Text(self._title, classes="heading"), *parts, id="column")

    def buttons(self) -> ComposeResult:
        yield Push(self._go, "go", variant="primary")
        if self._skip:
            yield Push("Skip", "skip")
        yield Push("Leave", "leave")

    def on_mount(self) -> None:
        self.query_one("#aside", Text).update(route(self.stop))

    @on(Button.Pressed)
    def _choose(self, event: Button.Pressed) -> None:
        self.close({"go": True, "skip": False}.get(str(event.button.id)))

    def action_back(self) -> None:
        """One Esc too many, on the way out of a game, must not throw the tour away."""
        self.query_one("#leave").focus()
