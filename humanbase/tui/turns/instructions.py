"""The instructions, with a search: first off the clock, and then whenever they are wanted."""

import re
from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, islice

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, Vertical
from textual.widgets import Button, TextArea

from humanbase.tui.breaks import ClockStoppedPage, NoticePage
from humanbase.tui.page import Page
from humanbase.tui.turns.aids import Coach, Keyboard
from humanbase.tui.turns.boxes import Box, caught_up
from humanbase.tui.turns.session import TurnSession
from humanbase.tui.turns.sheet import Sheet
from humanbase.tui.widgets import Choice, Push, Tabs, Text
from humanbase.turns.reading.lines import Line, Span
from humanbase.turns.reading.text import markdown_lines

_MOST_MATCHES = 2000


class SearchBox(Box):
    BINDINGS = [
        Binding("enter,down", "step(1)", priority=True),
        Binding("up", "step(-1)", priority=True),
        Binding("pagedown", "screen.read_on(1)"),
        Binding("pageup", "screen.read_on(-1)"),
    ]

    async def action_step(self, by: int) -> None:
        await caught_up(self)
        self.query_ancestor(Searchable).step(by)


class Searchable(Vertical):
    DEFAULT_CSS = """
    Searchable > HorizontalGroup { padding: 0 1; }
    Searchable SearchBox.-textual-compact { width: 1fr; height: 1; }
    Searchable #count { width: 16; padding: 0 1; text-align: right; }
    Searchable Push { margin-left: 1; }
    """

    def __init__(self, lines: Sequence[Line], search: str = "", start_at: int = 0) -> None:
        super().__init__()
        self.sheet = Sheet(lines, start_at, id="reading")
        self.box, self._count = SearchBox(search, "Type here to search", id="search"), Text(id="count")
        self._matches: list[list[tuple[int, int, int]]] = []
        self._searched, self._current = "", 0

    def compose(self) -> ComposeResult:
        steps = Push("Previous", "previous", repeats=True), Push("Next", "next", repeats=True)
        yield HorizontalGroup(self.box, self._count, *steps)
        yield self.sheet

    def on_mount(self) -> None:
        self._search(reveal=False)
        self.box.call_later(self.box.select_all)

    def show(self, lines: Sequence[Line], start_at: int) -> None:
        self.sheet.cut(0)
        self.sheet.add(lines)
        self.sheet.start_from(start_at)
        self._searched = ""
        self._search()

    @on(TextArea.Changed)
    def _typed(self) -> None:
        self._search()

    def _search(self, *, reveal: bool = True) -> None:
        if self.box.text == self._searched:
            return
        self._searched, top = self.box.text, self.sheet.top_line
        self._matches = find(self.sheet.lines, self._searched)
        self._current = next((at for at, match in enumerate(self._matches) if match[0][0] >= top), 0)
        self._mark(reveal=reveal)

    def step(self, by: int) -> None:
        if self.box.text != self._searched:
            self._search()
        elif self._matches:
            self._current = (self._current + by) % len(self._matches)
            self._mark(reveal=True)
        elif not self._searched:
            self.sheet.scroll_relative(y=by * max(1, self.sheet.size.height - 1), animate=False)

    @on(Button.Pressed)
    def _pressed(self, event: Button.Pressed) -> None:
        event.stop()
        self.step(1 if event.button.id == "next" else -1)

    def _mark(self, *, reveal: bool) -> None:
        marks: dict[int, list[Span]] = {}
        for at, match in enumerate(self._matches):
            for line, start, end in match:
                marks.setdefault(line, []).append(
                    Span(start, end, "current" if at == self._current else "found")
                )
        self.sheet.mark(marks)
        count = f"{len(self._matches):,}{'+' if len(self._matches) == _MOST_MATCHES else ''}"
        words = f"{self._current + 1} of {count}" if self._matches else "Not found"
        self._count.update(words if self._searched.strip() else "")
        if self._matches and reveal:
            self.sheet.reveal(*self._matches[self._current][0][:2])


def find(lines: Sequence[Line], search: str) -> list[list[tuple[int, int, int]]]:
    """For each match, its line, start and end. It has several where it runs on to another line."""
    if not (words := search.replace("_", " ").split()):
        return []
    starts = [0, *accumulate(len(line.text) + 1 for line in lines)]
    pattern = re.compile(r"[\s_]+".join(map(re.escape, words)), re.IGNORECASE)
    return [
        [
            (line, max(0, found.start() - starts[line]), found.end() - starts[line])
            for line in range(bisect(starts, found.start()) - 1, bisect(starts, found.end() - 1))
        ]
        for found in islice(pattern.finditer("\n".join(line.text for line in lines)), _MOST_MATCHES)
    ]


@lru_cache(maxsize=2)
def briefing_lines(briefing: str) -> list[Line]:
    return list(markdown_lines(briefing.strip() or "There are no instructions beyond what the screen shows."))


class BriefingPage(ClockStoppedPage):
    """It shows nothing of the item, which begins when the clock does."""

    AUTO_FOCUS = "Sheet"
    hint = "Enter turns the page. You can search this later."

    def __init__(self, session: TurnSession, *, changed: bool = False) -> None:
        super().__init__(session)
        self.heading = f"{session.title} · {'These instructions are new' if changed else 'Your instructions'}"
        self._briefing = session.briefing

    def body(self) -> ComposeResult:
        yield Searchable(briefing_lines(self._briefing))


class ReadyPage(NoticePage):
    """For someone who has nothing new to read."""

    session: TurnSession

    def __init__(self, session: TurnSession) -> None:
        known = "The instructions are the same as before. " if session.briefing.strip() else ""
        super().__init__(
            session, f"{session.title} is ready", f"{known}The clock starts when you press Start."
        )
        self.heading = session.title

    def buttons(self) -> ComposeResult:
        yield from super().buttons()
        if self.session.briefing.strip():
            yield Push("Read them again", "read")

    @on(Button.Pressed, "#read")
    def read_again(self) -> None:
        self.app.push_screen(InstructionsPage(self.session, has_begun=False))


class InstructionsPage(Page[None]):
    """It opens where it was left. Once the item has begun, its conversation can be searched too."""

    AUTO_FOCUS = "#search"
    heading = "Instructions"
    hint = "Enter or ↓: next match · ↑: previous · Esc goes back"

    def __init__(self, session: TurnSession, *, has_begun: bool = True) -> None:
        super().__init__()
        self._session, self._has_begun, self._topic = session, has_begun, "instructions"
        self._text = Searchable(briefing_lines(session.briefing), session.search, session.reading_at)

    def aside(self) -> str:
        return "" if self._has_begun else "The clock is stopped"

    def body(self) -> ComposeResult:
        if self._has_begun:
            yield Coach(self._session)
            yield Tabs({"instructions": "Instructions", "so-far": "The conversation so far"}, self._topic)
        yield self._text
        yield Keyboard(self._session)

    @on(Choice.Chosen)
    def switch(self, event: Choice.Chosen) -> None:
        self._remember()
        session, self._topic = self._session, event.value
        if self._topic == "instructions":
            self._text.show(briefing_lines(session.briefing), session.reading_at)
        else:
            self._text.show(session.lines, session.latest)

    @on(TextArea.Changed)
    def _remember(self) -> None:
        self._session.search = self._text.box.text
        if self._topic == "instructions":
            self._session.reading_at = self._text.sheet.top_line

    def close(self, result: None = None) -> None:
        self._remember()
        super().close()
