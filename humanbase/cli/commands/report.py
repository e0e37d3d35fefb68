from pathlib import Path

import click

from humanbase.analysis.comparison import compare
from humanbase.analysis.looks import note_look
from humanbase.options.common import say, study_option
from humanbase.options.results import Included, by_option, include_option, no_exclusions_option
from humanbase.options.study import open_study
from humanbase.reports.report import REPORT_FILE, checklist_gaps, write_report


@click.command()
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="An .html file, or .md or .tex for only the tables. Default: report.html in the study folder.",
)
@by_option
@include_option
@no_exclusions_option
@study_option
def command(out: Path | None, by: tuple[str, ...], include: Included, no_exclusions: bool) -> None:
    """Write the results as one HTML page, with the tables beside it as Markdown and LaTeX."""
    study = open_study()
    note_look(study, "report")
    comparison = compare(study, include, exclusions=not no_exclusions)
    for path in write_report(study, comparison, out or study.folder / REPORT_FILE, by):
        click.echo(path)
    say(*comparison.missing, *checklist_gaps(study))
