"""A benchmark that is played in turns as an MCP server, with a tool for each command."""

from collections.abc import Awaitable
from contextlib import aclosing
from typing import TypeVar

from mcp.server import Server

from humanbase.errors import UserError
from humanbase.models.mcp_server import serve_tools, tool_server
from humanbase.turns.outside import OutsidePlayer
from sessions.errors import OutOfTurnError

_Value = TypeVar("_Value")


def make_server(program: OutsidePlayer) -> Server[object]:
    async def unless_taken_over(work: Awaitable[_Value]) -> _Value:
        try:
            return await work
        except OutOfTurnError:
            program.leave()
            raise UserError(
                "Another copy of this server has opened the run since; call read_briefing to take it back."
            ) from None

    return tool_server(
        program.instructions,
        program.in_the_briefing,
        lambda: unless_taken_over(program.commands()),
        lambda: unless_taken_over(program.opening()),
        lambda command: unless_taken_over(program.send(command)),
    )


async def serve_mcp(program: OutsidePlayer) -> None:
    async with aclosing(program):
        await serve_tools(make_server(program))
