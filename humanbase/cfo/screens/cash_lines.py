"""What the charts of cash show besides cash itself: raises, surges, and what the player believed."""

from collections.abc import Iterable, Mapping

from sim_core.replies import FundingAnswer
from sim_core.truth import Truth


def raise_months(answers: Iterable[FundingAnswer]) -> list[int]:
    return [answer.month for answer in answers if answer.amount]


def surge_months(truth: Truth) -> set[int]:
    """Only those that the player met: the rest may still be ahead of them in another run."""
    return {
        month
        for surge in truth.surges
        for month in range(surge.first_month, min(surge.last_month, truth.months_played) + 1)
    }


def stale_cash(known: Mapping[int, float], last_month: int) -> dict[int, float]:
    """The player's latest figure in each month whose own they never saw. In the others, it was the truth."""
    stale, latest = {}, known[0]
    for month in range(last_month + 1):
        latest = known.get(month, latest)
        if month not in known:
            stale[month] = latest
    return stale
