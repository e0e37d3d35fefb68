"""The `humanbase` command."""

import gc
import io
import os
import sys
import threading

import click

from humanbase.cli.groups import PackageGroup
from humanbase.cli.options import open_study, require_terminal, say, study_option


@click.group(
    "humanbase",
    cls=PackageGroup,
    package="humanbase.cli.commands",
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
        from humanbase.tui.home import run_home

        run_home(open_study())


def _collect_garbage_sparingly() -> None:
    """Imports leave little garbage, yet looking for it slows the start."""

    def resume() -> None:
        gc.freeze()
        gc.enable()

    gc.disable()
    gc.set_threshold(50_000)
    after_the_start = threading.Timer(2, resume)
    after_the_start.daemon = True
    after_the_start.start()


def main() -> None:
    _collect_garbage_sparingly()
    # Pydantic would read every installed package's metadata, looking for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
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
        from humanbase.errors import explain

        say(f"Error: {explain(error)}")
        sys.exit(1)
    finally:
        # Python would search every object for garbage on its way out, and keep the prompt waiting.
        gc.freeze()
