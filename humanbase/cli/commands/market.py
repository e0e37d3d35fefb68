import math
from pathlib import Path

import click

from humanbase.cli.options import open_study, study_option


@click.group()
@study_option
def command() -> None:
    """Store real market series in the study."""


@command.command("clear")
@study_option
def clear() -> None:
    """Use the built-in, stylised market again for new runs.

    Runs already begun keep the market that they began with.
    """
    from humanbase.cfo.market.frozen import clear

    click.echo(f"Set aside {clear(open_study())} real series. New runs use the stylised path.", err=True)


@command.command("fetch")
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
def fetch(base_url: str, timeout: float) -> None:
    """Download market series from FRED and store them in the study.

    New runs use these series. If any download fails, the study is not changed.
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


@command.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE...")
@study_option
def import_(files: tuple[Path, ...]) -> None:
    """Read market series from files and store them in the study.

    Each FILE is a FRED download, or a table with a date column and a column per series, as CSV or .xlsx.
    A series replaces an earlier one of the same name. New runs use them.
    """
    from humanbase.cfo.market.files import read_market_files
    from humanbase.cfo.market.frozen import freeze
    from humanbase.cfo.market.summary import readiness, series_table

    study = open_study()
    series = read_market_files(files)
    freeze(study, series)
    click.echo(series_table(series))
    click.echo(readiness(study), err=True)
