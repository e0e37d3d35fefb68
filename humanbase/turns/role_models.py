"""Calling the models that the protocol names for other roles."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import replace

from humanbase.errors import UserError
from humanbase.models.client import ModelClient
from humanbase.models.errors import BudgetReachedError
from humanbase.models.events import Completion
from humanbase.models.listed import listed_model
from humanbase.models.spending import Budget, Usage
from humanbase.turns.environment import EnvironmentFaultError, RoleRequest
from sessions.protocol.protocol import ListedModel


class RoleModels:
    """`in_all` is what the command has spent, where these calls count against its `budget`."""

    def __init__(
        self, listed: Mapping[str, ListedModel], budget: Budget | None = None, in_all: Usage | None = None
    ) -> None:
        self._listed, self._budget, self._in_all = listed, budget or Budget(), in_all
        self._clients: dict[tuple[str, float | None, int | None], ModelClient] = {}
        self._open = AsyncExitStack()

    async def ask(self, request: RoleRequest) -> Completion:
        try:
            return await (await self._client(request)).ask(request.messages, request.tools)
        except BudgetReachedError:
            raise
        except UserError as error:
            raise EnvironmentFaultError(f"The model that plays {request.role} failed. {error}") from error

    async def close(self) -> None:
        await self._open.aclose()

    async def _client(self, request: RoleRequest) -> ModelClient:
        if (listed := self._listed.get(request.role)) is None:
            raise UserError("The protocol names no model for this role; add one to study.toml.")
        temperature = request.temperature if listed.temperature is None else listed.temperature
        tokens = listed.max_output_tokens or request.max_output_tokens
        key = (request.role, temperature, tokens)
        if key not in self._clients:
            model = listed_model(listed, self._budget)
            settings = replace(model.settings, temperature=temperature, max_output_tokens=tokens)
            client = ModelClient(replace(model, settings=settings), in_all=self._in_all)
            self._clients[key] = await self._open.enter_async_context(client)
        return self._clients[key]
