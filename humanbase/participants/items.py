"""The seeds and tasks that a study scores, and those that are left for practice.

Web tasks are imported where they are used, so that the CFO desk opens without them.
"""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from humanbase.cfo.scenarios import study_scenario
from humanbase.errors import UserError
from sessions import Study, StudyError
from sessions.assignment import Pool, parts_assigned
from sessions.runs import Benchmark
from sessions.study import PROTOCOL_FILE
from sessions.toml_files import mistake
from sim_core.errors import SimulationError

if TYPE_CHECKING:
    from web_tasks.suites import Suite
    from web_tasks.tasks import Task

_PRACTICE_SEEDS = range(100_000, 1_000_000)


def pool_of(study: Study, benchmark: Benchmark) -> Pool:
    """The protocol's scored items. A scenario or suite that cannot be played is refused here."""
    if benchmark == "web":
        web, tasks = study.protocol.web, [str(task.id) for task in task_pool(study)]
        return Pool("web", web.suite, tasks, web.tasks_per_person, web.people_per_task)
    try:
        study_scenario(study, None)
    except (SimulationError, StudyError) as error:
        raise _mistake(study, "cfo.scenario", error) from None
    cfo = study.protocol.cfo
    return Pool(
        "cfo", cfo.scenario, [str(seed) for seed in cfo.seeds], cfo.runs_per_person, cfo.people_per_seed
    )


def task_pool(study: Study) -> list[Task]:
    from humanbase.web.suites import find_suite
    from web_tasks.errors import WebTaskError
    from web_tasks.sampling import filter_tasks, sample_tasks

    web = study.protocol.web
    try:
        suite = find_suite(study, None)
    except (UserError, WebTaskError, StudyError) as error:
        raise _mistake(study, "web.suite", error) from None
    sites = sorted({site for task in suite for site in task.sites})
    if unknown := sorted(set(web.only_sites) - set(sites)):
        raise _mistake(
            study, "web.only_sites", f"{suite.name} has no site {unknown[0]}; it has {', '.join(sites)}."
        )
    try:
        if web.tasks:
            return list(suite.select(web.tasks))
        qualified = filter_tasks(suite, web.only_sites, web.only_kinds)
        return sample_tasks(qualified, web.sample, web.sample_seed, web.one_per_template)
    except WebTaskError as error:
        raise _mistake(study, "web.tasks" if web.tasks else "web.sample", error) from None


def scored_seeds(study: Study) -> set[int]:
    """Empty until someone is invited."""
    assigned = {int(item) for part in parts_assigned(study, "cfo") for item in part.items}
    return assigned | set(study.protocol.cfo.seeds) if assigned else set()


def scored_task_ids(study: Study, suite: Suite) -> set[int]:
    """Empty until someone is invited."""
    parts = parts_assigned(study, "web")
    scored = {
        int(item) for part in parts if _family(part.source) == _family(suite.name) for item in part.items
    }
    if parts and _family(study.protocol.web.suite) == _family(suite.name):
        scored |= {task.id for task in task_pool(study)}
    return scored


def practice_seed(study: Study) -> int:
    scored = scored_seeds(study) | set(study.protocol.cfo.seeds)
    while (seed := secrets.choice(_PRACTICE_SEEDS)) in scored:
        continue
    return seed


def practice_tasks(study: Study, suite: Suite | None = None) -> list[Task]:
    from web_tasks.suites import load_suite

    suite = load_suite("practice") if suite is None else suite
    scored = scored_task_ids(study, suite)
    return [task for task in suite if task.id not in scored]


def _family(suite_name: str) -> str:
    from web_tasks.suites import SUITE_NAMES

    # WebArena's editions number the same tasks alike, so a task met in one is known in all.
    is_webarena = suite_name in SUITE_NAMES and suite_name.startswith("webarena")
    return "webarena" if is_webarena else Path(suite_name).name


def _mistake(study: Study, key: str, problem: Exception | str) -> StudyError:
    return mistake(study.folder / PROTOCOL_FILE, key, str(problem))


def tasks_to_practise(
    study: Study, suite_name: str | None, ids: Sequence[int] | None
) -> tuple[Suite, list[Task]]:
    """Tasks that the study scores are offered only to someone who names them."""
    from humanbase.web.suites import find_suite

    suite = find_suite(study, suite_name or (None if ids else "practice"))
    tasks = list(suite.select(ids)) if ids else practice_tasks(study, suite)
    if not tasks:
        raise UserError(
            f"This study scores every task of {suite.name}, so none is left for practice; "
            "give your study code, or name tasks with --tasks."
        )
    return suite, tasks
