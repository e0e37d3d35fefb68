"""The CFO simulation as an environment."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Self

from humanbase.cfo.conditions import CfoConditions, stored_conditions
from humanbase.cfo.record import Exchange, summary
from humanbase.cfo.result import CfoResult
from humanbase.turns.environment import Environment, RefusedError, Reply
from humanbase.turns.record import History, send_again
from sessions import Run, Study
from sessions.record.values import Json
from sim_core.desk.desk import Desk
from sim_core.errors import RefusalError
from sim_core.messages.commands import parse_command
from sim_core.messages.schemas import tool_schemas

_schemas = lru_cache(maxsize=8)(tool_schemas)


class CfoEnvironment(Environment):
    """`exchanges` are the steps so far, in the simulation's own types."""

    def __init__(self, setting: CfoConditions, seed: int, history: History | None = None) -> None:
        """Raises if the replies of the `history` so far are not what the rules give."""
        self.episode = setting.rules.episode(seed)
        self.briefing = self.episode.briefing
        self.exchanges: list[Exchange] = []
        self._first_seen = self.episode.observation
        for number, exchange in enumerate(history.exchanges if history else (), start=1):
            send_again(self.step, number, exchange)

    @classmethod
    def after(cls, study: Study, run: Run) -> Self:
        """The run's game after its stored commands."""
        return cls(stored_conditions(study, run.conditions), int(run.item), History.read(study, run.id))

    @cached_property
    def commands(self) -> Mapping[str, Json]:  # type: ignore[override]
        """They take 15 ms to work out, and the desk does not need them."""
        return _schemas(self.episode.terms)

    def start(self) -> Reply:
        return Reply(observation=self._first_seen)

    def step(self, command: object) -> Reply:
        """The simulation checks a command itself, and says more about a mistake than its schema could."""
        try:
            parsed = parse_command(command)
        except RefusalError as refusal:
            raise RefusedError(str(refusal)) from None
        reply = self.episode.send(parsed)
        if not reply.ok:
            raise RefusedError(reply.error)
        self.exchanges.append((parsed, reply))
        return Reply(result=reply.result, observation=reply.observation)

    def result(self) -> CfoResult | None:
        return summary(self.episode.truth()) if self.episode.outcome else None

    def desk(self) -> Desk:
        """What the player has learned so far."""
        return Desk(self.episode.terms, self._first_seen, self.exchanges)
