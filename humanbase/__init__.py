"""The humanbase application. These names are for writing a benchmark: see docs/extending.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from humanbase.benchmark import Benchmark, Effort, Finding, Metric, Training, Variant
    from humanbase.errors import UserError
    from humanbase.live_run import LiveRun
    from humanbase.models.loop import ModelLoop, RecordedModel
    from humanbase.participants.review import Review
    from humanbase.run_data import Grade, Result
    from humanbase.tui.app import HumanbaseApp
    from humanbase.tui.dialogs import PromptDialog
    from humanbase.tui.screens import Screens
    from sessions.questions import Question
    from sessions.settings import BenchmarkSettings, Settings

_MODULES = {
    "humanbase.benchmark": ("Benchmark", "Effort", "Finding", "Metric", "Training", "Variant"),
    "humanbase.errors": ("UserError",),
    "humanbase.live_run": ("LiveRun",),
    "humanbase.models.loop": ("ModelLoop", "RecordedModel"),
    "humanbase.participants.review": ("Review",),
    "humanbase.run_data": ("Grade", "Result"),
    "humanbase.tui.app": ("HumanbaseApp",),
    "humanbase.tui.dialogs": ("PromptDialog",),
    "humanbase.tui.screens": ("Screens",),
    "sessions.questions": ("Question",),
    "sessions.settings": ("BenchmarkSettings", "Settings"),
}
__all__ = [
    "Benchmark",
    "BenchmarkSettings",
    "Effort",
    "Finding",
    "Grade",
    "HumanbaseApp",
    "LiveRun",
    "Metric",
    "ModelLoop",
    "PromptDialog",
    "Question",
    "RecordedModel",
    "Result",
    "Review",
    "Screens",
    "Settings",
    "Training",
    "UserError",
    "Variant",
]


def __getattr__(name: str) -> object:
    # Each is imported when it is first used, so that no command waits for the screens or a model's client.
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(name)
