from humanbase.web.attempt import (
    Artifacts,
    Attempt,
    Limits,
    Moment,
    Outcome,
    WebSession,
    artifacts,
    rate,
    report_fault,
    timeline,
)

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
