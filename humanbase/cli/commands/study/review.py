"""`humanbase study review`"""

import click

from humanbase.cli.options import open_study, require_terminal, study_option


@click.command("review")
@study_option
def command() -> None:
    """Grade the web answers that need review, or change any grade.

    You are not shown who answered. The original grade stays on record beside your ruling.
    """
    require_terminal()
    from humanbase.tui.app import run_app
    from humanbase.web.screens.review import review

    run_app(open_study(), review)
