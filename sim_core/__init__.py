"""The CFO simulation: deterministic, with no clock, database or network."""

import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim_core.desk import Desk
    from sim_core.desk_text import desk_text
    from sim_core.episode import Episode
    from sim_core.errors import SimulationError
    from sim_core.policies import POLICIES, play_policy
    from sim_core.replies import Observation, Outcome, Reply
    from sim_core.run_conditions import conditions, episode_from_conditions
    from sim_core.scenario import Scenario
    from sim_core.scenario_files import load_scenario

_MODULES = {
    "desk": ("Desk",),
    "desk_text": ("desk_text",),
    "episode": ("Episode",),
    "errors": ("SimulationError",),
    "policies": ("POLICIES", "play_policy"),
    "replies": ("Observation", "Outcome", "Reply"),
    "run_conditions": ("conditions", "episode_from_conditions"),
    "scenario": ("Scenario",),
    "scenario_files": ("load_scenario",),
}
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


class _Package(ModuleType):
    """Each name is imported when it is first used, so that a briefing can be shown without the engine."""

    def __getattr__(self, name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                found = getattr(import_module(f"sim_core.{module}"), name)
                # A model has no signature until it is built.
                if hasattr(found, "model_rebuild"):
                    found.model_rebuild()
                setattr(self, name, found)
                return found
        if name.isidentifier() and find_spec(f"sim_core.{name}"):
            return import_module(f"sim_core.{name}")
        raise AttributeError(f"module 'sim_core' has no attribute {name!r}")

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the module `desk_text` would otherwise hide the function of that name.
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *__all__})


sys.modules[__name__].__class__ = _Package
