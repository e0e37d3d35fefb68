"""An attempt's limits, the ways it ends, and what it leaves behind."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sessions import Study
from sessions.runs import Status
from web_tasks.browser.journal import TRACE

Ending = Literal["submitted", "gave_up", "timed_out", "interrupted", "problem", "fault"]

STATUSES: dict[Ending, Status] = {
    "submitted": "finished",
    "gave_up": "gave_up",
    "timed_out": "timed_out",
    "interrupted": "technical_fault",
    "problem": "technical_fault",
    "fault": "technical_fault",
}

# Kinds of event, beside the clock's and the browser's activities.
START = "start"
FIRST_ACTION = "first_action"
STEP = "step"
DRAFT = "draft"
ANSWER = "answer"
EVIDENCE = "evidence"


@dataclass(frozen=True)
class Limits:
    """The attempt ends itself after `seconds`, not counting pauses. An agent keeps to `steps` itself."""

    seconds: float | None = None
    steps: int | None = None


@dataclass(frozen=True)
class Outcome:
    """`reason` says why an attempt ended without a grade. It never quotes the reference answer."""

    run_id: str
    ending: Ending
    grade: str | None = None
    reason: str = ""


@dataclass(frozen=True)
class Artifacts:
    """Where an attempt's files are, if it got far enough to make them."""

    folder: Path

    @property
    def trace(self) -> Path:
        return self.folder / TRACE

    @property
    def screenshot(self) -> Path:
        return self.folder / "final.png"

    @property
    def response(self) -> Path:
        """A verified answer, as the official grader reads it."""
        return self.folder / "agent_response.json"


def artifacts(study: Study, run_id: str) -> Artifacts:
    return Artifacts(study.artifacts(run_id))
