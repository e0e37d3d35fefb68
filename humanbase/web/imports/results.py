"""What every source of outside results is read into."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from web_tasks import Answer, Verdict

ORIGINAL = "webarena"
VERIFIED = "webarena-verified"


@dataclass(frozen=True)
class OutsideResult:
    source: str
    """The folder or line, as it is named to the user."""
    format: str
    task_id: int
    verdict: Verdict
    """`ERROR` stands for a crash, of the agent or of its grader."""
    reason: str = ""
    suite: str | None = None
    """The suite that the files show themselves to be from."""
    revision: int | None = None
    trial: str | None = None
    """Tells repeated attempts at one task apart."""
    reward: float | None = None
    steps: int | None = None
    seconds: float | None = None
    hit_step_limit: bool = False
    answer: Answer | None = None
    grader: str | None = None
    agent: str | None = None
    unread: Sequence[str] = ()
    """The optional columns whose cell held something other than a plain number."""


@dataclass(frozen=True)
class Skipped:
    source: str
    why: str


Found = OutsideResult | Skipped


class UnusableResultError(Exception):
    """One result that cannot be read. The message says why, and the rest are still imported."""


def verdict_of_reward(reward: float) -> Verdict:
    """Part of a task is not the task, so only a full reward passes."""
    if not 0 <= reward <= 1:
        raise UnusableResultError(f"its reward of {reward:g} is not between 0 and 1")
    return Verdict.PASS if reward == 1 else Verdict.FAIL


def suite_named_in(text: str) -> str | None:
    if re.search(r"(?<![a-z])webarena[ _-]verified", text, re.IGNORECASE):
        return VERIFIED
    return ORIGINAL if re.search(r"(?<![a-z])webarena(?![\w-])", text, re.IGNORECASE) else None


def quantity(value: object) -> float | None:
    """A count or a duration, where the value is a usable one."""
    usable = isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e9
    return float(str(value)) if usable else None
