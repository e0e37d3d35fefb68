"""Web tasks without a study code."""

from collections.abc import Sequence

from humanbase.errors import UserError
from humanbase.participants.items import practice_tasks, scored_task_ids
from humanbase.runs.suites import find_suite
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.dialogs import ConfirmDialog
from humanbase.tui.web.flow import do_tasks
from sessions import Study
from web_tasks.suites import Suite
from web_tasks.tasks import Task


def tasks_to_practise(
    study: Study, suite_name: str | None, ids: Sequence[int] | None
) -> tuple[Suite, list[Task]]:
    """Tasks that the study scores are offered only to someone who names them."""
    suite = find_suite(study, suite_name or (None if ids else "practice"))
    tasks = list(suite.select(ids)) if ids else practice_tasks(study, suite)
    if not tasks:
        raise UserError(
            f"This study scores every task of {suite.name}, so none is left for practice; "
            "give your study code, or name tasks with --tasks."
        )
    return suite, tasks


async def practise(
    app: HumanbaseApp, suite_name: str | None = None, ids: Sequence[int] | None = None
) -> bool:
    study = app.study
    suite, tasks = tasks_to_practise(study, suite_name, ids)
    if scored := sorted(scored_task_ids(study, suite) & {task.id for task in tasks}):
        warning = (
            f"This study scores task {', '.join(map(str, scored))}. "
            "If you are a participant, go back and use your study code: practising would spoil your results."
        )
        if not await app.push_screen_wait(
            ConfirmDialog("A scored task", warning, "Practise anyway", "Go back")
        ):
            return False
    minutes = study.protocol.web.time_limit_minutes
    limit = minutes * 60 if minutes else None
    return await do_tasks(app, study.players.guest(), suite, tasks, time_limit=limit, again=True)
