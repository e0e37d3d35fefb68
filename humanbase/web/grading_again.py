"""Grade a finished attempt from a returned pack by what it stored, whatever its result says."""

from humanbase.web.attempt.conclusion import grade_from_record
from humanbase.web.attempt.events import ANSWER
from humanbase.web.judge import configured_judge
from humanbase.web.suites import find_task
from sessions import Run, Study
from web_tasks import Verdict
from web_tasks.suites import suite_from_conditions


def grade_again(home: Study, pack: Study, run: Run) -> Verdict:
    if pack.runs.last_event(run.id, ANSWER) is None:
        return Verdict.ERROR
    task = find_task(suite_from_conditions(pack.runs.conditions(run.conditions).data), run.item)
    return grade_from_record(pack, run.id, task, configured_judge(home)).verdict
