"""`humanbase stdio`"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from humanbase.cli.machine_options import external_options
from humanbase.cli.options import open_study, study_option

if TYPE_CHECKING:
    from sessions.runs import Purpose


@click.command()
@external_options
@study_option
def command(player: str, seed: int, scenario: str | None, purpose: Purpose) -> None:
    """Let a program play the CFO simulation in lines of JSON.

    The first line out holds the briefing, the commands' schemas and the observation. After that, every line
    in gets one reply. The same player and seed resumes an open run.
    """
    from humanbase.cfo.agent.external import external_run
    from humanbase.cfo.agent.stdio import serve_lines

    with external_run(open_study(), player, seed, scenario, purpose, "stdio") as run:
        serve_lines(run, sys.stdin.buffer, sys.stdout.buffer)
