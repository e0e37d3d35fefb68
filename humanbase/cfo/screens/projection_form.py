"""The assumptions for a new projection."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalGroup
from textual.events import DescendantFocus
from textual.widgets import Button, Input

from humanbase.amounts import AmountError, parse_money, parse_month, parse_percent, spelled
from humanbase.cfo.screens import wording
from humanbase.cfo.screens.fields import Field, Keypad
from humanbase.cfo.screens.session import DeskSession
from humanbase.formats import counted
from humanbase.tui.dialogs import Dialog
from humanbase.tui.widgets import Choice, Push, Text
from sim_core.estimates import default_growth
from sim_core.units import date_label

MAX_GROWTH = 50
RAISES = {"none": "None", "equity": "Equity", "debt": "Debt"}


class ProjectionForm(Dialog[bool | None]):
    """Answers True once the projection has been bought."""

    DEFAULT_CSS = """
    ProjectionForm > #dialog { width: 80; }
    ProjectionForm #raise-row { height: 1; margin-bottom: 1; }
    ProjectionForm #raise-label { width: 18; }
    """

    def __init__(self, session: DeskSession) -> None:
        super().__init__("New projection")
        self._session, self._last = session, session.memory.projection
        terms, now, last = session.desk.terms, session.desk.month, self._last
        self._months = Field(
            "months",
            "Months ahead",
            lambda text: parse_month(text, 1, terms.projection_months),
            lambda months: f"{counted(months, 'month')}, to the end of month {now + months - 1}",
            last.get("months", str(terms.projection_months)),
        )
        self._growth = Field(
            "growth",
            "Borrower growth",
            lambda text: parse_percent(text, MAX_GROWTH) if text.strip() else None,
            lambda rate: _left_blank(default_growth(session.desk)) if rate is None else f"{rate:+g}% a month",
            last.get("growth", ""),
        )
        self._raise = Choice(RAISES, "none")
        self._amount = Field(
            "amount", "Amount", lambda text: parse_money(text, terms.min_amount, terms.max_amount), spelled
        )
        self._arrival = Field(
            "arrival",
            "Arrives in month",
            lambda text: parse_month(text, now, now + terms.projection_months - 1),
            lambda month: f"At the end of {date_label(month)}",
            str(now),
        )
        self._keypad = Keypad(self._months.input, "1234567890.-%kM")

    def body(self) -> ComposeResult:
        yield self._months
        yield self._growth
        yield Horizontal(Text("Suppose a raise", id="raise-label"), self._raise, id="raise-row")
        with VerticalGroup(self._amount, self._arrival, id="supposed") as supposed:
            supposed.display = False
        yield self._keypad

    def buttons(self) -> ComposeResult:
        yield Push(f"Project: {wording.price(self._session.desk)}", "project", variant="primary")
        yield Push("Cancel", "cancel")

    @on(DescendantFocus)
    def aim_keypad(self, event: DescendantFocus) -> None:
        if isinstance(event.widget, Input):
            self._keypad.target = event.widget

    @on(Choice.Chosen)
    def suppose(self, event: Choice.Chosen) -> None:
        self.query_one("#supposed").display = event.value != "none"
        if event.value != "none":
            self._amount.input.focus()

    @on(Input.Submitted)
    @on(Button.Pressed, "#project")
    def project(self) -> None:
        command: dict[str, object] = {"command": "conduct_cashflow_projection"}
        try:
            command |= {"months": self._months.read(), "growth": self._growth.read()}
            if self._raise.value != "none":
                command |= {
                    "raise_type": self._raise.value,
                    "raise_amount": self._amount.read(),
                    "raise_month": self._arrival.read(),
                }
        except AmountError:
            return
        if self.is_active and self._session.send(command):
            self._last.update(months=self._months.input.value, growth=self._growth.input.value)
            self.answer(True)


def _left_blank(growth: float | None) -> str:
    if growth is None:
        return "Left blank: as last month. The result will show the rate."
    return f"Left blank: as last month, about {growth:+.2f}% a month"
