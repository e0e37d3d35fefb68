from functools import cache

import click

from humanbase.cli.options import study_option


@cache
def _commands() -> dict[str, click.Command]:
    """Imported late, since `humanbase --help` shows only the group's own line."""
    from humanbase.cli.commands.study import copies, pay, people, power, rulings, status

    found = [
        *(copies.init, copies.verify, copies.backup, copies.pack, copies.merge),
        *(people.invite, people.reissue, people.release, people.withdraw),
        *(rulings.exclude, rulings.include, rulings.faults, rulings.dismiss, rulings.review),
        *(pay.command, power.command, status.command),
    ]
    return {str(one.name): one for one in found}


class _StudyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_commands())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # Click looks here for a name to suggest after a misspelling.
        self.commands = _commands()
        return super().get_command(ctx, cmd_name)


@click.group(cls=_StudyGroup)
@study_option
def command() -> None:
    """Set up, watch and manage a study."""
