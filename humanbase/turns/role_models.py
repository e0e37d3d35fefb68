"""Calling the models that the protocol names for other roles."""

import asyncio
import re
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import replace

from humanbase.errors import UserError
from humanbase.models.client import Model, ModelClient
from humanbase.models.errors import BudgetReachedError, FatalModelError, RefusedRequestError
from humanbase.models.events import Completion
from humanbase.models.listed import listed_model
from humanbase.models.spending import Budget, Usage
from humanbase.turns.environment import EnvironmentFaultError, RoleRequest
from sessions.protocol.protocol import ListedModel

# A URL, or a host and port as a failed connection names them.
_ADDRESS = re.compile(r"https?://\S+|(?<=host )\S+:\d+|\('[\w.:-]+', \d+(?:, \d+)*\)")


class RoleFaultError(EnvironmentFaultError):
    """Its message is stored with the run and exported, so it has neither an address nor a key's variable."""

    def __init__(self, role: str, cause: UserError, listed: ListedModel | None) -> None:
        said = _ADDRESS.sub("<its address>", str(cause))
        if listed and listed.api_key_variable:
            said = said.replace(listed.api_key_variable, "<its api_key_variable>")
        super().__init__(f"The model that plays {role} failed. {said}")
        self.cause = cause


class RoleModels:
    """`in_all` is what the command has spent, where these calls count against its `budget`."""

    def __init__(
        self,
        listed: Mapping[str, ListedModel],
        budget: Budget | None = None,
        in_all: Usage | None = None,
        *,
        timeout_seconds: float = Model.timeout_seconds,
        retries: int = Model.retries,
        on_retry: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._listed, self._budget, self._in_all = listed, budget or Budget(), in_all
        self._timeout_seconds, self._retries, self._on_retry = timeout_seconds, retries, on_retry
        self._clients: dict[tuple[str, float | None, int | None], ModelClient] = {}
        self._without_temperature: set[str] = set()
        self._open, self._opening = AsyncExitStack(), asyncio.Lock()

    def check(self) -> None:
        """Raise for a mistake in the protocol, before a run is opened."""
        for listed in self._listed.values():
            listed_model(listed, self._budget)

    async def ask(self, request: RoleRequest) -> Completion:
        try:
            completion = await self._complete(request)
            reply = completion.reply
            # A grader that has said nothing would fail the player.
            if reply.problem:
                raise UserError("Its reply could not be read; try again, or name another model.")
            if reply.cut_off and not (reply.text.strip() or reply.tool_calls):
                raise UserError("It was cut off before it said anything; raise its max_output_tokens.")
        except BudgetReachedError:
            raise
        except UserError as error:
            raise RoleFaultError(request.role, error, self._listed.get(request.role)) from error
        return completion

    async def close(self) -> None:
        await self._open.aclose()

    async def _complete(self, request: RoleRequest) -> Completion:
        if (listed := self._listed.get(request.role)) is None:
            raise FatalModelError("The protocol names no model for this role; add one to study.toml.")

        async def ask(temperature: float | None) -> Completion:
            tokens = listed.max_output_tokens or request.max_output_tokens
            client = await self._client(request.role, temperature, tokens)
            return await client.ask(request.messages, request.tools)

        is_the_tasks = listed.temperature is None and request.temperature is not None
        if not is_the_tasks or request.role in self._without_temperature:
            return await ask(listed.temperature)
        try:
            return await ask(request.temperature)
        except (RefusedRequestError, FatalModelError):
            # Reasoning models refuse any temperature.
            completion = await ask(None)
            self._without_temperature.add(request.role)
            return completion

    async def _client(self, role: str, temperature: float | None, tokens: int | None) -> ModelClient:
        key = (role, temperature, tokens)
        async with self._opening:
            if key not in self._clients:
                model = listed_model(self._listed[role], self._budget)
                settings = replace(model.settings, temperature=temperature, max_output_tokens=tokens)
                model = replace(
                    model, settings=settings, timeout_seconds=self._timeout_seconds, retries=self._retries
                )
                client = ModelClient(model, self._on_retry, self._in_all)
                self._clients[key] = await self._open.enter_async_context(client)
        return self._clients[key]
