"""The market tool: one series, never past last month."""

from sim_core.base import quoted, suggestion
from sim_core.commands import AnalyzeMarketConditions
from sim_core.errors import RefusalError
from sim_core.market import MarketWindow
from sim_core.replies import MarketSeries
from sim_core.series import INDUSTRY_SERIES, describe_series, series_order
from sim_core.world import World


def series_names(market: MarketWindow) -> list[str]:
    return sorted({*market.series, *INDUSTRY_SERIES}, key=series_order)


def analyze(world: World, month: int, command: AnalyzeMarketConditions) -> MarketSeries:
    name, market = command.series, world.market
    if name not in market.series and name not in INDUSTRY_SERIES:
        names = series_names(market)
        raise RefusalError(
            f"There is no series {quoted(name)}{suggestion(name, names)}; choose one of {', '.join(names)}."
        )
    first = market.first_month if command.from_month is None else max(command.from_month, market.first_month)
    last = month - 1 if command.to_month is None else min(command.to_month, month - 1)
    if first > last:
        raise RefusalError(
            f"That range holds no known month; ask for months from {market.first_month} to {month - 1}."
        )
    values = {at: value for at in range(first, last + 1) if (value := world.observed(name, at)) is not None}
    info = describe_series(name)
    source = "simulated" if name in INDUSTRY_SERIES else market.source
    return MarketSeries(series=name, label=info.label, unit=info.unit, source=source, values=values)
