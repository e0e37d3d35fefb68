"""The desk: what the player knows, the tools, and the three ways to end a month."""

from collections.abc import Callable
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.events import ScreenResume
from textual.screen import Screen
from textual.widgets import Button

from humanbase.cfo.repeat import Repeat
from humanbase.cfo.screens import panels, wording
from humanbase.cfo.screens.breaks import DeskMenu, pause
from humanbase.cfo.screens.chart import Chart, Series, raise_months
from humanbase.cfo.screens.funding import AnswerDialog, AskDialog, CovenantDialog
from humanbase.cfo.screens.help import HelpPage
from humanbase.cfo.screens.history import HistoryPage
from humanbase.cfo.screens.market import MarketPage
from humanbase.cfo.screens.notes import NotesPage
from humanbase.cfo.screens.projection import ProjectionPage
from humanbase.cfo.screens.records import RecordsPage
from humanbase.cfo.screens.repeat import RepeatForm, Repeating
from humanbase.cfo.screens.session import DeskSession
from humanbase.cfo.screens.statements import StatementsPage
from humanbase.cfo.screens.tutorial import Coach
from humanbase.tui.breaks import time_words
from humanbase.tui.widgets import Push, Reader, Text, with_key
from sessions.record.clock import HEARTBEAT_SECONDS
from sim_core.desk.desk import FIGURES
from sim_core.messages.commands import Action, BookClosing, Pass, VerifyCashPosition

# By button id: the label and the key.
ACTIONS = {"close": ("Close the books", "c"), "pass": ("Pass", "p"), "ask": ("Ask for money…", "a")}
REPEAT = {"repeat": ("Repeat…", "x")}
TOOLS = {
    "verify": ("Verify cash", "v"),
    "records": ("Records", "r"),
    "market": ("Market", "m"),
    "projection": ("Projection", "j"),
}
FREE = {"statements": ("Statements", "s"), "charts": ("Charts", "t"), "notes": ("Notes", "n")}
CORNER = {"help": ("Help", "h"), "pause": ("Pause", "u"), "menu": ("Menu", "e")}
PAGES: dict[str, Callable[[DeskSession], Screen[Any]]] = {
    "records": RecordsPage,
    "market": MarketPage,
    "projection": ProjectionPage,
    "statements": StatementsPage,
    "charts": HistoryPage,
    "notes": NotesPage,
    "help": HelpPage,
    "menu": DeskMenu,
}
CHARTED_MONTHS = 30
NO_ANSWERS = Content.styled("Answers to requests for money will appear here.", "$quiet")


class DeskScreen(Screen[None]):
    CSS_PATH = "desk.tcss"
    # Nothing starts in focus: how often people close the books is a result, so no action is the default.
    AUTO_FOCUS = ""
    BINDINGS = [
        *(
            Binding(f"{key},{key.upper()}", f"use('{name}')", label)
            for name, (label, key) in (ACTIONS | REPEAT | TOOLS | FREE | CORNER).items()
        ),
        Binding("f,F", "use('followed')"),
        Binding("f1,question_mark", "use('help')"),
        Binding("escape", "use('menu')"),
        Binding("tab,right", "next_button"),
        Binding("left", "app.focus_previous"),
    ]

    def __init__(self, session: DeskSession) -> None:
        super().__init__()
        self.session, self.desk = session, session.desk
        self._answers_shown = 0
        self._followed = Text(id="followed")
        self._followed.display = False
        self._followed_shown = 0

    def compose(self) -> ComposeResult:
        with Horizontal(classes="title-bar"):
            yield panels.Progress(self.desk)
            yield Text(id="time")
            yield from _buttons(CORNER)
        yield Horizontal(*(panels.Tile(self.desk, name) for name in FIGURES), id="tiles")
        yield panels.Outlook(self.desk)
        with Horizontal(id="middle"):
            with Vertical(id="left"):
                yield Chart(id="cash", classes="panel")
                yield panels.LatestBooks(self.desk)
            with Vertical(id="right"):
                with Reader(id="news"):
                    yield panels.LastMonth(self.desk)
                    yield self._followed
                    yield Text(NO_ANSWERS, id="answers")
                yield panels.LatestNotes(self.desk)
        if self.session.guided:
            yield Coach(self.session)
        with Horizontal(id="lookups"):
            yield Horizontal(*_buttons(TOOLS), id="tools", classes="panel")
            yield Horizontal(*_buttons(FREE), id="free", classes="panel")
        with Horizontal(id="actions"):
            for name, (label, key) in (ACTIONS | (REPEAT if self.session.run.may_repeat else {})).items():
                button = Button(with_key(label, key) + f"  ({key.upper()})", id=name)
                button.active_effect_duration = 0
                yield button

    def on_mount(self) -> None:
        titles = {
            "#cash": "Cash, where known",
            "#news": "News",
            "LatestBooks": "Last closed month",
            "LatestNotes": "Latest notes",
            "#tools": f"Tools · each use is {wording.price(self.desk)}",
            "#free": "Free",
        }
        for selector, title in titles.items():
            self.query_one(selector).border_title = title
        self._panels = list(self.query(panels.DeskPanel))
        self.set_interval(HEARTBEAT_SECONDS, self._show_time)
        self._show_time()
        self.redraw()

    @on(ScreenResume)
    def redraw(self) -> None:
        desk = self.desk
        for panel in self._panels:
            panel.redraw()
        first = max(0, desk.months_played - CHARTED_MONTHS)
        last = min(first + CHARTED_MONTHS, desk.terms.horizon or first + CHARTED_MONTHS)
        cash = Series("Cash", desk.known("cash"), raises=raise_months(desk.news))
        self.query_one(Chart).show(cash, months=(first, last))
        tools = self.query_one("#tools")
        if tools.border_subtitle != wording.budget(desk):
            tools.border_subtitle = wording.budget(desk)
        if self._answers_shown != (told := len(desk.news) + len(desk.covenant_calls)):
            self._answers_shown = told
            self.query_one("#answers", Text).update(wording.news(desk.news, desk.covenant_calls))
        if (names := self.session.memory.followed) or self._followed_shown:
            self._followed.display = bool(names)
            self._followed.update(wording.followed(desk, names), layout=len(names) != self._followed_shown)
            self._followed_shown = len(names)
        ask = self.query_one("#ask")
        if desk.pending and self.focused is ask:
            # Textual would hand the focus to a neighbour, and so make that the default.
            self.set_focus(None)
        ask.disabled = desk.pending is not None

    def _show_time(self) -> None:
        time = time_words(self.session.run)
        if (shown := self.query_one("#time", Text)).content != time:
            shown.update(time, layout=False)

    def action_next_button(self) -> None:
        self.focus_next("*" if self.focused else "#actions > Button")

    @on(Button.Pressed)
    def use_button(self, event: Button.Pressed) -> None:
        self.action_use(str(event.button.id))

    @on(panels.Tile.Clicked)
    def show_history(self, event: panels.Tile.Clicked) -> None:
        self.app.push_screen(HistoryPage(self.session, event.figure))

    def action_use(self, name: str) -> None:  # noqa: C901
        if not self.is_active or self.session.over.is_set():
            return
        self.session.memory.opened.add(name)
        match name:
            case "close":
                self._end_month(BookClosing())
            case "pass":
                self._end_month(Pass())
            case "ask" if self.desk.pending:
                self.notify("A request is already pending. Wait for its answer.", timeout=3)
            case "ask":
                self.app.push_screen(AskDialog(self.session), self._end_month)
            case "verify":
                self._verify()
            case "followed":
                self.session.update_followed()
                self.redraw()
            case "repeat" if not self.session.run.may_repeat:
                self.notify("This study does not allow repeating an action.", timeout=3)
            case "repeat":
                self.app.push_screen(RepeatForm(self.session), self._repeat)
            case "pause":
                pause(self.session)
            case _:
                self.app.push_screen(PAGES[name](self.session))

    def _verify(self) -> None:
        if self.desk.position_is_current:
            self.notify("These balances are already up to date, so no call was used.", timeout=3)
        elif self.session.send(VerifyCashPosition()):
            self.redraw()

    def _end_month(self, action: Action | None) -> None:
        if action is None or not self.session.send(action) or self.session.over.is_set():
            return
        self._show_news()

    def _repeat(self, repeat: Repeat | None) -> None:
        def stopped(played: bool | None) -> None:
            if played and not self.session.over.is_set():
                self._show_news()

        if repeat:
            self.app.push_screen(Repeating(self.session, repeat, self.redraw), stopped)

    def _show_news(self) -> None:
        self.redraw()
        if call := self.desk.observation.covenant_call:
            self.app.push_screen(CovenantDialog(self.desk, call))
        for answer in self.desk.observation.news:
            self.app.push_screen(AnswerDialog(answer))


def _buttons(group: dict[str, tuple[str, str]]) -> list[Push]:
    return [Push(label, name, key=key) for name, (label, key) in group.items()]
