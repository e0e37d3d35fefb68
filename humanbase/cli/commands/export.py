from pathlib import Path

import click

from humanbase.cli.options import open_study, study_option
from humanbase.cli.result_options import OpenChoice


@click.command()
@click.option(
    "--format",
    "form",
    type=OpenChoice(["csv", "jsonl", "xlsx", "beancount", "webarena-verified"], case_sensitive=False),
    default="csv",
    show_default=True,
    help="Tidy tables (xlsx is the one for Excel), each CFO run's ledger, or the official grader's layout.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder to write to, created if needed. Default: `export` in the study folder.",
)
@study_option
def command(form: str, out: Path | None) -> None:
    """Write the record as pseudonymous files for Excel, pandas, Beancount or the official web grader."""
    from rich.console import Console
    from rich.progress import Progress

    from humanbase.reports.export import UnknownFormatError, export

    study, console = open_study(), Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar, folder = progress.add_task("Exporting", total=None), out or study.folder / "export"
        try:
            exported = export(study, form, folder, lambda n, of: progress.update(bar, completed=n, total=of))
        except UnknownFormatError as error:
            raise click.UsageError(str(error)) from None
    for path in exported.paths:
        click.echo(path)
    for remark in exported.remarks:
        click.echo(remark, err=True)
