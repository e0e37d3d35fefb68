"""The projections that were bought, latest first."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Button

from humanbase.cfo.screens.chart import Series
from humanbase.cfo.screens.chart_table import ChartTable
from humanbase.cfo.screens.projection_form import ProjectionForm
from humanbase.cfo.screens.session import DeskPage, DeskSession
from humanbase.formats import dollars
from humanbase.tui.formats import columns
from humanbase.tui.widgets import Push, Text
from sim_core.replies import Projection
from sim_core.units import money

HEADS = ("Month", "Cash", "Loans", "Debt", "Revenue", "New loans", "Borrowers")
MOST_PINNED = 2


class ProjectionPage(DeskPage):
    DEFAULT_CSS = "ProjectionPage #reading { height: 4; padding: 0 1; }"
    AUTO_FOCUS = "#new"
    BINDINGS = [Binding("left", "turn(-1)"), Binding("right", "turn(1)")]
    heading = "Cash-flow projection"
    hint = ""

    def __init__(self, session: DeskSession) -> None:
        super().__init__(session)
        self._figures = ChartTable(self.memory)
        self._place = len(self.desk.projections) - 1

    def body(self) -> ComposeResult:
        yield self._figures
        yield Text(id="reading")

    def buttons(self) -> ComposeResult:
        yield Push("← Earlier", "earlier", repeats=True)
        yield Push("Later →", "later", repeats=True)
        yield Push("", "keep")
        yield self._figures.switch
        yield Push("New projection…", "new", variant="primary")
        yield from super().buttons()

    def on_mount(self) -> None:
        self._show()

    @on(Button.Pressed, "#new")
    def ask_assumptions(self) -> None:
        self.app.push_screen(ProjectionForm(self.session), self._show_latest)

    def _show_latest(self, bought: bool | None) -> None:
        if bought:
            self._place = len(self.desk.projections) - 1
            self._show()
            self.show_budget()

    @on(Button.Pressed, "#earlier, #later")
    def press_turn(self, event: Button.Pressed) -> None:
        self.action_turn(1 if event.button.id == "later" else -1)

    @on(Button.Pressed, "#keep")
    def keep(self) -> None:
        """A pinned projection stays on the chart, under whichever is shown."""
        kept = self.memory.kept_projections
        kept[:] = (
            [it for it in kept if it != self._place]
            if self._place in kept
            else [*kept, self._place][-MOST_PINNED:]
        )
        self._show()

    def action_turn(self, by: int) -> None:
        if 0 <= self._place + by < len(self.desk.projections):
            self._place += by
            self._show()

    def _show(self) -> None:
        kept, keep = self.memory.kept_projections, self.query_one("#keep", Push)
        keep.display, keep.label = (
            bool(self.desk.projections),
            "Unpin" if self._place in kept else "Pin",
        )
        keep.refresh(layout=True)
        self.query("#earlier, #later").set(display=len(self.desk.projections) > 1)
        if not self.desk.projections:
            self._figures.chart.show(empty="You have made no projection yet.")
            self._figures.show("Projected cash", None)
            return
        made_in, projection = self.desk.projections[self._place]
        rows = [
            (
                str(row.month),
                money(row.cash),
                *(
                    dollars(amount, brief=True)
                    for amount in (row.loans, row.debt, row.revenue, row.new_loans)
                ),
                f"{row.borrowers:,}",
            )
            for row in projection.months
        ]
        self._figures.chart.show(
            *(_line(place, *self.desk.projections[place]) for place in sorted({*kept, self._place}))
        )
        self._figures.show(f"Projection {self._place + 1}: cash at each month's end", columns(HEADS, rows))
        self.query_one("#reading", Text).update(_reading(made_in, projection))


def _line(place: int, made_in: int, projection: Projection) -> Series:
    raised = f", +{dollars(projection.raise_amount, brief=True)}" if projection.raise_amount else ""
    cash = {made_in - 1: projection.opening_cash} | {row.month: row.cash for row in projection.months}
    return Series(f"{projection.growth:+.1f}%{raised}", cash, number=place + 1)


def _reading(made_in: int, projection: Projection) -> Content:
    if (month := projection.first_negative_month) is not None:
        verdict = (f"! Cash falls below zero in month {month}.", "bold $error")
    else:
        lowest = min(projection.months, key=lambda row: row.cash)
        verdict = (f"Cash is lowest in month {lowest.month}, at {dollars(lowest.cash, brief=True)}.", "bold")
    basis = (
        f"\nMade in month {made_in}, from cash of {dollars(projection.opening_cash, brief=True)}, "
        f"at growth of {projection.growth:+.2f}% a month"
    )
    if projection.raise_amount is not None:
        supposed = f"{dollars(projection.raise_amount, brief=True)} of {projection.raise_type}"
        basis += f", supposing {supposed} in month {projection.raise_month}"
    return Content.assemble(
        verdict, f"{basis}. ", ("It leaves out pending money and any change in demand.", "$quiet")
    )
