import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("pseudonym")
@click.option("--reason", default="Abandoned.", help="Why, for the record.")
@click.option("--undo", is_flag=True, help="Let a released or screened-out person carry on.")
@study_option
def command(pseudonym: str, reason: str, undo: bool) -> None:
    """Free the unfinished seeds and tasks of someone who has stopped coming.

    The next person invited gets them first. Finished runs still count, and the hours stay payable.
    """
    from sessions.people import require_pseudonym
    from sessions.rulings import set_released

    study = open_study()
    player = require_pseudonym(study, pseudonym)
    set_released(study, player, not undo, "Taken back." if undo else reason)
    if undo:
        click.echo(f"{player.name} can carry on where they stopped.")
    else:
        click.echo(f"{player.name} is released. Their unfinished items go to those whom you invite next.")
