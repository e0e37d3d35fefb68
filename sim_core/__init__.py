"""The CFO simulation: deterministic, with no clock, database or network."""

from importlib import import_module
from typing import TYPE_CHECKING

from sim_core.desk import Desk
from sim_core.desk_text import desk_text
from sim_core.episode import Episode
from sim_core.errors import SimulationError
from sim_core.replies import Observation, Outcome, Reply
from sim_core.run_conditions import conditions, episode_from_conditions
from sim_core.scenario import Scenario
from sim_core.scenario_files import load_scenario

if TYPE_CHECKING:
    from sim_core.policies import POLICIES, play_policy

__all__ = [
    "POLICIES",
    "Desk",
    "Episode",
    "Observation",
    "Outcome",
    "Reply",
    "Scenario",
    "SimulationError",
    "conditions",
    "desk_text",
    "episode_from_conditions",
    "load_scenario",
    "play_policy",
]


def __getattr__(name: str) -> object:
    """A person's first screen needs no policy, so they load when they are first used."""
    if name not in ("POLICIES", "play_policy"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("sim_core.policies"), name)
