import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("pseudonym")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
@study_option
def command(pseudonym: str, yes: bool) -> None:
    """Erase a participant's data for good, keeping only the hours owed.

    To leave someone out of the results but keep their data, use `study exclude`.
    """
    from sessions.copies import copies_holding
    from sessions.invitation_sheet import SHEET_FILE
    from sessions.people import find_tombstone, require_pseudonym
    from sessions.withdrawal import clear_traces, withdraw

    study = open_study()
    if tombstone := find_tombstone(study, pseudonym):
        clear_traces(study)
    else:
        player = require_pseudonym(study, pseudonym)
        if not yes:
            runs = len(study.runs.find(player_id=player.id))
            click.echo(f"{player.name}: all runs ({runs}), answers, notes, traces and screenshots.", err=True)
            click.confirm("Erase them? It cannot be undone.", abort=True, err=True)
        tombstone = withdraw(study, player)
    name, hours = tombstone.data["player"], tombstone.data["seconds"] / 3600
    click.echo(f"{name} is erased. The {hours:.2f} hours owed stay on the pay sheet.")
    click.echo(
        f"Their row in {SHEET_FILE} stays so that you can pay them. Afterwards delete it, and take them off "
        "your roster too, or they would be invited again."
    )
    if copies := copies_holding(study, tombstone.key):
        click.echo("These copies still hold their data, unless you have deleted them:")
        for copy in copies:
            click.echo(f"  {copy.what}: {copy.path}")
