"""`humanbase run`, with a command for each installed benchmark."""

from importlib.metadata import entry_points

import click

from humanbase.cfo import commands as cfo
from humanbase.cli.groups import DeferredGroup
from humanbase.inspect import commands as inspect
from humanbase.options.common import study_option
from humanbase.web import commands as web

COMMANDS = {
    "all": ("humanbase.cli.commands.run.all:command", "Have the protocol's models play the people's items."),
}


class _RunGroup(DeferredGroup):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *entry_points(group="humanbase.benchmarks").names})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands or cmd_name not in self.list_commands(ctx):
            return super().get_command(ctx, cmd_name)
        from humanbase.cli.commands.run.outside import command_for

        return command_for(cmd_name)


@click.group(cls=_RunGroup, listed=COMMANDS | cfo.RUN_COMMANDS | web.RUN_COMMANDS | inspect.RUN_COMMANDS)
@study_option
def command() -> None:
    """Let a model or a scripted policy play."""
