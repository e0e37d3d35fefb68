import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("pseudonym")
@study_option
def command(pseudonym: str) -> None:
    """Give a participant a new code, in place of one that was lost or seen by others.

    They keep their assignment and their progress. The old code stops working.
    """
    from sessions.invitations import reissue
    from sessions.people import require_pseudonym

    study = open_study()
    invitation = reissue(study, require_pseudonym(study, pseudonym))
    click.echo(f"{invitation.pseudonym}  {invitation.code}")
    click.echo(
        "The old code no longer works here. A pack made earlier still takes only the old one.", err=True
    )
