"""`humanbase stdio` and `humanbase mcp`, which have a command for each way of naming what to play."""

import copy
import inspect
from pkgutil import resolve_name
from typing import Any

import click

from humanbase.cfo import commands as cfo
from humanbase.cli.commands import outside_item
from humanbase.web import commands as web


class _ByOptions(click.Command):
    """Shows the options of all the benchmarks' commands, and runs the one whose own options were given."""

    def __init__(self, name: str, summary: str) -> None:
        self._commands: list[click.Command] = [resolve_name(one.OUTSIDE_COMMANDS[name]) for one in (cfo, web)]
        self._commands.append(outside_item.command)
        options = {option.name: copy.copy(option) for one in self._commands for option in one.params}
        for option in options.values():
            option.required = False
        paragraphs = [summary, *(inspect.cleandoc(one.help or "") for one in self._commands)]
        super().__init__(name, params=list(options.values()), help="\n\n".join(paragraphs))

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        context = super().make_context(info_name, list(args), parent, **extra)
        given = self.make_parser(context).parse_args(list(args))[2]
        fitting = [
            one for one in self._commands if {option.name for option in given} <= {p.name for p in one.params}
        ]
        if len(fitting) != 1:
            needed = (" with ".join(p.opts[0] for p in one.params if p.required) for one in self._commands)
            context.fail(f"Give either {', or '.join(needed)}, and only the options that go with it.")
        return fitting[0].make_context(info_name, args, parent, **extra)


stdio = _ByOptions(
    "stdio",
    "Let a program play in lines of JSON.\n\nThe first output line holds the briefing, the commands' "
    "schemas and the observation. After that, every input line gets one reply.",
)
mcp = _ByOptions(
    "mcp",
    "Let an agent harness play over MCP.\n\nIt serves on standard input and output, with a tool for each "
    "command. The run opens at the first command.",
)
