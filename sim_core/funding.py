"""Asking for money, and what a yes does to the firm."""

from fractions import Fraction
from typing import NamedTuple

from sim_core.commands import FundingType
from sim_core.errors import RefusalError
from sim_core.firm import Borrowing, Firm
from sim_core.ledger import book_equity
from sim_core.replies import FundingAnswer, FundingStatus
from sim_core.scenario import Scenario
from sim_core.units import RATE_PLACES, clip, counted, money, percent_of, to_cents, to_dollars
from sim_core.world import World

# Leverage has no meaning once book equity is gone; debt that settles then is priced as if it were this.
_WORST_LEVERAGE = 10.0


class Request(NamedTuple):
    """A request with its fate already drawn: `payout` is in cents, and 0 for a no."""

    type: FundingType
    amount: float
    asked_month: int
    due_month: int
    payout: int


def check_amount(scenario: Scenario, amount: float, key: str) -> None:
    limits = scenario.funding.amount
    if not limits.low <= amount <= limits.high:
        raise RefusalError(f"{key!r} should be from {money(limits.low)} to {money(limits.high)}, in dollars.")


def excess_leverage(scenario: Scenario, firm: Firm) -> float:
    equity = book_equity(firm.books.balances)
    leverage = min(firm.debt / equity, _WORST_LEVERAGE) if equity > 0 else _WORST_LEVERAGE
    return max(0.0, leverage - scenario.debt.free_leverage)


def equity_offer(world: World, firm: Firm, month: int, rounds: int) -> tuple[float, int]:
    """The odds in percent, and the cap in cents."""
    rules, limits = world.scenario.equity, world.scenario.funding.odds
    vix = world.rate("vix", month)
    odds = clip(
        rules.base_odds - rules.odds_per_vix_point * max(0, vix - rules.calm_vix), limits.low, limits.high
    )
    for _ in range(rounds):
        odds *= rules.odds_kept_per_round / 100
    factor = clip(rules.cap_vix / max(vix, 0.01), rules.cap_factor.low, rules.cap_factor.high)
    cap = round(rules.cap_revenue_multiple * firm.annual_revenue * factor)
    return round(odds, RATE_PLACES), max(cap, to_cents(rules.minimum_cap))


def debt_offer(world: World, firm: Firm, month: int) -> tuple[float, int]:
    """The odds in percent, and the cap in cents."""
    rules, limits = world.scenario.debt, world.scenario.funding.odds
    room = percent_of(firm.loans, rules.advance_rate) - firm.debt
    if room <= 0 or book_equity(firm.books.balances) <= 0:
        return 0.0, 0
    policy_rate = world.rate("fed_funds_rate", month)
    odds = clip(rules.base_odds - rules.odds_per_rate_point * policy_rate, limits.low, limits.high)
    odds *= max(0, 1 - rules.odds_lost_per_leverage / 100 * excess_leverage(world.scenario, firm))
    return round(odds, RATE_PLACES), room


def ask(
    world: World, firm: Firm, month: int, kind: FundingType, amount: float, equity_rounds: int
) -> Request:
    rules, luck = world.scenario.funding, world.luck
    odds, cap = (
        equity_offer(world, firm, month, equity_rounds)
        if kind == "equity"
        else debt_offer(world, firm, month)
    )
    delay = luck.whole(month, f"{kind} delay", rules.delay_months.low, rules.delay_months.high)
    payout = 0
    if month not in world.crash_months and luck.uniform(month, f"{kind} answer", 0, 100) < odds:
        fill = round(luck.uniform(month, f"{kind} fill", rules.fill.low, rules.fill.high), RATE_PLACES)
        payout = percent_of(min(to_cents(amount), cap), fill)
    return Request(kind, amount, month, month + delay - 1, payout)


def issue_shares(scenario: Scenario, firm: Firm, cents: int) -> tuple[int, int]:
    """Take in equity. Returns the fee and the number of new shares."""
    pre_money = max(scenario.equity.valuation_multiple * firm.annual_revenue, 1)
    new_shares = round(Fraction(firm.shares * cents) / Fraction(pre_money))
    fee = percent_of(cents, scenario.equity.fee)
    firm.shares += new_shares
    firm.books.post("equity_raised", cents)
    firm.books.post("equity_fee", fee)
    return fee, new_shares


def borrow(scenario: Scenario, firm: Firm, cents: int, treasury_yield: float) -> tuple[int, float]:
    """Take in debt. Returns the fee and the interest rate."""
    rules = scenario.debt
    rate = round(
        treasury_yield + rules.spread + rules.spread_per_leverage * excess_leverage(scenario, firm), 4
    )
    fee = percent_of(cents, rules.fee)
    firm.borrowings.append(Borrowing(cents, rate, rules.term_months))
    firm.books.post("debt_raised", cents)
    firm.books.post("debt_fee", fee)
    return fee, rate


def settle(world: World, firm: Firm, request: Request) -> FundingAnswer:
    if not request.payout:
        return _answer(request, request.due_month, "declined", "was declined.")
    scenario, paid = world.scenario, to_dollars(request.payout)
    rate = new_shares = ownership = None
    if request.type == "equity":
        fee, new_shares = issue_shares(scenario, firm, request.payout)
        ownership = round(scenario.opening.shares / firm.shares, RATE_PLACES)
        terms = f"for {new_shares:,} new shares. The opening shareholders now hold {ownership:.1%}."
    else:
        fee, rate = borrow(scenario, firm, request.payout, world.rate("treasury_2y", request.due_month))
        terms = f"at {rate:.2f}% a year, repaid over {counted(scenario.debt.term_months, 'month')}."
    ending = f"was approved: {money(paid)} less a fee of {money(to_dollars(fee))}, {terms}"
    details = {
        "amount": paid,
        "fee": to_dollars(fee),
        "interest_rate": rate,
        "new_shares": new_shares,
        "ownership": ownership,
    }
    return _answer(request, request.due_month, "approved", ending).model_copy(update=details)


def lapse(request: Request, month: int) -> FundingAnswer:
    return _answer(request, month, "lapsed", "lapsed unanswered when the run ended.")


def _answer(request: Request, month: int, status: FundingStatus, ending: str) -> FundingAnswer:
    asked = f"The {request.type} request for {money(request.amount)}, made in month {request.asked_month},"
    return FundingAnswer(
        month=month,
        asked_month=request.asked_month,
        type=request.type,
        requested=request.amount,
        status=status,
        text=f"{asked} {ending}",
    )
