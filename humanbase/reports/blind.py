"""Which runs must not be tied to their players, because someone has yet to judge them blind."""

from collections.abc import Collection, Iterable

from humanbase.analysis.standing import Rulings
from sessions import Run, Study
from sessions.people.reviews import opinions
from sessions.record.runs import Purpose

HIDDEN_PLAYER = "(hidden until reviewed)"
# Practice and the demo count for nothing.
_REVIEWED: tuple[Purpose, ...] = ("scored", "pilot")


def under_review(study: Study, runs: Iterable[Run], rulings: Rulings | None = None) -> set[str]:
    """The ids of those that await a ruling or a second opinion, and of the tries that led up to one."""
    rulings = rulings or Rulings.of(study)
    begun = opinions(study).keys() - rulings.grades.keys()
    retries = dict(map(tuple, study.database.rows("SELECT retry_of, id FROM runs WHERE retry_of NOT NULL")))

    def is_hidden(run: Run) -> bool:
        if run.id in begun or rulings.grade(run) == "needs_review":
            return True
        return run.id in retries and is_hidden(study.runs.get(retries[run.id]))

    return {run.id for run in runs if run.purpose in _REVIEWED and is_hidden(run)}


def without_grade_yet(study: Study) -> set[str]:
    """Those under review that no result rests on, so that an export can do without them."""
    runs, rulings = _reviewable(study)
    return under_review(study, (run for run in runs if rulings.ending(run) != "counted"), rulings)


def benchmarks_under_review(study: Study) -> set[str]:
    """Nobody's page names their items or runs in these. To hide only the answers' own would point at them."""
    runs, rulings = _reviewable(study)
    hidden = under_review(study, runs, rulings)
    return {run.benchmark for run in runs if run.id in hidden}


def is_veiled(run: Run, benchmarks: Collection[str]) -> bool:
    """On its player's page, while these benchmarks are under review."""
    return run.benchmark in benchmarks and run.purpose in _REVIEWED and run.status != "open"


def _reviewable(study: Study) -> tuple[list[Run], Rulings]:
    runs = [run for purpose in _REVIEWED for run in study.runs.find(purpose=purpose)]
    return runs, Rulings.of(study, runs)
