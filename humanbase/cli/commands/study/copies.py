"""Commands that make a study, copy it, and bring copies back."""

from pathlib import Path

import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Make a study in DIR, with a protocol and a consent text to edit.

    A study.toml that is already there is kept, so a published protocol can be run again.
    """
    from sessions import Study

    with Study.create(folder) as study:
        consent = study.protocol.consent
    click.echo(f"Made a study in {folder}. It works as it stands. Next:")
    click.echo(f"  1. Edit study.toml and {consent} in that folder.")
    click.echo("  2. In that folder, run `humanbase study invite -n 3`, or give it a roster.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@study_option
def backup(file: Path) -> None:
    """Save the whole study as one zip file. This is safe while people play.

    To restore it, unzip it into a new folder.
    """
    from sessions.copies import back_up

    back_up(open_study(), file)
    click.echo(f"Backed up to {file}. It includes the invitations, so keep it private.")


@click.command()
@click.argument("participant")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="A new folder, or a name ending in .zip. Default: a folder named after the pseudonym.",
)
@study_option
def pack(participant: str, out: Path | None) -> None:
    """Make one participant's copy of the study, for their own computer.

    PARTICIPANT is a pseudonym or a code. The copy holds nobody else's data; `study merge` adds their results.
    """
    from humanbase.participants.files import packed_protocol, protocol_files
    from sessions.codes import find_participant
    from sessions.pack import pack
    from sessions.people import require_pseudonym

    study = open_study()
    player = find_participant(study, participant) or require_pseudonym(study, participant)
    out = out or Path(f"pack-{player.name}")
    pack(study, player, out, packed_protocol(study, player), protocol_files(study))
    click.echo(f"Packed {player.name} into {out}. They run `humanbase` in that folder and enter their code.")


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--other-study", is_flag=True, help="Take participants even from a different study.")
@study_option
def merge(paths: tuple[Path, ...], other_study: bool) -> None:
    """Bring packs, copies or backups into this study.

    Each PATH is a study folder or a zip file. It is safe to repeat a merge. A conflict is reported, and
    nothing is overwritten.
    """
    from humanbase.benchmark import missing_notices
    from sessions.errors import StudyError
    from sessions.merge import merge

    study = open_study()
    problems = []
    for path in paths:
        try:
            report = merge(study, path, other_study=other_study)
        except StudyError as error:
            problems.append(str(error))
            continue
        click.echo(
            f"{path}: runs added {report.runs_added}, extended {report.runs_extended}, already here "
            f"{report.runs_known}; records added {report.records_added}; files added {report.files_added}."
        )
        if report.scripted_runs_added:
            click.echo(f"Of the runs added, {report.scripted_runs_added} are scripted policies' runs.")
        for name in report.withdrawn:
            click.echo(
                f"{name} has withdrawn, so their data is not kept here. Delete any copy that holds it."
            )
        problems += report.conflicts
    for notice in missing_notices(study):
        click.echo(notice, err=True)
    if problems:
        raise click.ClickException("\n".join(problems))
