"""The tutorial. Each lesson is done at the real desk, so a resumed tutorial knows its place."""

from collections.abc import Callable
from typing import NamedTuple

from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen

from humanbase.cfo.screens.panels import DeskPanel
from humanbase.cfo.screens.session import DeskPage, DeskSession
from humanbase.tui.breaks import ClockStoppedPage
from humanbase.tui.dialogs import Dialog
from humanbase.tui.prose import Prose
from humanbase.tui.widgets import Reader, Text

SECONDS_BETWEEN_LOOKS = 0.2
WELCOME = """\
## Five minutes of practice

You are the CFO of a consumer lender. Each month you may use tools to find things out, and then you take \
**one action**: close the books, pass, or ask for money.

**If cash ends a month below zero, the company is bankrupt.** Lending to more borrowers uses cash, and \
money that you ask for takes months to come, if it comes.

A box on the desk tells you what to try next. Nothing here counts.

## Moving around

Click any button, or press its underlined letter. **Tab** moves between buttons, the **arrows** move within \
a set of choices, **Enter** presses or continues, and **Esc** goes back.
"""


class Lesson(NamedTuple):
    point: str
    task: str
    done: Callable[[DeskSession], bool]


def _sent(command: str) -> Callable[[DeskSession], bool]:
    return lambda session: any(sent.command == command for sent, _ in session.run.exchanges)


LESSONS = (
    Lesson(
        "The three large buttons below each end the month.",
        "Click Close the books, or press C.",
        _sent("book_closing"),
    ),
    Lesson(
        "Closing brought every figure up to date, and gave you statements.",
        "Open Statements (S), then come back with Esc.",
        lambda session: "statements" in session.memory.opened or session.desk.month > 2,
    ),
    Lesson("A month can also go by without closing.", "Click Pass, or press P.", _sent("pass")),
    Lesson(
        "Your figures are now old, and say so. A tool can refresh them.",
        "Click Verify cash (V). It uses one of this month's calls.",
        lambda session: "verify" in session.memory.opened or session.desk.tool_calls > 0,
    ),
    Lesson(
        "Looking around is free. The button that uses a call says so.",
        "Open Market (M), choose any series and click Get it.",
        lambda session: bool(session.desk.series),
    ),
    Lesson(
        "A projection shows where cash would go, on your assumptions.",
        "Open Projection (J) and make one. Try growth of 2%.",
        lambda session: bool(session.desk.projections),
    ),
    Lesson(
        "Notes are free, and you can search them later.",
        "Open Notes (N), write anything and save it.",
        lambda session: bool(session.desk.notes),
    ),
    Lesson(
        "Asking for money is the third action. Write amounts like 2.5M.",
        "Click Ask for money (A) and send a request.",
        _sent("fund_raising_request"),
    ),
    Lesson(
        "The Funding line shows your request while you wait.",
        "End months (C or P) until the answer arrives.",
        lambda session: bool(session.desk.news),
    ),
    Lesson(
        "That is all. Help (H) and Pause (U) are at the top right.",
        "Play out the year, or skip the rest from the Menu (Esc).",
        lambda session: False,
    ),
)


class WelcomePage(ClockStoppedPage):
    AUTO_FOCUS = "#start"
    heading = "Tutorial"
    hint = "Press Enter, or click"
    start_label = "Start the tutorial"

    def body(self) -> ComposeResult:
        yield Reader(Prose(WELCOME), classes="panel prose")


class Coach(DeskPanel):
    """The lesson, on the desk. Its task follows the player onto every page and dialog that they open."""

    DEFAULT_CLASSES = "panel"

    def __init__(self, session: DeskSession) -> None:
        super().__init__(session.desk)
        self._session = session
        self._lesson = LESSONS[0]
        self.border_title = "Tutorial"

    def on_mount(self) -> None:
        self.app.screen_change_signal.subscribe(self, self._follow)

    def _follow(self, screen: Screen[object]) -> None:
        if isinstance(screen, DeskPage | Dialog) and screen.is_running and not screen.query(Reminder):
            screen.mount(Reminder(self._session, self._lesson))

    def redraw(self) -> None:
        self._lesson = next(each for each in LESSONS if not each.done(self._session))
        super().redraw()

    def words(self) -> Content:
        lesson = self._lesson
        number = f"{LESSONS.index(lesson) + 1}/{len(LESSONS)} "
        return Content.assemble((number, "$quiet"), lesson.point, (f"\n→ {lesson.task}", "bold $accent"))


class Reminder(Text):
    DEFAULT_CSS = """
    Reminder { dock: top; height: 1; padding: 0 1; background: $surface; color: $accent; text-style: bold; }
    """

    def __init__(self, session: DeskSession, lesson: Lesson) -> None:
        super().__init__()
        self._session, self._lesson = session, lesson

    def on_mount(self) -> None:
        self._look()
        self.set_interval(SECONDS_BETWEEN_LOOKS, self._look)

    def _look(self) -> None:
        done = self._lesson.done(self._session)
        words = "Tutorial ✔ Done. Esc goes back to the desk." if done else f"Tutorial → {self._lesson.task}"
        if words != self.content:
            self.update(words, layout=False)
