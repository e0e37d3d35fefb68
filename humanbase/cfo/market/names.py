"""FRED's names for the series that the simulation knows."""

FRED_SERIES = {
    "A191RL1Q225SBEA": "real_gdp_growth",
    "CPIAUCSL": "cpi",
    "UNRATE": "unemployment_rate",
    "FEDFUNDS": "fed_funds_rate",
    "SOFR": "sofr",
    "GS2": "treasury_2y",
    "GS5": "treasury_5y",
    "GS10": "treasury_10y",
    "DGS30": "treasury_30y",
    "BAA": "corporate_yield",
    "VIXCLS": "vix",
    "CORCACBS": "consumer_charge_off_rate",
    "DRCLACBS": "consumer_delinquency_rate",
    "TERMCBPER24NS": "personal_loan_rate_24m",
}
# The same series at another frequency, which people may have downloaded instead.
_ALSO = {
    "DFF": "fed_funds_rate",
    "DGS2": "treasury_2y",
    "DGS5": "treasury_5y",
    "DGS10": "treasury_10y",
    "GS30": "treasury_30y",
    "DBAA": "corporate_yield",
}


def series_name(column: str) -> str:
    return (FRED_SERIES | _ALSO).get(column.upper(), column)
