"""Open what a participant was assigned."""

from dataclasses import dataclass
from pathlib import Path

from humanbase.cfo.record import Setting
from humanbase.cfo.run import CfoRun, open_cfo_run
from humanbase.cfo.scenarios import cfo_conditions
from humanbase.participants.exposure import note_exposure
from humanbase.web.suites import find_suite, suite_conditions
from sessions import Player, Study
from sessions.assignment import Part
from sessions.cover import assigned_runs, items_left
from sessions.people import assigned_purpose
from sim_core.scenario_files import SCENARIOS
from web_tasks.suites import SUITE_NAMES, Suite
from web_tasks.tasks import Task


@dataclass(frozen=True)
class AssignedTasks:
    suite: Suite
    tasks: list[Task]
    time_limit: float | None


def open_assigned_run(study: Study, player: Player, part: Part) -> CfoRun:
    """A run that was begun goes on under its own conditions, whatever has changed in the study since."""
    with study.database.write():
        seed = items_left(study, player, part)[0]
        begun = [
            run for run in assigned_runs(study, player, "cfo") if run.item == seed and run.status == "open"
        ]
        if begun:
            return CfoRun(study, begun[0].id)
        setting = Setting.of(cfo_conditions(study, _source_in_study(study, part)))
        note_exposure(study, player, setting.stored, [seed])
        limit = _seconds(study.protocol.cfo.time_limit_minutes)
        return open_cfo_run(study, player, int(seed), setting, assigned_purpose(player), limit)


def open_assigned_tasks(study: Study, player: Player, part: Part) -> AssignedTasks:
    """The whole list, so that progress shows, less any task that was done before its file was edited."""
    suite = find_suite(study, _source_in_study(study, part))
    conditions = suite_conditions(suite)
    left = items_left(study, player, part)
    note_exposure(study, player, conditions, left)
    under_these = {
        run.item for run in assigned_runs(study, player, "web") if run.conditions == conditions.hash
    }
    tasks = [suite.task(int(item)) for item in part.items if item in left or item in under_these]
    return AssignedTasks(suite, tasks, _seconds(study.protocol.web.time_limit_minutes))


def _source_in_study(study: Study, part: Part) -> str:
    """A built-in name as it is, and a file by its place in the study, wherever the app was started."""
    built_in = SCENARIOS if part.benchmark == "cfo" else SUITE_NAMES
    return part.source if part.source in built_in else str(study.folder / Path(part.source).expanduser())


def _seconds(minutes: float | None) -> float | None:
    return None if minutes is None else minutes * 60
