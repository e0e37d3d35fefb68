import sys
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress

from humanbase.benchmark.interface import find_benchmark, installed_benchmarks
from humanbase.export import export, formats, usual_folder
from humanbase.export.privacy import ReleaseOptions, release_switches
from humanbase.options.common import say, study_option
from humanbase.options.results import OpenChoice
from humanbase.options.study import open_study
from humanbase.reports.blind import without_grade_yet
from sessions import Study
from sessions.protocol.benchmarks import built_in

_BUILT_IN = list(map(find_benchmark, built_in()))


@click.command()
@click.option(
    "--format",
    "form",
    type=OpenChoice(formats(_BUILT_IN), case_sensitive=False),
    default="csv",
    show_default=True,
    help="Tables (xlsx for Excel), a data release, Inspect logs, ledgers, or the official grader's layout.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder to write to, created if needed. Default: `export` or `dataset` in the study folder.",
)
@click.option(
    "--with",
    "including",
    type=OpenChoice(list(release_switches(_BUILT_IN))),
    multiple=True,
    help="For a dataset: also release this. free-text is task-text and personal-text. Repeatable.",
)
@click.option("--no-screenshots", is_flag=True, help="For a dataset: leave the screenshots out.")
@click.option(
    "--consent",
    metavar="VERSION",
    multiple=True,
    help="For a dataset: this version of your own consent text allows publication. Repeatable.",
)
@click.option("--license", metavar="ID", help="For a dataset: its licence, such as cc-by-4.0.")
@click.option(
    "--blind/--no-blind",
    default=None,
    help="Leave out the runs that await review. By default a dataset does, and a terminal asks.",
)
@study_option
def command(
    form: str,
    out: Path | None,
    including: tuple[str, ...],
    no_screenshots: bool,
    blind: bool | None,
    **stated: Any,
) -> None:
    """Write the record as pseudonymous files for other programs, or as a public data release."""
    if form != "dataset" and (including or no_screenshots or any(stated.values())):
        raise click.UsageError("--with, --no-screenshots, --consent and --license need `--format dataset`.")
    study, console = open_study(), Console(stderr=True)
    forms, switches = formats(installed_benchmarks(study)), release_switches(installed_benchmarks(study))
    if form not in forms:
        raise click.UsageError(f"There is no format {form!r}; choose {', '.join(forms)}.")
    if unknown := [name for name in including if name not in switches]:
        raise click.UsageError(f"--with cannot add {unknown[0]!r}; choose {', '.join(switches)}.")
    if blind is None:
        blind = form == "dataset" or (form != "inspect" and _wants_it_blind(study))
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Exporting", total=None)
        folder = out or usual_folder(study, form)
        release = ReleaseOptions(including if no_screenshots else (*including, "screenshots"), **stated)
        exported = export(
            study,
            form,
            folder,
            lambda n, of: progress.update(bar, completed=n, total=of),
            release,
            blind=blind,
        )
    for path in exported.paths:
        click.echo(path)
    say(*exported.remarks)


def _wants_it_blind(study: Study) -> bool:
    """A script cannot be asked, and relies on a row for every run."""
    question = "Some answers await blind review, and the export would show whose. Leave them out?"
    return sys.stdin.isatty() and bool(without_grade_yet(study)) and click.confirm(question, True, err=True)
