"""Attempts at web tasks. People and models open, work at and end them in the same way."""

from importlib import import_module
from typing import TYPE_CHECKING

from humanbase.web.attempt.events import Artifacts, AttemptOutcome, Limits, artifacts
from humanbase.web.attempt.history import Moment, timeline
from humanbase.web.attempt.rules import rate, report_fault

if TYPE_CHECKING:
    from humanbase.web.attempt.attempt import Attempt
    from humanbase.web.attempt.session import WebSession

__all__ = [
    "Artifacts",
    "Attempt",
    "AttemptOutcome",
    "Limits",
    "Moment",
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
