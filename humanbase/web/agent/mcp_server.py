"""A web task as an MCP server, with a tool for each command."""

from humanbase.models.mcp_server import serve_tools, tool_server
from humanbase.web.agent.external import INSTRUCTIONS, ExternalAttempt
from sessions.record.values import Json


async def serve_mcp(program: ExternalAttempt) -> None:
    about = "the task, the page, and the address at which a program can drive the browser"

    async def schemas() -> dict[str, Json]:
        return program.schemas

    async with program:
        await serve_tools(tool_server(INSTRUCTIONS, about, schemas, program.opening, program.send))
