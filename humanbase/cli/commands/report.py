from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from humanbase.cli.options import open_study, study_option
from humanbase.cli.result_options import include_option, no_exclusions_option

if TYPE_CHECKING:
    from sessions.runs import Purpose


@click.command()
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="An .html file, or .md or .tex for only the tables. Default: report.html in the study folder.",
)
@include_option
@no_exclusions_option
@study_option
def command(out: Path | None, include: tuple[Purpose, ...], no_exclusions: bool) -> None:
    """Write the results as one HTML page, with the tables beside it as Markdown and LaTeX."""
    from humanbase.analysis.comparison import compare
    from humanbase.reports.report import write_report

    study = open_study()
    comparison = compare(study, include, exclusions=not no_exclusions)
    for path in write_report(study, comparison, out or study.folder / "report.html"):
        click.echo(path)
