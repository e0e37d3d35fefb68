"""A run of any benchmark as an MCP server, with a tool for each command."""

import json
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Mapping
from importlib.metadata import version

from mcp import types
from mcp.server import NotificationOptions, Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp.shared.exceptions import MCPError

from humanbase.errors import explain, is_explained
from humanbase.models.errors import INTERRUPTED
from humanbase.models.modes import without_long_limits
from sessions.record.values import Json

# Not every harness shows a server's instructions to its model.
_BRIEFING = "read_briefing"


def tool_server(
    instructions: str,
    in_the_briefing: str,
    schemas: Callable[[], Awaitable[Mapping[str, Json]]],
    opening: Callable[[], Awaitable[Json]],
    send: Callable[[Json], Awaitable[Json]],
) -> Server[object]:
    """Arguments go to `send` unchecked, so that a mistake gets the reply that any player would get.

    A reply with the key `commands` means that the tools have changed.
    """
    about = f"Free: {in_the_briefing}. Read this first."
    briefing = types.Tool(
        name=_BRIEFING, description=about, input_schema={"type": "object", "properties": {}}
    )
    listeners = InMemorySubscriptionBus()

    async def list_tools(
        _: ServerRequestContext[object], __: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        try:
            commands = await schemas()
        except Exception as error:
            raise MCPError(types.INTERNAL_ERROR, explain(error)) from None
        tools = [
            types.Tool(
                name=name, description=schema.get("description"), input_schema=without_long_limits(schema)
            )
            for name, schema in commands.items()
        ]
        return types.ListToolsResult(tools=[briefing, *tools])

    async def call_tool(
        context: ServerRequestContext[object], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        command = {**(call.arguments or {}), "command": call.name}
        try:
            reply = await (opening() if call.name == _BRIEFING else send(command))
        except Exception as error:
            if not is_explained(error):
                raise
            reply = {"ok": False, "error": explain(error)}
        if "commands" in reply:
            # One way for each generation of the protocol.
            await context.session.send_tool_list_changed()
            await listeners.publish(ToolsListChanged())
        text = types.TextContent(type="text", text=json.dumps(reply, ensure_ascii=False))
        return types.CallToolResult(
            content=[text], structured_content=reply, is_error=not reply.get("ok", True)
        )

    return Server(
        "humanbase",
        version=version("humanbase"),
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_subscriptions_listen=ListenHandler(listeners),
    )


async def serve_tools(server: Server[object]) -> None:
    """Serve on standard input and output until the client leaves."""
    signal.signal(signal.SIGINT, _stop_at_once)
    async with stdio_server() as (incoming, outgoing):
        options = server.create_initialization_options(NotificationOptions(tools_changed=True))
        await server.run(incoming, outgoing, options)


def _stop_at_once(*_: object) -> None:
    # An orderly exit would wait for the library's thread that reads the input. Every step is committed.
    print(f"Error: {INTERRUPTED}", file=sys.stderr, flush=True)
    os._exit(1)
