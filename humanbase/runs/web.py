"""The names that the first release offered here."""

from humanbase.web import attempt
from humanbase.web.attempt import (
    Artifacts,
    Attempt,
    Limits,
    Moment,
    WebSession,
    artifacts,
    rate,
    report_fault,
    timeline,
)

Outcome = attempt.AttemptOutcome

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
