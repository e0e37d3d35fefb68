"""Calls to a model, with back-off and a budget, shared by all jobs."""

import asyncio
import contextlib
import json
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from humanbase.formats import counted
from humanbase.models.endpoint import Endpoint
from humanbase.models.errors import (
    FatalModelError,
    ModelFaultError,
    TemporaryFailure,
    complaint,
    failure_from,
    invalid_call,
    rejected_call,
)
from humanbase.models.events import Completion, Message, ModelReply
from humanbase.models.settings import ModelSettings
from humanbase.models.spending import Budget, KnownPrices, Prices, Usage
from humanbase.models.token_counts import CutPromptDetector, with_estimate
from sessions.record.values import Json

if TYPE_CHECKING:
    from humanbase.models.connection import Connection
    from humanbase.models.plain_api import PlainApi
    from humanbase.models.provider_api import ProviderApi

FIRST_WAIT_SECONDS = 0.5
LONGEST_BACK_OFF_SECONDS = 30
LONGEST_ASKED_WAIT_SECONDS = 600
MAX_REPLY_CHARACTERS = 100_000
_KEPT_OF_A_BAD_REPLY = 2000
# An address that has never been reached is more likely mistyped than down.
_RETRIES_BEFORE_CONTACT = 2


@dataclass(frozen=True)
class Model:
    """A model and how to call it. Only `settings` bears on how it plays."""

    settings: ModelSettings
    endpoint: Endpoint
    prices: Prices | KnownPrices | None = None
    budget: Budget = field(default_factory=Budget)
    timeout_seconds: float = 600
    retries: int = 8
    # For this long, a limit on tokens a minute uses up no retry.
    rate_limit_seconds: float = 900


class ModelClient:
    def __init__(
        self, model: Model, on_retry: Callable[[str], None] = lambda _: None, in_all: Usage | None = None
    ) -> None:
        # aiohttp and the providers' SDKs are slow to import, and many commands call no model.
        from humanbase.models.connection import Connection

        self.model = model
        self.spent = Usage()
        self.in_all = in_all or Usage()
        self.halted_by: Exception | None = None
        self._on_retry = on_retry
        self._halted = asyncio.Event()
        self._reached = False
        self._cut_prompts = CutPromptDetector()
        self._connection = Connection(model.endpoint, model.settings.extra)
        self._api = _api_for(model.settings, self._connection)

    async def __aenter__(self) -> Self:
        try:
            await self._api.check_settings()
        except BaseException:
            await self._connection.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._connection.close()

    def halt(self, reason: Exception) -> None:
        """Raise `reason` in place of any further call. Those under way are paid for, so they finish."""
        self.halted_by = self.halted_by or reason
        self._halted.set()

    def check(self) -> None:
        """Raise if no call may start."""
        if self.halted_by:
            raise self.halted_by
        self.model.budget.check(self.in_all)

    async def ask(
        self, messages: Sequence[Message], tools: Sequence[Json] = (), *, end_is_kept: bool = True
    ) -> Completion:
        """The model's reply, or a `ModelError`.

        Without `end_is_kept`, the next call will not repeat what follows the model's last turn.
        """
        retries = free_retries = 0
        patient_until = time.monotonic() + self.model.rate_limit_seconds
        while True:
            self.check()
            started = time.monotonic()
            answer = await self._try(messages, tools, end_is_kept)
            if isinstance(answer, Completion):
                break
            free_retries += answer.per_minute and time.monotonic() < patient_until
            await self._back_off(answer, retries, retries - free_retries)
            retries += 1
        seconds = round(time.monotonic() - started, 3)
        answer = with_estimate(answer, messages, tools)
        cost = self.model.prices.cost(answer) if self.model.prices else None
        known = {"retries": retries, "latency_seconds": seconds, "cost": cost}
        answer = answer.model_copy(update={**known, "reply": _within_limit(answer.reply)})
        self.spent.add(answer)
        self.in_all.add(answer)
        self._cut_prompts.check(messages, answer)
        return answer

    async def _try(
        self, messages: Sequence[Message], tools: Sequence[Json], end_is_kept: bool
    ) -> Completion | TemporaryFailure:
        endpoint = self.model.endpoint
        try:
            async with asyncio.timeout(self.model.timeout_seconds):
                answer = await self._api.ask(messages, tools, end_is_kept=end_is_kept)
        except TimeoutError:
            return TemporaryFailure(f"no reply within {self.model.timeout_seconds:g} s")
        if not isinstance(answer, Completion) and not answer.status:
            return TemporaryFailure(f"no connection: {endpoint.safe_to_quote(answer.body)}", reached=False)
        self._reached = True
        if isinstance(answer, Completion):
            return answer
        if answer.status == 200:
            return TemporaryFailure(f"the response is not a reply: {complaint(answer.body, endpoint)}")
        if (sent := rejected_call(answer.status, answer.body)) is not None:
            problem = invalid_call(complaint(answer.body, endpoint))
            reply = ModelReply(text=sent[:_KEPT_OF_A_BAD_REPLY], problem=problem)
            return Completion(reply=reply, input_tokens=0, output_tokens=0)
        return failure_from(
            answer.status, answer.body, answer.retry_after, endpoint, self.model.settings.model
        )

    async def _back_off(self, failure: TemporaryFailure, retries: int, used: int) -> None:
        """`used` is how many of the allowed retries are gone."""
        address, allowed = self.model.endpoint.address, self.model.retries
        if not (failure.reached or self._reached) and retries >= min(allowed, _RETRIES_BEFORE_CONTACT):
            raise FatalModelError(
                f"Cannot reach {address} ({failure.cause}); check the address and that its server is up."
            )
        if used >= allowed or failure.wait > LONGEST_ASKED_WAIT_SECONDS:
            raise ModelFaultError(
                f"{address} failed {counted(retries + 1, 'time')} ({failure.cause}); try again later."
            )
        doubled = min(FIRST_WAIT_SECONDS * 2 ** min(retries, 30), LONGEST_BACK_OFF_SECONDS)
        # The jitter keeps jobs that were turned away together from coming back together.
        wait = max(failure.wait, doubled * random.uniform(0.75, 1))
        self._on_retry(f"The model call failed ({failure.cause}); trying again in {wait:.1f} s.")
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._halted.wait(), wait)


def _api_for(settings: ModelSettings, connection: "Connection") -> "PlainApi | ProviderApi":
    if connection.endpoint.provider:
        from humanbase.models.provider_api import ProviderApi

        return ProviderApi(settings, connection)
    from humanbase.models.plain_api import PlainApi

    return PlainApi(settings, connection)


def _within_limit(reply: ModelReply) -> ModelReply:
    """A reply that runs on and on would fill the record, and the context of every later call."""
    calls = json.dumps([(call.name, call.arguments) for call in reply.tool_calls], ensure_ascii=False)
    if len(reply.text) + len(calls) <= MAX_REPLY_CHARACTERS:
        return reply
    problem = f"Your reply was longer than {MAX_REPLY_CHARACTERS:,} characters; give a shorter one."
    return ModelReply(text=(reply.text or calls)[:_KEPT_OF_A_BAD_REPLY], problem=problem)
