import math

import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.option(
    "--base-url",
    default="https://fred.stlouisfed.org",
    show_default=True,
    metavar="URL",
    help="FRED's address, or a mirror's.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0.1, 3600),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for each series.",
)
@study_option
def command(base_url: str, timeout: float) -> None:
    """Download market series from FRED and freeze them into the study.

    If any series fails, the study is left as it was. New runs use them.
    """
    # No comparison with NaN is true, so it passes for being in range.
    if math.isnan(timeout):
        raise click.BadParameter("nan is no time; give a number of seconds.", param_hint="--timeout")
    from humanbase.cfo.market.fred import fetch_series
    from humanbase.cfo.market.frozen import freeze
    from humanbase.cfo.market.summary import readiness, series_table

    study = open_study()
    series = fetch_series(base_url, timeout, lambda fred_id: click.echo(f"Fetching {fred_id}", err=True))
    freeze(study, series)
    click.echo(series_table(series))
    click.echo(readiness(study), err=True)
