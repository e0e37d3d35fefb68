"""Commands are found by file name and imported only when they are needed."""

import importlib
import pkgutil
import re
from functools import cached_property
from typing import Any

import click

from humanbase.errors import UserError

_LIKE_A_CODE = re.compile(r"\w{4}-\w{4}-\w{4}")


class PackageGroup(click.Group):
    """A group whose commands are the objects named `command` in the modules of one package."""

    def __init__(self, *args: Any, package: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._package = package

    @cached_property
    def _modules(self) -> dict[str, str]:
        found = pkgutil.iter_modules(importlib.import_module(self._package).__path__)
        return {module.name.removesuffix("_"): module.name for module in found}

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            raise UserError("Interrupted. Nothing in the record is lost; run the command again.") from None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if ctx.parent is None and _LIKE_A_CODE.fullmatch(args[0]):
            ctx.fail("That looks like a study code; run humanbase with nothing after it, and enter it there.")
        return super().resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = self._modules.get(cmd_name)
        if module is None:
            return None
        command: click.Command = importlib.import_module(f"{self._package}.{module}").command
        command.name = cmd_name
        return command
