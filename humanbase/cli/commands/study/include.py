import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("subject", metavar="PSEUDONYM_OR_RUN")
@click.option("--reason", default="The exclusion was taken back.", help="Why, for the record.")
@study_option
def command(subject: str, reason: str) -> None:
    """Take back the exclusion of a participant or a run. Both decisions stay on record."""
    from sessions.rulings import set_excluded

    click.echo(f"{set_excluded(open_study(), subject, False, reason)} is no longer excluded.")
