"""Commands that let people into a study, and out of it."""

from pathlib import Path

import click

from humanbase.cli.options import open_study, study_option


def _check_installed(
    context: click.Context, option: click.Parameter, names: tuple[str, ...]
) -> tuple[str, ...]:
    from sessions.benchmarks import installed

    return tuple(click.Choice(list(installed())).convert(name, option, context) for name in names)


@click.command()
@click.argument("roster", metavar="[FILE]", required=False, type=click.Path(path_type=Path))
@click.option("-n", "count", type=click.IntRange(1, 2000), metavar="N", help="Invite N people without names.")
@click.option(
    "--for",
    "benchmarks",
    metavar="BENCHMARK",
    callback=_check_installed,
    multiple=True,
    help="What they will do: cfo, web or another installed benchmark. Default: the protocol's benchmarks.",
)
@click.option("--pilot", is_flag=True, help="Mark them as pilots, whose runs stay out of the results.")
@study_option
def invite(roster: Path | None, count: int | None, benchmarks: tuple[str, ...], pilot: bool) -> None:
    """Give people a code and fix their seeds and tasks.

    FILE is a roster, as CSV or xlsx, with a name or an email column, and optionally benchmark and pilot.
    Those already invited are skipped. Names go only to invitations.csv in the study's folder.
    """
    if (roster is None) == (count is None):
        raise click.UsageError("Give either a roster file or -n N.")
    from humanbase.participants.design import changes
    from humanbase.participants.invite import invite
    from humanbase.participants.status import cover
    from humanbase.participants.status_view import cover_sentence
    from sessions.invitation_sheet import SHEET_FILE

    study = open_study()
    changed = changes(study)
    result = invite(study, count=count or 0, roster=roster, benchmarks=benchmarks, pilot=pilot)
    for one in result.invited:
        click.echo(f"{one.pseudonym}  {one.code}  {one.name}  {one.email}".rstrip())
    skipped = f", and skipped {len(result.known)} invited before" if result.known else ""
    click.echo(
        f"Invited {len(result.invited)}{skipped}. The codes are in {study.folder / SHEET_FILE}.", err=True
    )
    for sentence in (*changed, *map(cover_sentence, cover(study))):
        click.echo(sentence, err=True)


@click.command()
@click.argument("pseudonym")
@study_option
def reissue(pseudonym: str) -> None:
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


@click.command()
@click.argument("pseudonym")
@click.option("--reason", default="Abandoned.", help="Why, for the record.")
@click.option("--undo", is_flag=True, help="Let a released or screened-out person carry on.")
@study_option
def release(pseudonym: str, reason: str, undo: bool) -> None:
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


@click.command()
@click.argument("pseudonym")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
@study_option
def withdraw(pseudonym: str, yes: bool) -> None:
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
    name, hours = tombstone.player, tombstone.seconds / 3600
    click.echo(f"{name} is erased. The {hours:.2f} hours owed stay on the pay sheet.")
    click.echo(
        f"Their row in {SHEET_FILE} stays so that you can pay them. Afterwards delete it, and take them off "
        "your roster too, or they would be invited again."
    )
    if copies := copies_holding(study, tombstone.key):
        click.echo("These copies still hold their data, unless you have deleted them:")
        for copy in copies:
            click.echo(f"  {copy.what}: {copy.path}")
