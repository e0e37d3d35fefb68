import sys

import click

from humanbase.cli.machine_options import Purpose, external_options
from humanbase.cli.options import open_study, study_option


@click.command()
@external_options
@study_option
def command(player: str, seed: int, scenario: str | None, purpose: Purpose) -> None:
    """Let a program play the CFO simulation in lines of JSON.

    The first output line holds the briefing, the commands' schemas and the observation. After that, every
    input line gets one reply. An open run with the same player and seed resumes.
    """
    from humanbase.cfo.agent.external import ExternalPlayer
    from humanbase.cfo.agent.stdio import serve_lines

    with ExternalPlayer(open_study(), player, seed, scenario, purpose, "stdio") as program:
        serve_lines(program.run(), sys.stdin.buffer, sys.stdout.buffer)
