"""The one door for web tasks: people and models open, work at and end an attempt in the same way."""

from importlib import import_module
from typing import TYPE_CHECKING

from humanbase.web.attempt.feedback import rate, report_fault
from humanbase.web.attempt.history import Moment, timeline
from humanbase.web.attempt.outcomes import Artifacts, Limits, Outcome, artifacts

if TYPE_CHECKING:
    from humanbase.web.attempt.attempt import Attempt
    from humanbase.web.attempt.session import WebSession

__all__ = [
    "Artifacts",
    "Attempt",
    "Limits",
    "Moment",
    "Outcome",
    "WebSession",
    "artifacts",
    "rate",
    "report_fault",
    "timeline",
]

_NEED_PLAYWRIGHT = {"Attempt": "attempt", "WebSession": "session"}


def __getattr__(name: str) -> object:
    # Those who only read the record do not wait for Playwright to load.
    if name in _NEED_PLAYWRIGHT:
        return getattr(import_module(f"{__name__}.{_NEED_PLAYWRIGHT[name]}"), name)
    raise AttributeError(name)
