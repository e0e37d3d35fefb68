"""Inspect's messages and tools in the form of OpenAI's chat completions, which humanbase uses."""

import json
from collections.abc import Sequence

from inspect_ai.model import ChatMessage, GenerateConfig
from inspect_ai.tool import ToolChoice, ToolInfo

from .line import Json

NO_CONTAINER = "The task needs a container or a shell (an Inspect sandbox), and humanbase runs neither."
_MEDIA = {"image": "pictures", "audio": "sound", "video": "video", "document": "documents"}


def as_json(message: ChatMessage) -> Json:
    plain: Json = {"role": message.role, "content": message.text}
    if message.role == "tool":
        plain["tool_call_id"] = message.tool_call_id
        if message.error:
            plain["content"] = f"Error: {message.error.message}"
    if message.role == "assistant":
        plain["id"] = message.id
    if getattr(message, "tool_calls", None):
        plain["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.function, "arguments": json.dumps(call.arguments)},
            }
            for call in message.tool_calls
        ]
    return plain


def for_the_player(message: ChatMessage) -> Json:
    """With what tells a tool's error from its result."""
    plain = as_json(message)
    if message.role == "tool":
        plain["name"] = message.function
        plain["error"] = message.error.message if message.error else None
    return plain


def tool_as_json(tool: ToolInfo) -> Json:
    parameters = tool.parameters.model_dump(mode="json", exclude_none=True)
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


def asked_form(config: GenerateConfig) -> list[Json]:
    """A provider would hold its model to this form, so whoever answers in its place must be told of it."""
    if not config.response_schema:
        return []
    schema = config.response_schema.json_schema.model_dump_json(exclude_none=True)
    return [{"role": "system", "content": f"Answer with JSON alone, which fits this schema: {schema}"}]


def asked_call(choice: ToolChoice) -> list[Json]:
    """In words, which every provider takes. Where the task names a tool, Inspect offers only that one."""
    if choice in ("auto", "none"):
        return []
    return [{"role": "system", "content": "Answer by calling a tool, and not in words."}]


def call_refusal(messages: Sequence[ChatMessage], tools: Sequence[ToolInfo], config: GenerateConfig) -> str:
    """Why nobody could answer this call in a model's place. Empty if they can."""
    for tool in tools:
        is_built_in = tool.name in ("web_search", "code_execution")
        if tool.options and (is_built_in or tool.name.startswith("mcp_server_")):
            return server_tool_refusal(tool.name)
    if config.logprobs:
        return "The task needs the probabilities of a model's tokens, which a person cannot give."
    return media_refusal(messages)


def media_refusal(messages: Sequence[ChatMessage]) -> str:
    for message in messages:
        for part in [] if isinstance(message.content, str) else message.content:
            if part.type in _MEDIA:
                return f"The task needs {_MEDIA[part.type]}, and humanbase shows its players only text."
    return ""


def server_tool_refusal(name: str) -> str:
    return f"The task's tool {name} runs on a provider's servers, so a person cannot use it."
