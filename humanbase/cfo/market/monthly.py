"""Turn dated observations of any frequency into one value a month."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from itertools import pairwise
from math import gcd

from sim_core.market import month_name


def monthly(observations: Mapping[date, Decimal]) -> dict[str, float]:
    """Days become their month's mean. A quarter's or year's value counts from its last month."""
    by_month: dict[int, list[Decimal]] = defaultdict(list)
    for day, value in sorted(observations.items()):
        by_month[day.year * 12 + day.month - 1].append(value)
    gaps = [later - earlier for earlier, later in pairwise(by_month)]
    # Two lone observations that happen to lie a quarter apart are too few to show a frequency.
    period = gcd(*gaps) if len(gaps) > 1 and gcd(*gaps) in (3, 12) else 1
    return {
        month_name(month // period * period + period - 1): _mean(values) for month, values in by_month.items()
    }


def _mean(values: list[Decimal]) -> float:
    if len(values) == 1:
        return float(values[0])
    return float((sum(values) / Decimal(len(values))).quantize(Decimal("0.01"), ROUND_HALF_UP))
