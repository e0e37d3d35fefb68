"""The `humanbase` command."""

import atexit
import gc
import io
import sys

import click

from humanbase.cfo import commands as cfo
from humanbase.cli.commands import COMMANDS
from humanbase.cli.groups import DeferredGroup
from humanbase.errors import explain
from humanbase.inspect import commands as inspect
from humanbase.options.common import require_terminal, say, study_option
from humanbase.web import commands as web


@click.group(
    "humanbase",
    cls=DeferredGroup,
    listed=COMMANDS | cfo.COMMANDS | web.COMMANDS | inspect.COMMANDS,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="humanbase")
@study_option
@click.pass_context
def cli(context: click.Context) -> None:
    """Measure people on agent benchmarks, and compare them fairly with models.

    With no command it opens the home screen, where you enter a study code or practise.
    """
    if context.invoked_subcommand is None:
        require_terminal()
        from humanbase.options.study import open_study
        from humanbase.tui.home import run_home

        run_home(open_study())


def main() -> None:
    # At the usual 700, looking for garbage among the imports delays the first screen by a tenth of a second.
    gc.set_threshold(20_000)
    # Python's last search for garbage would delay the end of every command by as much.
    atexit.register(gc.freeze)
    if sys.stdin is None:
        sys.stdin = io.TextIOWrapper(io.BytesIO())
    if sys.stdout is None:
        sys.stdout = io.TextIOWrapper(io.BytesIO())
    for stream in (sys.stdout, sys.stderr):
        # Redirected output on Windows would otherwise be in a code page that lacks most characters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        cli.main(prog_name="humanbase")
    except Exception as error:
        say(f"Error: {explain(error)}")
        sys.exit(1)
