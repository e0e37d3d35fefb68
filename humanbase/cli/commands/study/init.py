from pathlib import Path

import click

from humanbase.coordination.new_study import Answers, make_study
from humanbase.inspect.new_study import table_for_task
from humanbase.options.common import say
from sessions import Study
from sessions.location import unsafe_folder_warning


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--inspect",
    "task",
    metavar="TASK",
    help="Make it a study of an Inspect task: tau2_retail, tau2_airline, tau2_telecom, tau2_banking, or any "
    "registered name or task file.",
)
@click.option("--python", metavar="PATH", help="A Python that has Inspect. Default: one is made with uv.")
def command(folder: Path, task: str | None, python: str | None) -> None:
    """Make a study in DIR, with a protocol and a consent text to edit.

    A study.toml that is already there is kept, so a published protocol can be run again.
    """
    if python is not None and task is None:
        raise click.UsageError("--python is for an Inspect task; name that with --inspect.")
    table = None if task is None else table_for_task(task, python)
    with (
        make_study(folder, Answers(benchmarks={"inspect": table})) if table else Study.create(folder) as study
    ):
        consent = study.protocol.consent
    if warning := unsafe_folder_warning(study.folder):
        say(f"Warning: {warning}")
    # A protocol that was already there may have come without its consent text.
    has_consent = (study.folder / consent).exists()
    steps = [
        f"Edit study.toml and {consent} in that folder."
        if has_consent
        else f"Write the consent text into {consent} in that folder. Nobody can be invited without it.",
        "In that folder, run `humanbase console`, or `humanbase study invite -n 3`.",
    ]
    if table:
        steps.insert(1, "In that folder, run `humanbase inspect check` to see what people will be shown.")
    click.echo(f"Made a study in {folder}.{' It works as it stands.' * (has_consent and not table)} Next:")
    for number, step in enumerate(steps, start=1):
        click.echo(f"  {number}. {step}")
    if not table:
        click.echo("For tau2-bench or another Inspect task, make a study with `--inspect tau2_retail`.")
    elif customer := table.get("roles", {}).get("user"):
        click.echo(
            f"{customer['model']} plays the customer, which costs money; study.toml can name another model."
        )
