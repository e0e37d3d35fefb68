"""A model's calls and faults, as the record keeps them."""

from pydantic import Field, JsonValue

from humanbase.benchmark.run_data import Stored
from sessions import Event
from sessions.protocol.settings import added
from sessions.record.values import Json

MODEL_CALL = "model_call"
MODEL_FAULT = "model_fault"

# In the form of OpenAI's chat completions, whichever provider is called. A user's content may be a list of
# parts: {"type": "text", "text": ...} and {"type": "image_url", "image_url": {"url": "data:..."}}.
Message = Json
# The key under which a reply, and later its message, keeps the parts that pydantic-ai read from a provider.
PARTS = "provider_parts"


class ToolCall(Stored):
    id: str
    name: str
    arguments: str
    hand_back: dict[str, JsonValue] = Field(default_factory=dict)


class ModelReply(Stored):
    """`hand_back` goes back to the server with the reply. A reply with a `problem` holds no command."""

    text: str = ""
    reasoning: str = ""
    tool_calls: list[ToolCall] = Field(default_factory=list)
    cut_off: bool = False
    problem: str = added("")
    hand_back: dict[str, JsonValue] = Field(default_factory=dict)


class Completion(Stored):
    """One answered call. `cost` is in dollars, where prices are known. Cached tokens are among the input."""

    reply: ModelReply
    served_by: str = ""
    input_tokens: int = Field(ge=0)
    output_tokens: int = Field(ge=0)
    cached_tokens: int = added(0, ge=0)
    cache_write_tokens: int = added(0, ge=0)
    tokens_estimated: bool = False
    cost: float | None = None
    latency_seconds: float = 0.0
    retries: int = 0


class ModelCall(Completion):
    """`prompt` holds the new messages. `system` comes with the first call, and `tools` when they change."""

    system: str | None = None
    tools: list[Json] | None = None
    prompt: list[Message]


class ModelFault(Stored):
    error: str


class _Said(Stored):
    reply: ModelReply = Field(default_factory=ModelReply)


def thoughts(call: Event) -> list[str]:
    """What a model wrote beside its commands."""
    reply = _Said.read(call.data).reply
    return [text.strip() for text in (reply.reasoning, reply.text) if text.strip()]
