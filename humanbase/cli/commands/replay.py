"""`humanbase replay`"""

import sys

import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("run_ids", nargs=-1, metavar="[RUN [RUN]]")
@study_option
def command(run_ids: tuple[str, ...]) -> None:
    """Step through a run, or two side by side.

    A CFO run goes month by month, with its commands, notes, reasoning and true cash; a web attempt is a
    timeline. The start of a RUN's id is enough. Without a RUN, you choose from a list. With no terminal
    attached, the list or the runs are printed as plain text.
    """
    if len(run_ids) > 2:
        raise click.UsageError("At most two runs fit side by side; name one or two.")
    from humanbase.reports.replay import list_runs, listing_text, named_runs, run_text

    study = open_study()
    runs, listed = (named_runs(study, run_ids), []) if run_ids else ([], list_runs(study))
    if not (runs or listed):
        click.echo("This study has no runs yet. `humanbase play` and `humanbase browse` make one.", err=True)
    elif sys.stdin.isatty() and sys.stdout.isatty():
        from humanbase.tui.app import run_app
        from humanbase.tui.run_picker import choose_and_replay, replay

        run_app(study, lambda app: replay(app, runs) if runs else choose_and_replay(app, listed))
    elif runs:
        click.echo("\n\n".join(run_text(study, run) for run in runs))
    else:
        click.echo(listing_text(listed))
