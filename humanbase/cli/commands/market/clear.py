import click

from humanbase.cli.options import open_study, study_option


@click.command()
@study_option
def command() -> None:
    """Go back to the stylised market path for new runs.

    Runs already begun keep the market that they began with.
    """
    from humanbase.cfo.market.frozen import clear

    click.echo(f"Set aside {clear(open_study())} real series. New runs use the stylised path.", err=True)
