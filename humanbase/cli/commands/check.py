import json
from pathlib import Path

import click

from humanbase.check import examine
from humanbase.errors import UserError
from humanbase.options.common import named_study, study_option
from humanbase.options.study import open_study
from sessions.files.text import read_text
from sessions.location import has_study
from sessions.record.values import Json

_COLOURS = {"ok": "green", "note": "yellow", "FAIL": "red"}


@click.command("check-benchmark")
@click.argument("name")
@click.option(
    "--commands",
    "file",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Commands that finish an environment's first item, as one JSON object on each line.",
)
@study_option
def command(name: str, file: Path | None) -> None:
    """Say what is wrong with a benchmark of your own.

    NAME is its registered name, or MODULE:CLASS. It gets the study's settings, if there is a study. An
    environment is played with random commands. No model is called. It exits 1 if it finds a fault.
    """
    study = open_study() if has_study(named_study()) else None
    findings = examine(name, study, _commands(file) if file else ())
    for finding in findings:
        level = click.style(f"{finding.level:4}", fg=_COLOURS[finding.level])
        click.echo(f"{level}  {finding.subject:14}  {finding.text}".rstrip())
    if any(finding.level == "FAIL" for finding in findings):
        raise SystemExit(1)


def _commands(file: Path) -> list[Json]:
    commands = []
    for number, line in enumerate(read_text(file).split("\n"), start=1):
        try:
            commands += [json.loads(line)] if line.strip() else []
        except ValueError:
            raise UserError(
                f"Line {number} of {file} is not JSON; write one whole command on each line."
            ) from None
    return commands
