import click

from humanbase.cli.options import open_study, study_option


@click.command()
@study_option
def command() -> None:
    """Replay every CFO run, and name any that differs from the record.

    It also checks the database file, and that no run of either benchmark lacks an event.
    """
    from rich.console import Console
    from rich.progress import track

    from humanbase.analysis.verify import RunChecker, file_problems
    from humanbase.interrupts import interrupt_held

    study = open_study()
    problems = list(file_problems(study))
    runs = study.database.rows("SELECT id, benchmark FROM runs ORDER BY id")
    checker, console = RunChecker(study), Console(stderr=True)
    for run in track(runs, "Verifying", console=console, transient=True, disable=not console.is_terminal):
        with interrupt_held():
            if problem := checker.problem(run["id"]):
                problems.append(problem)
    if problems:
        click.echo("\n".join(problems))
        raise click.ClickException("The record is not as it was written; restore it from a backup.")
    replayed = sum(run["benchmark"] == "cfo" for run in runs)
    click.echo(
        f"The record is sound. CFO runs replayed: {replayed}. Web runs checked: {len(runs) - replayed}."
    )
