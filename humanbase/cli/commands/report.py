from pathlib import Path

import click

from humanbase.cli.options import open_study, study_option
from humanbase.cli.result_options import Included, by_option, include_option, no_exclusions_option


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
    from humanbase.analysis.comparison import compare
    from humanbase.reports.report import write_report

    study = open_study()
    comparison = compare(study, include, exclusions=not no_exclusions)
    for path in write_report(study, comparison, out or study.folder / "report.html", by):
        click.echo(path)
    if missing := [key for key, text in study.protocol.declarations if not text]:
        keys = ", ".join(missing)
        click.echo(
            f"To complete the checklist, fill in under [declarations] in study.toml: {keys}.", err=True
        )
