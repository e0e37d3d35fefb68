from pathlib import Path

import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE...")
@study_option
def command(files: tuple[Path, ...]) -> None:
    """Freeze market series from files into the study.

    Each FILE is a FRED download, or a table with a date column and one column a series, as CSV or .xlsx.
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
