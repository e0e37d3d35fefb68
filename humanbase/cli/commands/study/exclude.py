import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("subject", metavar="PSEUDONYM_OR_RUN")
@click.option("--reason", required=True, help="Why. Reports show it, so name nobody in it.")
@study_option
def command(subject: str, reason: str) -> None:
    """Leave a participant, or one run, out of the results.

    Nothing is deleted, the hours stay payable, and `study include` undoes it.
    """
    from sessions.rulings import set_excluded

    click.echo(f"{set_excluded(open_study(), subject, True, reason)} is excluded from the results.")
