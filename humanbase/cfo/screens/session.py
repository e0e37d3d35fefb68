"""A visit to the desk: the open run, and what the screens remember."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from humanbase.benchmark.run_data import Stored
from humanbase.cfo.repeat import Repeat
from humanbase.cfo.run import CfoRun
from humanbase.cfo.screens import wording
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.dialogs import MessageDialog
from humanbase.tui.page import Page
from humanbase.tui.session import RunSession
from humanbase.tui.themes import DARK
from humanbase.tui.widgets import Text
from sim_core.messages.commands import AnalyzeMarketConditions, Command, ReviewFinancialRecords

_KEPT = "desk_state"


class DeskState(Stored):
    note_draft: str = ""
    theme: str = DARK.name
    followed: tuple[str, ...] = ()


@dataclass
class ScreenMemory:
    """What the screens remember between visits, to save the player some keys."""

    funding_type: str | None = None
    statement: str = "income"
    statement_span: str = "one"
    followed: list[str] = field(default_factory=list)
    kept_projections: list[int] = field(default_factory=list)
    repeat: dict[str, str] = field(default_factory=dict)
    note_draft: str = ""
    prefers_tables: bool = False
    projection: dict[str, str] = field(default_factory=dict)
    chosen_items: dict[str, str] = field(default_factory=dict)
    opened: set[str] = field(default_factory=set)


class DeskSession(RunSession[CfoRun]):
    def __init__(self, app: HumanbaseApp, run: CfoRun, *, guided: bool = False) -> None:
        super().__init__(app, run, guided=guided)
        self.desk = run.desk
        kept = app.study.runs.last_event(run.id, _KEPT)
        self._kept = DeskState.read(kept.data) if kept else DeskState()
        self.memory = ScreenMemory(note_draft=self._kept.note_draft, followed=list(self._kept.followed))
        if kept and self._kept.theme != DARK.name:
            app.theme = self._kept.theme

    def keep_for_next_time(self) -> None:
        now = DeskState(
            note_draft=self.memory.note_draft, theme=self.app.theme, followed=tuple(self.memory.followed)
        )
        if now != self._kept and self.run.status == "open":
            self.run.note_event(_KEPT, now)
            self._kept = now

    def send(self, command: Command | Mapping[str, object], repeat: Repeat | None = None) -> bool:
        """Whether the command was carried out and saved. If not, the player has been told why."""
        with self.saving():
            reply = self.run.send(command, repeat=repeat)
            if self.run.status == "timed_out":
                self.app.notify("The time limit has passed, so that step was not carried out.")
            elif not reply.ok:
                self.app.push_screen(MessageDialog("Not possible", f"{reply.error}\n\nThis cost nothing."))
            return reply.ok
        return False

    def stale(self, names: Iterable[str]) -> list[str]:
        """Those of these series and documents that were not bought this month."""
        bought = {
            name: month for name, (month, _) in (*self.desk.series.items(), *self.desk.documents.items())
        }
        return [name for name in dict.fromkeys(names) if bought.get(name) != self.desk.month]

    def update(self, names: Iterable[str]) -> bool:
        """Buy each of them that is stale, at one call each. Returns False if that failed."""
        return all(
            self.send(
                ReviewFinancialRecords(document=name)
                if name in self.desk.documents
                else AnalyzeMarketConditions(series=name)
            )
            for name in self.stale(names)
        )

    def update_followed(self) -> None:
        if not self.memory.followed:
            self.app.notify("You follow nothing. Open Market, choose a series and click Follow.", timeout=4)
        elif not self.stale(self.memory.followed):
            self.app.notify("All that you follow is up to date, so no call was used.", timeout=3)
        self.update(self.memory.followed)


class DeskPage(Page[None]):
    """A page opened from the desk, with the month and the budget in view."""

    hint = "Esc goes back"

    def __init__(self, session: DeskSession) -> None:
        super().__init__()
        self.session, self.desk, self.memory = session, session.desk, session.memory

    def aside(self) -> str:
        return f"Month {self.desk.month} · {wording.budget(self.desk)}"

    def show_budget(self) -> None:
        self.query_one("#aside", Text).update(self.aside())
