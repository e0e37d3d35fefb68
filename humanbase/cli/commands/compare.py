import click

from humanbase.cli.options import open_study, study_option
from humanbase.cli.result_options import Included, by_option, include_option, no_exclusions_option


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object with every figure.")
@by_option
@click.option("--details", is_flag=True, help="Add tables by item, person, order, confidence and time.")
@include_option
@no_exclusions_option
@study_option
def command(
    as_json: bool, by: tuple[str, ...], details: bool, include: Included, no_exclusions: bool
) -> None:
    """Compare people with models and scripted policies, with intervals and a verdict."""
    from humanbase.analysis.background import named_traits
    from humanbase.analysis.comparison import compare
    from humanbase.analysis.looks import note_look

    study = open_study()
    traits = named_traits(study, by)
    note_look(study, "compare")
    comparison = compare(study, include, exclusions=not no_exclusions)
    if as_json:
        import json

        from humanbase.reports.comparison_json import comparison_json

        click.echo(json.dumps(comparison_json(comparison, traits, details=details), allow_nan=False))
    else:
        from rich.console import Console

        from humanbase.reports.terminal import comparison_view

        Console().print(comparison_view(comparison, traits, details=details))
