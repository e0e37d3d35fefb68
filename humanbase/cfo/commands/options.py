"""The options that several CFO commands have."""

from typing import get_args

import click

from humanbase.cfo.settings import Memory

scenario_option = click.option(
    "--scenario", metavar="NAME", help="A built-in scenario or a scenario file. Default: the protocol's."
)
memory_option = click.option(
    "--memory",
    type=click.Choice(get_args(Memory)),
    default="desk",
    show_default=True,
    help="What a model starts each month with: what a person's screen shows, or only its notes.",
)
