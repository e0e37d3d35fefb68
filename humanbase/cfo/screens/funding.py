"""Asking for money, and hearing the answer."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Button, Input

from humanbase.amounts import AmountError, parse_money, spelled
from humanbase.cfo.screens import wording
from humanbase.cfo.screens.fields import Field, Keypad
from humanbase.cfo.screens.session import DeskSession
from humanbase.formats import counted
from humanbase.tui.dialogs import ConfirmDialog, Dialog
from humanbase.tui.widgets import Choice, Push, Text
from sim_core.commands import FundRaisingRequest
from sim_core.replies import FundingAnswer
from sim_core.terms import Terms

SECONDS_BEFORE_ENTER_DISMISSES = 0.8


class AskDialog(Dialog[FundRaisingRequest | None]):
    DEFAULT_CSS = """
    AskDialog > #dialog { width: 76; }
    AskDialog #kind-row { height: 1; margin: 1 0; }
    AskDialog #kind-label { width: 18; }
    AskDialog Field .echo { min-height: 2; }
    """

    def __init__(self, session: DeskSession) -> None:
        super().__init__("Ask for money")
        self._desk, self._memory = session.desk, session.memory
        terms = self._desk.terms
        self._kind = Choice({"equity": "Equity", "debt": "Debt"}, self._memory.funding_type)
        self._amount = Field(
            "amount", "Amount", lambda text: parse_money(text, terms.min_amount, terms.max_amount), spelled
        )

    def body(self) -> ComposeResult:
        if cash := self._desk.figure("cash"):
            yield Text(f"Cash is {wording.amount('cash', cash.value, short=True)} ({wording.age(cash)}).")
        yield Text(_terms(self._desk.terms), classes="quiet")
        yield Horizontal(Text("Kind", id="kind-label"), self._kind, id="kind-row")
        yield self._amount
        yield Keypad(self._amount.input, "1234567890.kMB")

    def buttons(self) -> ComposeResult:
        yield Push("Continue", "continue", variant="primary")
        yield Push("Cancel", "cancel")

    def on_mount(self) -> None:
        if self._kind.value:
            self.set_focus(self._amount.input)

    @on(Choice.Chosen)
    def move_to_amount(self, event: Choice.Chosen) -> None:
        self._memory.funding_type = event.value
        self.query_one("#kind-label", Text).update("Kind")
        self.set_focus(self._amount.input)

    @on(Input.Submitted)
    @on(Button.Pressed, "#continue")
    def confirm(self) -> None:
        if self._kind.value is None:
            self.query_one("#kind-label", Text).update(Content.styled("✘ Choose a kind", "bold $error"))
            self.query_one("#equity").focus()
            return
        try:
            amount = self._amount.read()
        except AmountError:
            return
        request = FundRaisingRequest.model_validate({"type": self._kind.value, "amount": amount})
        question = Content.assemble(
            f"Ask for {request.type} of ",
            (spelled(amount), "bold $accent"),
            f"?\n\nThis is your action for month {self._desk.month}, and cannot be withdrawn.",
        )
        dialog = ConfirmDialog("Confirm the request", question, yes="Send the request", no="Go back")
        self.app.push_screen(dialog, lambda sure: self.answer(request) if sure else None)


class AnswerDialog(Dialog[None]):
    """Stops play until it is acknowledged. The keys that end a month do nothing here."""

    AUTO_FOCUS = ""

    def __init__(self, answer: FundingAnswer) -> None:
        verdict, colour = wording.VERDICTS[answer.status]
        message = Content.assemble((f" {verdict} ", f"bold reverse {colour}"), f"\n\n{answer.text}")
        super().__init__("Funding answer", message)

    def buttons(self) -> ComposeResult:
        yield Push("Noted", "cancel", variant="primary")

    def on_mount(self) -> None:
        # Someone who ends months with Enter has the next press already on its way.
        self.set_timer(SECONDS_BEFORE_ENTER_DISMISSES, self.query_one("#cancel").focus)


def _terms(terms: Terms) -> str:
    wait = counted(terms.max_delay, "month")
    if terms.min_delay < terms.max_delay:
        wait = f"{terms.min_delay} to {wait}"
    share = f"{terms.min_fill:g}% to " * (terms.min_fill < terms.max_fill) + f"{terms.max_fill:g}%"
    return (
        f"The answer, yes or no, takes {wait}. A yes pays {share} of the amount, or of the cap if that is "
        f"lower. Equity costs a {terms.equity_fee:g}% fee and dilutes; debt costs a {terms.debt_fee:g}% fee "
        f"and is repaid with interest over {counted(terms.debt_term_months, 'month')}."
    )
