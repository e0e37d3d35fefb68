"""Which web tasks a model is to do."""

from collections.abc import Sequence
from dataclasses import dataclass

from humanbase.errors import UserError
from humanbase.models.matching import people_items
from humanbase.web.suites import find_suite, suite_conditions
from sessions import Study
from sessions.runs import Conditions, Purpose
from web_tasks.suites import Suite, suite_from_conditions
from web_tasks.tasks import Task


@dataclass(frozen=True, eq=False)
class WebJob:
    suite: Suite
    task: Task
    purpose: Purpose

    def __str__(self) -> str:
        return f"task {self.task.id}"


def jobs_for_tasks(
    study: Study, name: str | None, task_ids: Sequence[int] | None, purpose: Purpose
) -> list[WebJob]:
    suite = find_suite(study, name)
    return [WebJob(suite, task, purpose) for task in (suite if task_ids is None else suite.select(task_ids))]


def jobs_matching_people(study: Study, name: str | None, purpose: Purpose) -> list[WebJob]:
    """The tasks come from the record, so a task file that has changed since does not matter."""
    named = find_suite(study, name) if name else None
    today = suite_conditions(named) if named else None

    def wanted(stored: Conditions) -> bool:
        return today is None or stored.hash == today.hash or stored.label == today.label

    jobs = []
    for conditions, task_ids in people_items(study, "web", purpose, wanted):
        suite = _as_people_had_it(conditions)
        jobs += [
            WebJob(suite, suite.task(number), purpose) for number in task_ids if not named or number in named
        ]
    return jobs


def _as_people_had_it(conditions: Conditions) -> Suite:
    suite = suite_from_conditions(conditions.data)
    if suite_conditions(suite).hash != conditions.hash:
        raise UserError(
            f"People did {conditions.label} on another version of the practice site; run the model with the "
            "release of humanbase that they used, or pick another suite with --suite."
        )
    return suite
