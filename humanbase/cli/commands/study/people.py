"""Commands that let people into a study, and out of it."""

from pathlib import Path

import click

from humanbase.coordination import management
from humanbase.coordination.design_changes import changes
from humanbase.coordination.invite import invite as invite_people
from humanbase.coordination.management import (
    ERASE_QUESTION,
    OLD_CODE,
    after_withdrawal,
    roster_lines,
    to_be_erased,
)
from humanbase.coordination.pay.erasing import unpaid_warning, withdraw_keeping_pay, withdrawal_warning
from humanbase.coordination.server_note import ServerNote, personal_link
from humanbase.coordination.status import cover
from humanbase.coordination.status_view import cover_sentence
from humanbase.formats import people
from humanbase.options.common import say, study_option
from humanbase.options.study import open_study
from humanbase.options.tables import column_option, encoding_option
from sessions.copies.withdrawal import clear_traces
from sessions.files.tables import TableOptions
from sessions.people.identities import forget as forget_people
from sessions.people.identities import pseudonyms_on_record
from sessions.people.invitation_sheet import SHEET_FILE
from sessions.people.invitations import reissue as reissue_code
from sessions.people.person import find_tombstone, require_pseudonym
from sessions.people.roster import read_roster
from sessions.protocol.benchmarks import installed


def _check_installed(ctx: click.Context, option: click.Parameter, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(click.Choice(list(installed())).convert(name, option, ctx) for name in names)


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
@column_option("the name, first, last, email, id, benchmark or pilot")
@click.option(
    "--keep",
    metavar="HEADING",
    multiple=True,
    help="Keep this column of the roster in the record, so that results can be compared by it. Repeatable.",
)
@encoding_option
@click.option("--dry-run", is_flag=True, help="Show how the roster is read, and invite nobody.")
@study_option
def invite(
    roster: Path | None,
    count: int | None,
    benchmarks: tuple[str, ...],
    pilot: bool,
    columns: dict[str, str],
    keep: tuple[str, ...],
    encoding: str | None,
    dry_run: bool,
) -> None:
    """Give people a code and fix their items.

    FILE is a roster, as CSV or xlsx, with a name, email or id column, and optionally benchmark and pilot.
    Those already invited are skipped. Names are listed in invitations.csv, and never enter the record.
    """
    if (roster is None) == (count is None):
        raise click.UsageError("Give either a roster file or -n N.")
    if roster is None and (columns or keep or encoding or dry_run):
        raise click.UsageError("--column, --keep, --encoding and --dry-run need a roster file.")
    study = open_study()
    listed = read_roster(roster, TableOptions(encoding, columns), keep) if roster else None
    if listed:
        lines = roster_lines(listed, len(listed.people)) if dry_run else roster_lines(listed)
        say("\n".join(lines))
    if dry_run:
        return
    changed = changes(study)
    result = invite_people(
        study, count=count or 0, roster=listed, benchmarks=benchmarks, pilot=pilot, encoding=encoding
    )
    for one in result.invited:
        click.echo(f"{one.pseudonym}  {one.code}  {one.name}  {one.email}".rstrip())
    skipped = f", and skipped {len(result.known)} invited before" if result.known else ""
    say(f"Invited {len(result.invited)}{skipped}. The codes are in {study.folder / SHEET_FILE}.")
    say(*changed, *map(cover_sentence, cover(study)))


@click.command()
@click.argument("pseudonym")
@study_option
def reissue(pseudonym: str) -> None:
    """Give a participant a new code, in place of one that was lost or seen by others.

    They keep their assignment and their progress. The old code stops working, and so does every other way in.
    In place of the PSEUDONYM, you can give their id on the platform.
    """
    study = open_study()
    player = require_pseudonym(study, management.pseudonym_of(study, pseudonym))
    invitation = reissue_code(study, player)
    click.echo(f"{invitation.pseudonym}  {invitation.code}")
    say(OLD_CODE, f"Send them this link: {personal_link(ServerNote.read(study).address, invitation.code)}")


@click.command()
@click.argument("pseudonym")
@click.option("--reason", default="Abandoned.", help="Why, for the record.")
@click.option("--undo", is_flag=True, help="Let a released or screened-out person carry on.")
@study_option
def release(pseudonym: str, reason: str, undo: bool) -> None:
    """Free the unfinished items of someone who has stopped coming.

    The next person invited gets them first. Finished runs still count, and the hours stay payable.
    """
    study = open_study()
    player = require_pseudonym(study, pseudonym)
    click.echo(management.take_back(study, player) if undo else management.release(study, player, reason))


@click.command()
@click.argument("pseudonym")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
@study_option
def withdraw(pseudonym: str, yes: bool) -> None:
    """Erase a participant's data for good, keeping only the hours and any bonus owed.

    To leave someone out of the results but keep their data, use `study exclude`.
    """
    study = open_study()
    if tombstone := find_tombstone(study, pseudonym):
        clear_traces(study)
    else:
        player = require_pseudonym(study, pseudonym)
        if warning := withdrawal_warning(study, player):
            say(warning)
        if not yes:
            say(to_be_erased(study, player))
            click.confirm(ERASE_QUESTION, abort=True, err=True)
        tombstone = withdraw_keeping_pay(study, player)
    click.echo("\n".join(after_withdrawal(study, tombstone)))


@click.command()
@click.argument("pseudonyms", metavar="[PSEUDONYM]...", nargs=-1)
@click.option("--all", "everyone", is_flag=True, help="Forget everyone, when the study is over.")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
@study_option
def forget(pseudonyms: tuple[str, ...], everyone: bool, yes: bool) -> None:
    """Erase who people are: their names, addresses and ids, and their rows in invitations.csv.

    Their results stay, under their pseudonyms. Pay them first. To erase the results, use `study withdraw`.
    """
    if everyone == bool(pseudonyms):
        raise click.UsageError("Give either PSEUDONYMs or --all.")
    study = open_study()
    names = pseudonyms_on_record(study) if everyone else set()
    for given in pseudonyms:
        left = find_tombstone(study, given)
        names.add(left.player if left else require_pseudonym(study, given).name)
    if warning := unpaid_warning(study, names):
        say(warning)
    if not yes:
        click.confirm(f"Forget {people(len(names))}? It cannot be undone.", abort=True, err=True)
    forget_people(study, sorted(names))
    click.echo(
        f"Forgot {people(len(names))}. A roster or the join link would now take them for newcomers. "
        "Your roster and earlier backups still say who they are."
    )
