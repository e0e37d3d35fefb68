"""How often people who did the same task fared alike."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import fmean

from sessions import Run


@dataclass(frozen=True)
class Agreement:
    """`alpha` is Krippendorff's, and None where everyone always fared the same."""

    tasks: int
    share: float
    alpha: float | None


def agreement(runs: Iterable[Run], succeeded: Callable[[Run], bool]) -> Agreement | None:
    by_task: dict[str, dict[str, bool]] = defaultdict(dict)
    for run in runs:
        by_task[run.item].setdefault(run.player_id, succeeded(run))
    shared = [(len(people), sum(people.values())) for people in by_task.values() if len(people) > 1]
    if not shared:
        return None
    share = fmean(1 - 2 * passed * (size - passed) / (size * (size - 1)) for size, passed in shared)
    total, passes = map(sum, zip(*shared, strict=True))
    if passes in (0, total):
        return Agreement(len(shared), share, None)
    observed = sum(passed * (size - passed) / (size - 1) for size, passed in shared)
    return Agreement(len(shared), share, 1 - observed * (total - 1) / (passes * (total - passes)))
