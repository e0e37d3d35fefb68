import json

import click

from humanbase.cli.options import open_study, study_option
from humanbase.cli.result_options import Included, include_option, no_exclusions_option


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object with every figure.")
@include_option
@no_exclusions_option
@study_option
def command(as_json: bool, include: Included, no_exclusions: bool) -> None:
    """Compare people with models and scripted policies, with intervals and a verdict."""
    from humanbase.analysis.comparison import compare

    comparison = compare(open_study(), include, exclusions=not no_exclusions)
    if as_json:
        from humanbase.reports.comparison_json import comparison_json

        click.echo(json.dumps(comparison_json(comparison), allow_nan=False))
    else:
        from rich.console import Console

        from humanbase.reports.terminal import comparison_view

        Console().print(comparison_view(comparison))
