"""Why a model call gave no reply, and whether to repeat it. None of this is held against the model."""

import contextlib
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from humanbase.errors import UserError
from humanbase.models.endpoint import Endpoint

CARRY_ON = "Run the same command again to carry on where it stopped."
INTERRUPTED = f"Interrupted. {CARRY_ON}"

_EMPTY_ACCOUNT = re.compile(
    r"insufficient[ _](quota|credit|balance|funds)|credit balance|billing_(hard_limit|not_active)",
    re.IGNORECASE,
)
_WRONG_KEY = re.compile(
    r"api[ _]key (not valid|invalid|expired)|(invalid|incorrect|valid)[ _]api[ _]key", re.I
)

# Alibaba reports this with the code that OpenAI has for an empty account.
_PER_MINUTE = re.compile(r"minute|per min|\b[TR]PM\b|token(-| rate )limit|allocated quota", re.IGNORECASE)
_FLAGGED = re.compile(
    r"flagged|moderation|content_filter|content_policy|data_?inspection_?failed", re.IGNORECASE
)
_CONTEXT_FULL = re.compile(
    r"context[ _](length|window|size|limit)|prompt is too long|exceeds the maximum number of tokens",
    re.IGNORECASE,
)
# How Groq, Ollama and llama.cpp report that the model, and not the request, was at fault.
_BAD_CALL = re.compile(
    r"tool_use_failed|output_parse_failed|error parsing tool call|failed to parse input at pos"
    r"|model produced output that does not match",
    re.IGNORECASE,
)
# Some of Ollama's parsers pass on Go's own error, with no word of a tool.
_GO_PARSER = re.compile(r"invalid character '|unexpected end of JSON input|XML syntax error")


class InterruptedBatchError(UserError):
    """The user pressed Ctrl+C."""


class ModelError(UserError):
    """The message has been cleared of the key."""


class ModelFaultError(ModelError):
    """This call failed, and others may still succeed."""


class RefusedRequestError(ModelFaultError):
    """The server does not accept this request, and may accept another."""


class ContextFullError(RefusedRequestError):
    """The conversation is longer than the model can read."""


class FlaggedInputError(ModelFaultError):
    """The provider's moderation stopped this call, which says nothing of other runs."""

    def __init__(self, address: str, said: str) -> None:
        super().__init__(f"{address} flagged this run's input ({said}); try again, or use another provider.")


class FatalModelError(ModelError):
    """No call can succeed until the user changes something."""


class BudgetReachedError(ModelError):
    """The tokens or money allowed are spent."""


@dataclass(frozen=True)
class TemporaryFailure:
    """A failure that may pass. `wait` is how many seconds the server asked for."""

    cause: str
    wait: float = 0.0
    reached: bool = True
    per_minute: bool = False


def invalid_call(cause: str) -> str:
    """What to tell a model whose call the provider turned down."""
    return f"Your call was not valid ({cause}); send it again correctly."


def rejected_call(status: int, body: str) -> str | None:
    """What the model wrote, as far as it is known, if this error is about the model's own tool call."""
    if not ((status in (400, 500) and _BAD_CALL.search(body)) or (status == 500 and _GO_PARSER.search(body))):
        return None
    try:
        return str(json.loads(body)["error"]["failed_generation"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""


def failure_from(
    status: int, body: str, retry_after: str, endpoint: Endpoint, model: str
) -> TemporaryFailure:
    """Raises where asking again cannot help."""
    said = f"HTTP {status}: {complaint(body, endpoint)}"
    if status == 429 and _PER_MINUTE.search(body):
        return TemporaryFailure(said, _seconds_asked_for(retry_after), per_minute=True)
    if status in (400, 403) and _FLAGGED.search(body):
        raise FlaggedInputError(endpoint.address, said)
    if status == 402 or _EMPTY_ACCOUNT.search(body):
        raise FatalModelError(f"The account at {endpoint.address} has no credit left ({said}); top it up.")
    # Together's 403 is about a prompt that is too long.
    forbidden = status == 403 and "context length" not in body
    if status == 401 or forbidden or (status == 400 and _WRONG_KEY.search(body)):
        if endpoint.key_withheld:
            raise FatalModelError(
                f"{endpoint.address} wants a key ({said}), and {endpoint.key_variable} is sent there only if "
                "you name it; give the variable with --api-key-variable (api_key_variable in study.toml)."
            )
        problem = "refused the key in" if endpoint.key else "wants a key, and there is none in"
        raise FatalModelError(
            f"{endpoint.address} {problem} {endpoint.key_variable} ({said}); set that variable to a key "
            f"that may use {model}."
        )
    if status in (404, 405):
        raise FatalModelError(
            f"{endpoint.address} does not serve {model} ({said}); check the model's name, and the address, "
            "which usually ends in /v1."
        )
    if status in (408, 409, 425, 429, 498) or status >= 500:
        return TemporaryFailure(said, _seconds_asked_for(retry_after))
    if "/responses" in body and not endpoint.provider:
        remedy = "add --provider openai, which uses that API"
    else:
        remedy = (
            "try --mode text" if "tool" in body.lower() else "check the model's settings and context length"
        )
    refusal = ContextFullError if _CONTEXT_FULL.search(body) else RefusedRequestError
    raise refusal(f"{endpoint.address} refused the request ({said}); {remedy}.")


def complaint(body: str, endpoint: Endpoint) -> str:
    """What a response that is no completion says."""
    with contextlib.suppress(ValueError, RecursionError):
        found = json.loads(body)
        for key in (0, "error", "detail", "message"):
            with contextlib.suppress(LookupError, TypeError):
                found = found if isinstance(found, str) else found[key]
        body = str(found)
    return endpoint.safe_to_quote(body) or "no explanation"


def _seconds_asked_for(header: str) -> float:
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", header):
        return float(header)
    try:
        return (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return 0.0
