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


class ModelError(UserError):
    """The message has been cleared of the key."""


class ModelFaultError(ModelError):
    """This call failed, and others may still succeed."""


class RefusedRequestError(ModelFaultError):
    """The server does not accept this request, and may accept another."""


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


def failure_from(
    status: int, body: str, retry_after: str, endpoint: Endpoint, model: str
) -> TemporaryFailure:
    """Raises where asking again cannot help."""
    said = f"HTTP {status}: {complaint(body, endpoint)}"
    if status == 402 or _EMPTY_ACCOUNT.search(body):
        raise FatalModelError(f"The account at {endpoint.address} has no credit left ({said}); top it up.")
    if status in (401, 403) or (status == 400 and _WRONG_KEY.search(body)):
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
    if status in (408, 409, 425, 429) or status >= 500:
        return TemporaryFailure(said, _seconds_asked_for(retry_after))
    remedy = "try --mode text" if "tool" in body.lower() else "check the model's settings and context length"
    raise RefusedRequestError(f"{endpoint.address} refused the request ({said}); {remedy}.")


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
