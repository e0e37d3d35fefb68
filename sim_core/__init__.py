"""The CFO simulation: deterministic, with no clock, database or network."""

from sim_core.desk import Desk
from sim_core.desk_text import desk_text
from sim_core.episode import Episode
from sim_core.errors import SimulationError
from sim_core.policies import POLICIES, play_policy
from sim_core.replies import Observation, Outcome, Reply
from sim_core.run_conditions import conditions, episode_from_conditions
from sim_core.scenario import Scenario
from sim_core.scenario_files import load_scenario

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
