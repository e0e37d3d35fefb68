"""Calls to an OpenAI-compatible endpoint, with back-off and a budget, shared by all jobs."""

import asyncio
import contextlib
import json
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

from humanbase.formats import counted
from humanbase.models.completions import read_completion
from humanbase.models.endpoint import Endpoint
from humanbase.models.errors import (
    FatalModelError,
    ModelFaultError,
    TemporaryFailure,
    complaint,
    failure_from,
)
from humanbase.models.events import Completion, Message
from humanbase.models.settings import ModelSettings
from humanbase.models.spending import Budget, Prices, Usage
from sessions.values import Json

FIRST_WAIT_SECONDS = 0.5
LONGEST_BACK_OFF_SECONDS = 30
LONGEST_ASKED_WAIT_SECONDS = 600
# An address that has never been reached is more likely mistyped than down.
_RETRIES_BEFORE_CONTACT = 2


@dataclass(frozen=True)
class Model:
    """A model and how to call it. Only `settings` bears on how it plays."""

    settings: ModelSettings
    endpoint: Endpoint
    prices: Prices | None = None
    budget: Budget = field(default_factory=Budget)
    timeout_seconds: float = 600
    retries: int = 8


class ModelClient:
    def __init__(self, model: Model, on_retry: Callable[[str], None] = lambda _: None) -> None:
        import openai  # It takes a second to import, and many commands call no model.

        self.model = model
        self.spent = Usage()
        self.halted_by: Exception | None = None
        self._on_retry = on_retry
        self._halted = asyncio.Event()
        self._reached = False
        # The SDK's own retries would keep asking an empty account, which answers 429 like a rate limit.
        self._sdk = openai.AsyncOpenAI(
            base_url=model.endpoint.address,
            api_key=model.endpoint.key or "none",
            max_retries=0,
            timeout=openai.Timeout(None, connect=20),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._sdk.close()

    def halt(self, reason: Exception) -> None:
        """Raise `reason` in place of any further call. Those under way are paid for, so they finish."""
        self.halted_by = self.halted_by or reason
        self._halted.set()

    def check(self) -> None:
        """Raise if no call may start."""
        if self.halted_by:
            raise self.halted_by
        self.model.budget.check(self.spent)

    async def ask(self, messages: Sequence[Message], tools: Sequence[Json] = ()) -> Completion:
        """The model's reply, or a `ModelError`."""
        request = self._request(messages, tools)
        retries = 0
        while True:
            self.check()
            started = time.monotonic()
            answer = await self._post(request)
            if isinstance(answer, Completion):
                break
            await self._back_off(answer, retries)
            retries += 1
        cost = self.model.prices.cost(answer) if self.model.prices else None
        seconds = round(time.monotonic() - started, 3)
        answer = answer.model_copy(update={"retries": retries, "latency_seconds": seconds, "cost": cost})
        self.spent.add(answer)
        return answer

    def _request(self, messages: Sequence[Message], tools: Sequence[Json]) -> Json:
        settings = self.model.settings
        fields = {
            "model": settings.model,
            "messages": messages,
            "tools": tools or None,
            "temperature": settings.temperature,
            self.model.endpoint.output_limit_name: settings.max_output_tokens,
        }
        return {name: value for name, value in fields.items() if value is not None} | settings.extra

    async def _post(self, request: Json) -> Completion | TemporaryFailure:
        import openai

        endpoint = self.model.endpoint
        try:
            async with asyncio.timeout(self.model.timeout_seconds):
                # Plain bytes in and text out: the SDK's own encoding takes milliseconds, and its types
                # assume that every server keeps to OpenAI's exact format.
                content = json.dumps(request).encode()
                body = await self._sdk.post("/chat/completions", content=content, cast_to=str)
        except TimeoutError:
            return TemporaryFailure(f"no reply within {self.model.timeout_seconds:g} s")
        except openai.APIConnectionError as error:
            cause = endpoint.safe_to_quote(str(error.__cause__ or "") or str(error))
            return TemporaryFailure(f"no connection: {cause}", reached=False)
        except openai.APIStatusError as error:
            self._reached = True
            failed = error.response
        else:
            self._reached = True
            completion = read_completion(body, request, endpoint.without_key)
            return completion or TemporaryFailure(
                f"the reply is not a chat completion: {complaint(body, endpoint)}"
            )
        # Outside the handler, so that no traceback is chained to the server's own words.
        retry_after = failed.headers.get("retry-after", "")
        return failure_from(failed.status_code, failed.text, retry_after, endpoint, self.model.settings.model)

    async def _back_off(self, failure: TemporaryFailure, retries: int) -> None:
        address = self.model.endpoint.address
        if not (failure.reached or self._reached) and retries >= min(
            self.model.retries, _RETRIES_BEFORE_CONTACT
        ):
            raise FatalModelError(
                f"Cannot reach {address} ({failure.cause}); check the address and that its server is up."
            )
        if retries >= self.model.retries or failure.wait > LONGEST_ASKED_WAIT_SECONDS:
            raise ModelFaultError(
                f"{address} failed {counted(retries + 1, 'time')} ({failure.cause}); try again later."
            )
        doubled = min(FIRST_WAIT_SECONDS * 2**retries, LONGEST_BACK_OFF_SECONDS)
        # The jitter keeps jobs that were turned away together from coming back together.
        wait = max(failure.wait, doubled * random.uniform(0.75, 1))
        self._on_retry(f"The model call failed ({failure.cause}); trying again in {wait:.1f} s.")
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._halted.wait(), wait)
