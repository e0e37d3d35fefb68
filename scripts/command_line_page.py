"""Write docs/command-line.md from the commands' own help."""

from collections.abc import Iterator
from pathlib import Path

import click

from humanbase.cli import cli

PAGE = Path(__file__).parents[1] / "docs" / "command-line.md"
INTRODUCTION = """# Command line

`python scripts/command_line_page.py` writes this page from the commands' own help.

Data goes to standard output; diagnostics and progress go to standard error. The exit code is 0 on success,
1 when the work or a check failed, and 2 on a wrong call.
With no terminal, an interactive command exits 1.
"""


def contexts(command: click.Command = cli, parent: click.Context | None = None) -> Iterator[click.Context]:
    """Every command and subcommand, depth first."""
    context = click.Context(
        command, parent, info_name=command.name, terminal_width=100, **command.context_settings
    )
    yield context
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if subcommand := command.get_command(context, name):
                yield from contexts(subcommand, context)


def page() -> str:
    sections = (
        f"\n## {context.command_path}\n\n```text\n{context.get_help()}\n```\n" for context in contexts()
    )
    return INTRODUCTION + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
