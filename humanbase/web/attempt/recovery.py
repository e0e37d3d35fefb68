"""Attempts that a dead process left open."""

from humanbase.web.attempt.conclusion import Conclusion
from humanbase.web.attempt.outcomes import ANSWER, Outcome
from sessions import Study
from sessions.leases import Leases
from sessions.recorder import Recorder
from sessions.runs import Run
from sessions.values import fingerprint, new_id
from web_tasks.grading import Judge
from web_tasks.suites import suite_from_conditions


def attempt_lease(player_id: str, conditions: str, item: str) -> str:
    """Held while the attempt's process lives, which is how an open run is known to be abandoned."""
    return f"attempt {fingerprint([player_id, conditions, item])}"


def recover(study: Study, leases: Leases, player_id: str, judge: Judge | None) -> list[Outcome]:
    outcomes = []
    for run in study.runs.find(player_id=player_id, benchmark="web", status="open"):
        holder = new_id()
        if leases.take(holder, alone=[attempt_lease(run.player_id, run.conditions, run.item)]):
            continue
        try:
            if study.runs.get(run.id).status == "open":
                outcomes.append(conclude_abandoned(study, run, judge))
        finally:
            leases.release(holder)
    return outcomes


def conclude_abandoned(study: Study, run: Run, judge: Judge | None) -> Outcome:
    """Grade the answer if one was committed. Otherwise the page is gone, and the attempt was interrupted."""
    task = suite_from_conditions(study.runs.conditions(run.conditions).data).task(int(run.item))
    conclusion = Conclusion(study, Recorder(study.database, run.id), task)
    if study.runs.last_event(run.id, ANSWER):
        return conclusion.with_answer(judge)
    return conclusion.without_answer("interrupted", "The app was closed during the task.")
