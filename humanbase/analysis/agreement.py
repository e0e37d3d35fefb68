"""How often people who did the same task had the same result."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean


@dataclass(frozen=True)
class Agreement:
    """`alpha` is Krippendorff's, and None where everyone always had the same result."""

    tasks: int
    share: float
    alpha: float | None


def agreement(verdicts: Iterable[tuple[str, str, bool]]) -> Agreement | None:
    """Of (task, person, passed). Only a person's first verdict on a task counts."""
    by_task: dict[str, dict[str, bool]] = defaultdict(dict)
    for task, person, verdict in verdicts:
        by_task[task].setdefault(person, verdict)
    shared = [(len(people), sum(people.values())) for people in by_task.values() if len(people) > 1]
    if not shared:
        return None
    share = fmean(1 - 2 * passed * (size - passed) / (size * (size - 1)) for size, passed in shared)
    total, passes = map(sum, zip(*shared, strict=True))
    if passes in (0, total):
        return Agreement(len(shared), share, None)
    observed = sum(passed * (size - passed) / (size - 1) for size, passed in shared)
    return Agreement(len(shared), share, 1 - observed * (total - 1) / (passes * (total - passes)))
