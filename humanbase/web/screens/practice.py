"""Web tasks without a study code."""

from collections.abc import Sequence

from humanbase.tui.app import HumanbaseApp
from humanbase.tui.dialogs import ConfirmDialog
from humanbase.web.items import scored_task_ids, tasks_to_practise
from humanbase.web.screens.flow import do_tasks
from humanbase.web.settings import WebSettings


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
    minutes = WebSettings.of(study).time_limit_minutes
    limit = minutes * 60 if minutes else None
    return await do_tasks(app, study.players.guest(), suite, tasks, time_limit=limit, again=True)
