"""Playing one sample through Inspect's own `eval`, with the task's solver and scorers."""

import sys
import tempfile
from typing import Any

import inspect_ai
from inspect_ai import Task
from inspect_ai._eval.task import log
from inspect_ai._util.registry import registry_info, set_registry_info
from inspect_ai.dataset import MemoryDataset
from inspect_ai.log import _transcript
from inspect_ai.scorer import Scorer, Target, scorer
from inspect_ai.solver import TaskState
from pydantic_core import to_jsonable_python

from . import crashes, models, reach, repeatable
from .calls import Calls
from .description import digest, input_text, refusals
from .leaks import LeakWatch
from .line import Json, Line
from .loading import Loaded
from .messages import NO_CONTAINER

# humanbase keeps the time and the record, plays each sample once, and treats every error as a fault.
_SWITCHED_OFF = (
    *("model", "model_roles", "metrics", "headline_metric", "epochs", "epochs_reducer"),
    *("time_limit", "working_limit", "cost_limit"),
    *("checkpoint", "early_stopping", "score_on_error", "continue_on_fail", "fail_on_error"),
)


def play(loaded: Loaded, line: Line, request: Json) -> None:
    """It ends the process."""
    item, task = request["item"], loaded.task
    if (sample := dict(loaded.samples).get(item)) is None:
        line.end(fault=f"The task has no sample {item!r}.")
    if request["digest"] not in (None, digest(sample)):
        line.end(fault=f"The data of sample {item!r} have changed since the run's conditions were stored.")
    for refusal in refusals(Loaded(task, [(item, sample)], [])):
        line.refuse(refusal)
    leaks = LeakWatch(sample, input_text(sample), request["marked"])
    calls = Calls(line, leaks, request["roles"])
    leaks.watch_reading(calls.is_scoring)
    models.StandIn.answer = calls.answer
    roles = _role_models(task, request["roles"])
    task.dataset = MemoryDataset([sample], task.dataset.name, task.dataset.location)
    _take_over(task, calls, line)
    repeatable.seed(item)
    reach.begin_sample()
    try:
        inspect_ai.eval(
            task,
            model=models.player(),
            model_roles=roles,
            epochs=1,
            display="none",
            ctl_server=False,
            debug_errors=True,
            log_dir=tempfile.gettempdir(),
            log_format="json",
            log_samples=False,
            log_realtime=False,
        )
    except Exception as error:
        if isinstance(error, ProcessLookupError) and "sandbox" in str(error):
            line.refuse(NO_CONTAINER)
        if calls.player_spoke_last and crashes.is_players(error):
            line.end(crash=type(error).__name__, reach=reach.since_last_time())
        raise
    line.end(fault="The task ended without scoring the sample.")


def _role_models(task: Task, named: list[str]) -> dict[str, Any]:
    for role, own in (task.model_roles or {}).items():
        models.role_configs[role] = (own[0] if isinstance(own, list) else own).config
    roles = sorted({*named, *models.role_configs})
    return {role: models.of_role(role, models.role_configs.get(role)) for role in roles}


def _take_over(task: Task, calls: Calls, line: Line) -> None:
    for name in _SWITCHED_OFF:
        setattr(task, name, None)
    scorers = map(crashes.noting_unreadable_answers, task.scorer)
    task.scorer = [*map(calls.apart_from_the_player, scorers), _reporter(line)]
    if task.cleanup:
        task.cleanup = calls.apart_from_the_player(task.cleanup)
    for each in task.scorer:
        # A metric is about many samples, and may fail on a single one.
        info = registry_info(each)
        set_registry_info(each, info.model_copy(update={"metadata": {**info.metadata, "metrics": []}}))
    # Only the log needs these. The first takes most of a turn of tau2, and the others half of its start.
    _transcript.store_events_suspended = lambda: True
    log.resolve_task_distribution = log.git_context = lambda *_: None


def _reporter(line: Line) -> Scorer:
    """The last scorer sends the others' values. So Inspect never gets as far as to log the sample."""

    @scorer(metrics=[], name="humanbase_report")  # type: ignore[untyped-decorator]
    def report() -> Scorer:
        async def send(state: TaskState, target: Target) -> None:
            # A solver may ask for scores too, in the middle of a sample.
            if _is_last_scoring():
                values = {name: score.value for name, score in (state.scores or {}).items()}
                plain = to_jsonable_python(values, fallback=float)
                line.end(scores=plain, reach=reach.since_last_time())

        return send

    return report()


def _is_last_scoring() -> bool:
    return str(sys._getframe(2).f_globals["__name__"]) == "inspect_ai._eval.task.run"
