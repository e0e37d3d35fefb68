from pathlib import Path

import click

from humanbase.cli.options import NumberRanges
from humanbase.cli.table_options import date_order_option, encoding_option, series_option


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path), metavar="[MARKET_FILE]...")
@click.option("--seeds", type=NumberRanges(), default="1-400", show_default=True, help="The seeds to play.")
@click.option("--scenario", default="standard", show_default=True, help="A built-in scenario, or a file.")
@series_option
@date_order_option
@encoding_option
def command(
    files: tuple[Path, ...],
    seeds: list[int],
    scenario: str,
    columns: dict[str, str],
    date_order: str | None,
    encoding: str | None,
) -> None:
    """Play the scripted policies, and print their results beside the original simulator's.

    It uses the built-in market, or the real series in the MARKET_FILEs, and records nothing.
    On the standard scenario it exits 1 if a policy is outside its tolerance.
    """
    from humanbase.cfo.market.files import read_market_files
    from humanbase.cfo.scenarios import find_scenario
    from humanbase.errors import UserError
    from sessions.tables import TableOptions
    from sim_core.calibration import calibrate, calibration_table

    real = read_market_files(files, TableOptions(encoding, columns), date_order)
    market = {series.name: series.values for series in real} or None
    rows = calibrate(find_scenario(scenario, Path.cwd()), seeds, market)
    click.echo(calibration_table(rows))
    if missed := [row.policy for row in rows if row.within_tolerance is False]:
        raise UserError(
            f"Outside the tolerance: {', '.join(missed)}. The tolerances suppose 400 seeds or more."
        )
