"""The market series that the simulation knows by name."""

from functools import cache

from sim_core.base import Frozen
from sim_core.series_labels import INDUSTRY_GROSS_MARGIN as INDUSTRY_GROSS_MARGIN
from sim_core.series_labels import INDUSTRY_GROWTH as INDUSTRY_GROWTH
from sim_core.series_labels import INDUSTRY_OPERATING_MARGIN as INDUSTRY_OPERATING_MARGIN
from sim_core.series_labels import INDUSTRY_SERIES as INDUSTRY_SERIES
from sim_core.series_labels import KNOWN_SERIES as KNOWN_SERIES
from sim_core.series_labels import label_and_unit
from sim_core.series_labels import series_order as series_order

RULE_SERIES = ("vix", "fed_funds_rate", "treasury_2y", "consumer_charge_off_rate", "personal_loan_rate_24m")


class SeriesInfo(Frozen):
    name: str
    label: str
    unit: str


@cache
def describe_series(name: str) -> SeriesInfo:
    label, unit = label_and_unit(name)
    return SeriesInfo(name=name, label=label, unit=unit)
