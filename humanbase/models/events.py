"""A model's calls and faults, as the record keeps them."""

from pydantic import Field, JsonValue

from humanbase.run_data import Stored
from sessions import Event
from sessions.values import Json

MODEL_CALL = "model_call"
MODEL_FAULT = "model_fault"

Message = Json


class ToolCall(Stored):
    id: str
    name: str
    arguments: str
    hand_back: dict[str, JsonValue] = Field(default_factory=dict)


class ModelReply(Stored):
    text: str = ""
    reasoning: str = ""
    tool_calls: list[ToolCall] = Field(default_factory=list)
    cut_off: bool = False
    hand_back: dict[str, JsonValue] = Field(default_factory=dict)


class Completion(Stored):
    """One answered call. `cost` is in dollars, where prices were given."""

    reply: ModelReply
    served_by: str = ""
    input_tokens: int = Field(ge=0)
    output_tokens: int = Field(ge=0)
    tokens_estimated: bool = False
    cost: float | None = None
    latency_seconds: float = 0.0
    retries: int = 0


class ModelCall(Completion):
    """`prompt` holds only the messages that are new. `system` and `tools` come with a run's first call."""

    system: str | None = None
    tools: list[Json] | None = None
    prompt: list[Message]


class ModelFault(Stored):
    error: str


def thoughts(call: Event) -> list[str]:
    """What a model wrote beside its commands."""
    reply = ModelReply.read(call.data.get("reply", {}))
    return [text.strip() for text in (reply.reasoning, reply.text) if text.strip()]
