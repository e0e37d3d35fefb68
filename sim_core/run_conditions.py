"""Everything that defines the task, as plain data from which a run can be played again."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from sim_core.base import Frozen, first_problem, quoted
from sim_core.episode import Episode
from sim_core.errors import SimulationError
from sim_core.market import MarketHistory, MarketWindow
from sim_core.scenario import Scenario
from sim_core.terms import Terms

# Any change to a reply, given the same conditions, seed and commands, needs a new version,
# with this one kept playable.
RULES_VERSION = 1


class Conditions(Frozen):
    rules_version: int
    scenario: Scenario
    market: MarketWindow
    briefing: str
    terms: Terms

    @classmethod
    def read(cls, stored: Mapping[str, object]) -> "Conditions":
        version = stored.get("rules_version")
        if version != RULES_VERSION:
            raise SimulationError(
                f"This run was played under version {quoted(version)} of the rules, and this release knows "
                f"only version {RULES_VERSION}; upgrade humanbase to resume or verify it."
            )
        try:
            return cls.model_validate(dict(stored))
        except ValidationError as error:
            raise SimulationError(
                f"The run's stored conditions are damaged ({first_problem(error)}); restore a backup."
            ) from None

    def episode(self, seed: int) -> Episode:
        episode = Episode(self.scenario, seed, self.market)
        # The player keeps the words that the run began with.
        episode.briefing, episode.terms = self.briefing, self.terms
        return episode


def conditions(scenario: Scenario, market: MarketHistory | MarketWindow | None = None) -> dict[str, Any]:
    """The rules version, every scenario value, the market window, the briefing and its terms, as JSON."""
    episode = Episode(scenario, seed=0, market=market)
    return Conditions(
        rules_version=RULES_VERSION,
        scenario=scenario,
        market=episode.market,
        briefing=episode.briefing,
        terms=episode.terms,
    ).model_dump(mode="json")


def episode_from_conditions(stored: Mapping[str, object], seed: int) -> Episode:
    return Conditions.read(stored).episode(seed)
