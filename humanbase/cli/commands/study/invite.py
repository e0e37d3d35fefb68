from pathlib import Path
from typing import Literal

import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("roster", metavar="[FILE]", required=False, type=click.Path(path_type=Path))
@click.option("-n", "count", type=click.IntRange(1, 2000), metavar="N", help="Invite N people without names.")
@click.option(
    "--for",
    "benchmarks",
    type=click.Choice(["cfo", "web"]),
    multiple=True,
    help="What they will do. Default: the protocol's benchmarks.",
)
@click.option("--pilot", is_flag=True, help="Mark them as pilots, whose runs stay out of the results.")
@study_option
def command(
    roster: Path | None, count: int | None, benchmarks: tuple[Literal["cfo", "web"], ...], pilot: bool
) -> None:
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
