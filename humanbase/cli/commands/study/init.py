from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Make a study in DIR, with a protocol and a consent text to edit.

    A study.toml that is already there is kept, so a published protocol can be run again.
    """
    from sessions import Study

    with Study.create(folder) as study:
        consent = study.protocol.consent
    click.echo(f"Made a study in {folder}. It works as it stands. Next:")
    click.echo(f"  1. Edit study.toml and {consent} in that folder.")
    click.echo("  2. In that folder, run `humanbase study invite -n 3`, or give it a roster.")
