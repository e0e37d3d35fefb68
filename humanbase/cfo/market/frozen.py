"""The real series in a study's record: one record a series, of which the latest holds."""

from collections.abc import Iterable
from dataclasses import dataclass

from sessions import Study
from sim_core.market import MarketHistory

_KIND = "market"


@dataclass(frozen=True)
class Series:
    """One value a month, by "YYYY-MM"; a month with no observation is left out."""

    name: str
    values: dict[str, float]
    source: str


def freeze(study: Study, series: Iterable[Series]) -> None:
    """Store all of these series or none. Each replaces any earlier one of its name."""
    with study.database.write():
        for each in series:
            study.records.add(_KIND, each.name, {"values": each.values, "source": each.source})


def clear(study: Study) -> int:
    """Stop using real series for new runs. Returns how many there were."""
    names = list(frozen_market(study) or ())
    freeze(study, (Series(name, {}, "cleared") for name in names))
    return len(names)


def frozen_market(study: Study) -> MarketHistory | None:
    records = study.records.latest_by_key(_KIND)
    return {name: record.data["values"] for name, record in records.items() if record.data["values"]} or None
