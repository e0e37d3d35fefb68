"""The conditions under which a CFO run is played."""

from dataclasses import dataclass
from functools import lru_cache

from sessions import Study
from sessions.record.runs import Conditions
from sessions.record.values import Json
from sim_core.engine.run_conditions import GameSetup


@dataclass(frozen=True)
class CfoConditions:
    """Conditions as the record keeps them and as the engine plays them, prepared once for many seeds."""

    stored: Conditions
    rules: GameSetup

    @classmethod
    def of(cls, conditions: "CfoConditions | Json") -> "CfoConditions":
        if isinstance(conditions, CfoConditions):
            return conditions
        rules = GameSetup.read(conditions)
        label = f"{rules.scenario.name} scenario, {rules.market.source} market"
        return cls(Conditions.of("cfo", label, conditions), rules)


_prepared: dict[str, CfoConditions] = {}


def prepared(conditions: Conditions) -> CfoConditions:
    if conditions.hash not in _prepared:
        _prepared[conditions.hash] = CfoConditions.of(conditions.data)
    return _prepared[conditions.hash]


@lru_cache(maxsize=32)
def stored_conditions(study: Study, conditions: str) -> CfoConditions:
    return CfoConditions.of(study.runs.conditions(conditions).data)
