"""What a reviewer must know in order to read a result, in plain sentences."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from humanbase.analysis.cohorts import ITEM_NAMES, Cohort
from humanbase.analysis.groups import CfoGroup, Group
from humanbase.analysis.standing import Rulings
from humanbase.formats import counted, duration, listed, percent
from sessions import Run

# Under this many people, the measured cover of score intervals falls short where scores are very skewed.
FEW_PEOPLE = 30

_LIMITS = ("time_limit_seconds", "step_limit")
_PROVENANCE = {
    "program": "The humanbase version",
    "grader": "The grader",
    "judge": "The judge of fuzzy answers",
    "time_limit_seconds": "The time limit",
    "step_limit": "The step limit",
    "browser": "The browser",
    "headless": "Running without a window",
    "endpoint": "The endpoint",
}


def of_figures(group: Group) -> Iterator[str]:
    """What can and cannot be concluded from one row."""
    rate = "survival" if group.benchmark == "cfo" else "success"
    if group.unfinished:
        yield (
            f"Worst case for {group.label}: counting {counted(group.unfinished, 'unfinished run')} as "
            f"failed, {rate} is {percent(group.worst_case_rate)}."
        )
    if group.people is None:
        return
    if group.people == 1:
        yield "One person gives no interval: the figures describe that person, and not people at large."
        return
    if group.successes in (0, group.runs) and group.rate_interval:
        low, high = group.rate_interval
        limit = f"as low as {percent(low)}" if group.successes else f"as high as {percent(high)}"
        yield f"All the people's runs ended alike, yet with so few the true {rate} rate may be {limit}."
    if isinstance(group, CfoGroup) and group.score_interval is None:
        yield "Every person scored 0, so nothing says what a survivor would score, and there is no interval."
    elif isinstance(group, CfoGroup) and group.people < FEW_PEOPLE:
        yield (
            f"With {group.people} people, a score interval can be too narrow if a rare player scores many "
            "times the rest (docs/statistics.md has the measured cover). Read the single scores too."
        )


def of_runs(cohort: Cohort, rulings: Rulings) -> Iterator[str]:
    """What sets some of a group's counted runs apart."""
    if cohort.kind == "external" and not all(map(_graded_elsewhere, cohort.runs)):
        yield f"{cohort.name} played unsupervised: nothing rules out that it saw the rules or the answers."
    marks: dict[str, Callable[[Run], object]] = {
        "imported, so played unsupervised and graded elsewhere": _graded_elsewhere,
        "retried after an interruption, with a fresh clock": lambda run: run.retry_of,
        "graded by a ruling on review": lambda run: run.id in rulings.grades and not _overruled(run, rulings),
        "with the grader's verdict overruled": lambda run: _overruled(run, rulings),
        "counted as failed because a reported fault was rejected": rulings.fault_rejected,
        "counted as failed for giving up": lambda run: run.status == "gave_up",
        "counted as failed for running out of time or steps": lambda run: run.status == "timed_out",
        "on a site that an earlier attempt may have changed": lambda run: run.result.get("possibly_affected"),
    }
    found = [f"{n:,} {mark}" for mark, has in marks.items() if (n := sum(map(bool, map(has, cohort.runs))))]
    if found:
        yield f"Of {counted(len(cohort.runs), 'counted run')} by {cohort.label}: {'; '.join(found)}."
    if malformed := sum(run.result.get("malformed_replies", 0) for run in cohort.runs):
        forced = sum(run.result.get("forced_passes", 0) for run in cohort.runs)
        cost = f", and {counted(forced, 'month')} passed for want of a usable one" if forced else ""
        yield f"{cohort.label} gave {counted(malformed, 'malformed reply', 'malformed replies')}{cost}."


def of_pairing(humans: Cohort, machines: Sequence[Cohort]) -> Iterator[str]:
    item = ITEM_NAMES[humans.benchmark]
    if (
        machines
        and humans.benchmark == "cfo"
        and len(humans.items) < len({run.player_id for run in humans.runs})
    ):
        yield (
            f"People share {counted(len(humans.items), item)}, and the machine's side of a gap rests on "
            "as few. A seed for each person would narrow it."
        )
    for machine in machines:
        if missing := humans.items - machine.items:
            extent = "none" if missing == humans.items else f"{len(humans.items) - len(missing):,}"
            remedy = "; `--matching-people` runs them all" if machine.kind != "external" else ""
            wanted = counted(len(humans.items), item)
            yield f"{machine.label} has played {extent} of the people's {wanted}{remedy}."


def of_provenance(cohorts: Sequence[Cohort]) -> Iterator[str]:
    """Differences that do not split a comparison, but could sway it."""
    seen: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for cohort in cohorts:
        for values in dict.fromkeys(tuple(map(run.provenance.get, _PROVENANCE)) for run in cohort.runs):
            for key, value in zip(_PROVENANCE, values, strict=True):
                if value is not None or (key in _LIMITS and _limits_apply(cohort)):
                    seen[key][_written(key, value)][cohort.label] = None
    for key, subject in _PROVENANCE.items():
        if len(seen[key]) > 1:
            sides = "; ".join(f"{value} for {listed(list(who))}" for value, who in seen[key].items())
            yield f"{subject} differs: {sides}."
    for cohort in cohorts:
        if cohort.kind == "human" and len(versions := {run.protocol_version for run in cohort.runs}) > 1:
            yield f"People played under {len(versions)} versions of the protocol."


def _limits_apply(cohort: Cohort) -> bool:
    """Whether no limit on record means that there was none."""
    return cohort.kind != "policy" and not _graded_elsewhere(cohort.runs[0])


def _written(key: str, value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if key == "time_limit_seconds" and isinstance(value, int | float):
        return duration(value)
    return "none" if value is None else str(value)


def _graded_elsewhere(run: Run) -> bool:
    return bool(run.provenance.get("graded_elsewhere"))


def _overruled(run: Run, rulings: Rulings) -> bool:
    first = run.result.get("grade")
    return run.id in rulings.grades and first in ("pass", "fail") and first != rulings.grade(run)
