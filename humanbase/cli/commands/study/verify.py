import click

from humanbase.cli.options import open_study, study_option


@click.command("verify")
@study_option
def command() -> None:
    """Replay every CFO run, and name any that differs from the record.

    It also checks the database file, and that no run is missing an event.
    """
    from rich.console import Console
    from rich.progress import track

    from humanbase.analysis.verify import verify_study
    from humanbase.benchmark import find_benchmark, missing_notices

    study, console = open_study(), Console(stderr=True)
    found = verify_study(
        study,
        lambda runs: track(
            runs, "Verifying", console=console, transient=True, disable=not console.is_terminal
        ),
    )
    if found.problems:
        click.echo("\n".join(found.problems))
        raise click.ClickException("The record is not as it was written; restore it from a backup.")
    counts = [
        f"CFO runs replayed: {found.replayed.pop('cfo', 0)}.",
        f"Web runs checked: {found.checked.pop('web', 0)}.",
    ]
    for how, runs in (("replayed", found.replayed), ("checked", found.checked)):
        counts += [f"Runs of {find_benchmark(name).title} {how}: {count}." for name, count in runs.items()]
    click.echo(" ".join(["The record is sound.", *counts]))
    for notice in missing_notices(study):
        click.echo(notice, err=True)
