from pathlib import Path

import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@study_option
def command(file: Path) -> None:
    """Archive the whole study as one zip file, safely while people play.

    To restore it, unzip it into a new folder.
    """
    from sessions.archive import back_up

    back_up(open_study(), file)
    click.echo(f"Backed up to {file}. It includes the invitations, so keep it private.")
