"""The humanbase application. These names are for writing a benchmark: see docs/extending.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from humanbase.benchmark.interface import Benchmark, Effort, Finding, Metric, Training, Variant
    from humanbase.benchmark.live_run import LiveRun
    from humanbase.benchmark.review import Review
    from humanbase.benchmark.run_data import Grade, Result
    from humanbase.check import BenchmarkError, check_benchmark
    from humanbase.errors import UserError
    from humanbase.models.loop import ModelLoop, RecordedModel
    from humanbase.tui.app import HumanbaseApp
    from humanbase.tui.dialogs import PromptDialog
    from humanbase.tui.screens import Screens
    from humanbase.turns.benchmark import TurnBenchmark
    from humanbase.turns.environment import (
        AskRole,
        Environment,
        EnvironmentFaultError,
        RefusedError,
        Reply,
        RoleRequest,
        Said,
    )
    from sessions.protocol.protocol import ListedModel
    from sessions.protocol.questions import Question
    from sessions.protocol.settings import BenchmarkSettings, Settings

_MODULES = {
    "humanbase.benchmark.interface": ("Benchmark", "Effort", "Finding", "Metric", "Training", "Variant"),
    "humanbase.errors": ("UserError",),
    "humanbase.benchmark.live_run": ("LiveRun",),
    "humanbase.models.loop": ("ModelLoop", "RecordedModel"),
    "humanbase.benchmark.review": ("Review",),
    "humanbase.benchmark.run_data": ("Grade", "Result"),
    "humanbase.tui.app": ("HumanbaseApp",),
    "humanbase.tui.dialogs": ("PromptDialog",),
    "humanbase.tui.screens": ("Screens",),
    "sessions.protocol.questions": ("Question",),
    "sessions.protocol.settings": ("BenchmarkSettings", "Settings"),
    "humanbase.check": ("BenchmarkError", "check_benchmark"),
    "humanbase.turns.benchmark": ("TurnBenchmark",),
    "humanbase.turns.environment": (
        "AskRole",
        "Environment",
        "EnvironmentFaultError",
        "RefusedError",
        "Reply",
        "RoleRequest",
        "Said",
    ),
    "sessions.protocol.protocol": ("ListedModel",),
}
__all__ = [
    "AskRole",
    "Benchmark",
    "BenchmarkError",
    "BenchmarkSettings",
    "Effort",
    "Environment",
    "EnvironmentFaultError",
    "Finding",
    "Grade",
    "HumanbaseApp",
    "ListedModel",
    "LiveRun",
    "Metric",
    "ModelLoop",
    "PromptDialog",
    "Question",
    "RecordedModel",
    "RefusedError",
    "Reply",
    "Result",
    "Review",
    "RoleRequest",
    "Said",
    "Screens",
    "Settings",
    "Training",
    "TurnBenchmark",
    "UserError",
    "Variant",
    "check_benchmark",
]


def __getattr__(name: str) -> object:
    # Each is imported when it is first used, so that no command waits for the screens or a model's client.
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(name)
