"""The lender's true position, and how a month of operations moves it. Money is in cents."""

from copy import copy
from typing import NamedTuple

from sim_core import ledger
from sim_core.scenario import Scenario
from sim_core.units import RATE_PLACES, percent_of, to_cents
from sim_core.world import Drivers


class Borrowing(NamedTuple):
    balance: int
    rate: float
    months_left: int


class Firm:
    def __init__(self, scenario: Scenario, loan_rate: float, charge_off_rate: float) -> None:
        self._rules = scenario.operations
        self.borrowers = scenario.opening.borrowers
        self.shares = scenario.opening.shares
        self.portfolio_yield = loan_rate
        self.last_growth = scenario.growth.base
        self.revenues: list[int] = []
        self.borrowings: list[Borrowing] = []
        self.books = ledger.Ledger()
        self.books.post("opening_cash", to_cents(scenario.opening.cash))
        self.books.post("opening_loans", self.borrowers * to_cents(self._rules.loan_per_borrower))
        self.books.post("opening_allowance", self._allowance_needed(charge_off_rate))
        self.books.end_month()

    @property
    def cash(self) -> int:
        return self.books.balances[ledger.CASH]

    @property
    def loans(self) -> int:
        return self.books.balances[ledger.LOANS]

    @property
    def debt(self) -> int:
        return -self.books.balances[ledger.DEBT]

    @property
    def annual_revenue(self) -> int:
        """The last 12 months' revenue, annualised while there are fewer."""
        recent = self.revenues[-12:]
        return (
            round(sum(recent) * 12 / len(recent)) if recent else percent_of(self.loans, self.portfolio_yield)
        )

    def scratch_copy(self) -> "Firm":
        twin = copy(self)
        twin.books = self.books.scratch_copy()
        twin.revenues = self.revenues[-12:]
        twin.borrowings = self.borrowings.copy()
        return twin

    def operate(self, drivers: Drivers) -> None:
        post = self.books.post
        post("suppliers", -self.books.balances[ledger.PAYABLES])
        revenue = percent_of(self.loans, self.portfolio_yield / 12)
        post("revenue", revenue)
        self.revenues.append(revenue)

        before = self.borrowers
        self.borrowers = max(0, round(before * (1 + drivers.growth / 100)))
        self.last_growth = drivers.growth
        self._lend(drivers)

        post("cost_of_revenue", percent_of(revenue, 100 - drivers.gross_margin))
        post("operating_costs", percent_of(revenue, max(0, drivers.gross_margin - drivers.operating_margin)))
        post("acquisition", max(0, self.borrowers - before) * to_cents(self._rules.acquisition_cost))
        if self.borrowings:
            self._service_debt()

    def _lend(self, drivers: Drivers) -> None:
        post = self.books.post
        opening = self.loans
        collected = percent_of(opening / self._rules.loan_term_months, drivers.collection_rate)
        charged_off = min(percent_of(opening, drivers.charge_off_rate / 12), opening - collected)
        remaining = opening - collected - charged_off
        new = max(0, self.borrowers * to_cents(self._rules.loan_per_borrower) - remaining)
        post("collections", collected)
        post("charge_offs", charged_off)
        post("new_loans", new)
        if new:
            blended = (remaining * self.portfolio_yield + new * drivers.loan_rate) / (remaining + new)
            self.portfolio_yield = round(blended, RATE_PLACES)
        post(
            "provision",
            self._allowance_needed(drivers.charge_off_rate) + self.books.balances[ledger.ALLOWANCE],
        )

    def _allowance_needed(self, charge_off_rate: float) -> int:
        return percent_of(self.loans, charge_off_rate * self._rules.allowance_months / 12)

    def _service_debt(self) -> None:
        interest = repaid = 0
        outstanding = []
        for balance, rate, months_left in self.borrowings:
            instalment = balance // months_left
            interest += percent_of(balance, rate / 12)
            repaid += instalment
            if months_left > 1:
                outstanding.append(Borrowing(balance - instalment, rate, months_left - 1))
        self.borrowings = outstanding
        self.books.post("interest", interest)
        self.books.post("debt_repaid", repaid)
