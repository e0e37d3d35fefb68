"""How far a person has come through a list of web tasks, read from the record."""

from collections import Counter
from collections.abc import Sequence

from humanbase.web.suites import suite_conditions
from sessions import Player, Study
from sessions.coverage import ends_item
from sessions.runs import Purpose
from web_tasks.suites import Suite
from web_tasks.tasks import Task


def remaining_tasks(
    study: Study,
    player: Player,
    suite: Suite,
    tasks: Sequence[Task],
    purpose: Purpose,
    *,
    again: bool = False,
) -> list[Task]:
    """The tasks not yet done, in order. With `again`, a list that is finished starts another round."""
    runs = study.runs.find(player_id=player.id, conditions=suite_conditions(suite).hash, purpose=purpose)
    done = Counter(run.item for run in runs if ends_item(study, run))
    rounds = min((done[str(task.id)] for task in tasks), default=0) if again else 0
    return [task for task in tasks if done[str(task.id)] <= rounds]
