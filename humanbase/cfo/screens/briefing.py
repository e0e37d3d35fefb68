"""What is read before the clock starts: the briefing, or a welcome for someone coming back."""

from textual.app import ComposeResult
from textual.content import Content

from humanbase.cfo.screens import wording
from humanbase.cfo.screens.session import DeskSession
from humanbase.tui.breaks import ClockStoppedPage, NoticePage
from humanbase.tui.prose import Prose
from humanbase.tui.widgets import Reader
from sim_core.desk.desk import FIGURES, Desk
from sim_core.units import age

RECAPPED_ANSWERS = 3


class BriefingPage(ClockStoppedPage):
    session: DeskSession
    heading = "Your briefing"
    hint = "Enter turns the page, then continues"
    start_label = "Start month 1"

    def body(self) -> ComposeResult:
        yield Reader(Prose(self.session.run.briefing), classes="panel prose")


class ReturnPage(NoticePage):
    heading = "Welcome back"
    hint = "The briefing is under Help"
    start_label = "Carry on"

    def __init__(self, session: DeskSession) -> None:
        saved = "Every step is saved. The desk and the clock come back when you carry on."
        super().__init__(session, wording.when(session.desk), saved)


def recap(desk: Desk) -> Content:
    lines = [Content.styled(wording.when(desk), "bold"), Content(f"{wording.last_month(desk)}\n")]
    for name in FIGURES:
        if figure := desk.figure(name):
            known = f"{wording.amount(name, figure.value):>15}  {age(figure.age)}"
            lines.append(Content(f"{wording.FIGURE_LABELS[name]:<10}{known}"))
    lines += [
        Content.assemble(("\nRunway  ", "bold $primary"), wording.runway(desk)),
        Content.assemble(("Funding ", "bold $primary"), wording.funding(desk)),
        Content.assemble(("Tools   ", "bold $primary"), wording.budget(desk)),
    ]
    if desk.news:
        answers = desk.news[-RECAPPED_ANSWERS:]
        calls = [call for call in desk.covenant_calls[-RECAPPED_ANSWERS:] if call.month >= answers[0].month]
        lines += [Content.styled("\nLatest answers", "bold $primary"), wording.news(answers, calls)]
    if notes := desk.observation.notes:
        lines += [Content.styled("\nLatest notes", "bold $primary"), *map(wording.note, reversed(notes))]
    return Content("\n").join(lines)
