import sys
from pathlib import Path

import click

from humanbase.options.common import say, study_option
from humanbase.options.study import open_study
from humanbase.reports.replay import list_runs, listing_text, named_runs, run_text
from humanbase.reports.replay_page import write_replay_page


@click.command()
@click.argument("run_ids", nargs=-1, metavar="[RUN [RUN]]")
@click.option(
    "--html",
    "page",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the runs as one web page, with a picture of each step of a web attempt.",
)
@study_option
def command(run_ids: tuple[str, ...], page: Path | None) -> None:
    """Step through a run, or two side by side.

    It shows each command with its reply and its time, and why the run ended. The start of a RUN's id is
    enough. Without a RUN, you choose from a list. With no terminal attached, the list or the runs are
    printed as plain text.
    """
    if len(run_ids) > 2:
        raise click.UsageError("At most two runs fit side by side; name one or two.")
    if page and not run_ids:
        raise click.UsageError("--html needs one or two runs; `humanbase replay` lists them.")
    study = open_study()
    runs, listed = (named_runs(study, run_ids), []) if run_ids else ([], list_runs(study))
    if page:
        click.echo(f"Wrote {write_replay_page(study, runs, page)}")
    elif not (runs or listed):
        say("This study has no runs yet.")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        from humanbase.tui.app import run_app
        from humanbase.tui.run_picker import choose_and_replay, replay

        run_app(study, lambda app: replay(app, runs) if runs else choose_and_replay(app, listed))
    elif runs:
        click.echo("\n\n".join(run_text(study, run) for run in runs))
    else:
        click.echo(listing_text(listed))
