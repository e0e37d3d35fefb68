"""What the commands share with which an outside program plays a benchmark in turns."""

import asyncio
import sys
from pkgutil import resolve_name

import click

from humanbase.models.jobs import Job
from humanbase.options.mcp import require_mcp
from humanbase.turns.base_run import turn_benchmark
from humanbase.turns.stdio import serve_lines
from sessions import Study

player_option = click.option(
    "--player", required=True, metavar="NAME", help="The program's name in the record."
)


def serve_program(study: Study, name: str, job: Job) -> None:
    """Over the protocol that the command is named for."""
    interface = click.get_current_context().info_name
    player_type = resolve_name(turn_benchmark(job.conditions).outside_player)
    if interface == "mcp":
        require_mcp()
        from humanbase.turns.mcp_server import serve_mcp

        asyncio.run(serve_mcp(player_type(study, name, job, interface)))
    else:
        serve_lines(player_type(study, name, job, interface), sys.stdin.buffer, sys.stdout.buffer)
