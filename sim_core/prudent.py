"""The `prudent` policy: what a careful CFO might do, knowing nothing but the briefing and the replies."""

from itertools import islice

from sim_core.commands import AnalyzeMarketConditions, BookClosing, Command, FundRaisingRequest
from sim_core.desk import Desk
from sim_core.series import INDUSTRY_GROWTH
from sim_core.units import clip

# Cash to hold, as a share of the loan book: enough to wait out a slow answer once growth picks up.
RESERVE = 0.25
# How long it supposes that the industry's growth will go on.
GROWTH_MONTHS = 6
# Every round makes the next one harder, so it asks for this share of the book beyond the shortfall.
MARGIN = 0.2
LOOK_EVERY = 2

_CLOSE = BookClosing.model_construct()


def prudent(desk: Desk) -> Command:
    if desk.pending:
        return _CLOSE
    looked = desk.series.get(INDUSTRY_GROWTH)
    if desk.observation.tool_calls_left and (looked is None or desk.month - looked[0] >= LOOK_EVERY):
        return AnalyzeMarketConditions(series=INDUSTRY_GROWTH, from_month=desk.month - LOOK_EVERY)
    cash, loans = desk.figure("cash"), desk.figure("loans")
    # A month of asking is a month without statements, so it never asks on figures more than a month old.
    if cash is None or loans is None or cash.age > 1:
        return _CLOSE
    recent = list(islice(reversed(looked[1].values.values()), LOOK_EVERY)) if looked else []
    growth = max(0.0, round(sum(recent) / len(recent), 3)) if recent else 0.0
    need = loans.value * (RESERVE + GROWTH_MONTHS * growth / 100)
    shortfall = need - cash.value - desk.raised_between(cash.month, desk.month)
    if shortfall <= 0:
        return _CLOSE
    amount = round(shortfall + MARGIN * loans.value, -5)
    return FundRaisingRequest(
        type="equity", amount=clip(amount, desk.terms.min_amount, desk.terms.max_amount)
    )
