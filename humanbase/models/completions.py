"""Read a model's reply from the many dialects of the chat completions format."""

import json
from collections.abc import Callable

from humanbase.models.events import Completion, ModelReply, ToolCall
from sessions.values import Json

# Some providers refuse the next request unless they get these back.
_HANDED_BACK = ("reasoning_content", "reasoning_details", "extra_content")


def read_completion(body: str, request: Json, hide_key: Callable[[str], str]) -> Completion | None:
    """None if the server sent something else, as some do with status 200 when they fail."""
    try:
        # Written out again, so that no escape hides the key and no lone surrogate reaches the next request.
        plain = json.dumps(json.loads(body, parse_constant=str), ensure_ascii=False, allow_nan=False)
        return _completion(json.loads(hide_key(plain).encode(errors="replace")), request)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _completion(data: Json, request: Json) -> Completion:
    choice = data["choices"][0]
    if choice.get("finish_reason") == "error":
        raise ValueError("the provider failed part-way")
    message = choice["message"]
    reply = ModelReply(
        text=_text(message.get("content") or message.get("refusal")),
        reasoning=_text(message.get("reasoning_content") or message.get("reasoning")),
        tool_calls=[_tool_call(call, number) for number, call in enumerate(message.get("tool_calls") or [])],
        cut_off=choice.get("finish_reason") == "length",
        hand_back=_handed_back(message),
    )
    usage = data.get("usage") or {}
    read = usage.get("prompt_tokens") or 0
    # Some count hidden reasoning in the total alone, and charge for it as output.
    written = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - read)
    return Completion(
        reply=reply,
        served_by=str(data.get("model") or ""),
        input_tokens=read or _estimated_tokens(request),
        output_tokens=written if read else _estimated_tokens(message),
        tokens_estimated=not read,
    )


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(part if isinstance(part, str) else part.get("text") or "" for part in content)
    return content if isinstance(content, str) else ""


def _tool_call(call: Json, number: int) -> ToolCall:
    function = call.get("function") or {}
    arguments = function.get("arguments") or {}
    return ToolCall(
        id=str(call.get("id") or f"call{number:05}"),
        name=str(function.get("name") or ""),
        arguments=arguments if isinstance(arguments, str) else json.dumps(arguments),
        hand_back=_handed_back(call),
    )


def _handed_back(data: Json) -> Json:
    return {key: data[key] for key in _HANDED_BACK if data.get(key)}


def _estimated_tokens(data: Json) -> int:
    """A budget must still run out where the server counts nothing."""
    return len(json.dumps(data, ensure_ascii=False)) // 4
