from pathlib import Path

import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--other-study", is_flag=True, help="Take participants even from a different study.")
@study_option
def command(paths: tuple[Path, ...], other_study: bool) -> None:
    """Bring packs, copies or backups into this study.

    Each PATH is a study folder or a zip file. Repeating a merge is harmless, and a conflict is
    reported, never overwritten.
    """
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
    if problems:
        raise click.ClickException("\n".join(problems))
