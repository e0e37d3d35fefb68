"""The loaded tasks of this process. All its runs share them, since loading takes seconds."""

import threading
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache

from humanbase.benchmark.attendance import attendance
from humanbase.inspect.confinement import Confinement, require_sandbox
from humanbase.inspect.process import LOAD_SECONDS, Connection, Worker
from humanbase.inspect.python import inspect_python
from humanbase.inspect.task import InspectFaultError, TaskSpec
from sessions.record.values import Json
from web_tasks.hosting.guard import Guard

# For all the processes of one person. Memory that they share is counted for each of them.
_PERSONS_BYTES = 3 * 10**9
_UNUSED_SECONDS = 60.0

_workers: dict[str, Worker] = {}
_only_looked_at: set[str] = set()
_workers_lock = threading.RLock()


def worker_for(spec: TaskSpec) -> Worker:
    """To play in. It may still be loading."""
    if not (spec.sandboxed or attendance.is_by_link):
        return _shared(spec)
    require_sandbox()
    if attendance.is_by_link:
        _guard()
    if Confinement(spec, inspect_python(spec)).needs() is None:
        look_at(spec)
    return _shared(replace(spec, sandboxed=True))


def warm_up(spec: TaskSpec) -> None:
    """Start loading the task, without waiting. The first run will meet any problem, and report it."""

    def start() -> None:
        with suppress(InspectFaultError, OSError):
            worker_for(spec)

    threading.Thread(target=start, name="inspect-warm-up", daemon=True).start()


def look_at(spec: TaskSpec) -> tuple[Json, list[str]]:
    """The task's description and files. No player's input is involved, and loading may download data."""
    spec = replace(spec, sandboxed=False)
    with _workers_lock:
        is_new = _key(spec) not in _workers or _key(spec) in _only_looked_at
        worker = _shared(spec)
        if is_new:
            _only_looked_at.add(_key(spec))
    with closing(Connection(worker)) as connection:
        try:
            connection.begin()
            return connection.receive(LOAD_SECONDS)["description"], list(worker.files)
        finally:
            # A server or a console only looks, and should not hold the memory for days.
            timer = threading.Timer(
                0 if attendance.is_by_link else _UNUSED_SECONDS, _drop_unused, [_key(spec)]
            )
            timer.daemon = True
            timer.start()


def stop_workers() -> None:
    """Each ends with its last run."""
    with _workers_lock:
        _workers.clear()


def _shared(spec: TaskSpec) -> Worker:
    python, key = inspect_python(spec), _key(spec)
    with _workers_lock:
        _only_looked_at.discard(key)
        if key not in _workers or not _workers[key].is_usable:
            _workers[key] = Worker(spec, python, Confinement(spec, python))
        return _workers[key]


def _key(spec: TaskSpec) -> str:
    python = spec.python and spec.path(spec.python)
    shown = spec.sandboxed and [spec.path(name) for name in spec.files]
    return repr([python, spec.file_and_name(), spec.working_folder, sorted(spec.arguments.items()), shown])


def _drop_unused(key: str) -> None:
    with _workers_lock:
        if key in _only_looked_at:
            _workers.pop(key, None)


@cache
def _guard() -> Guard:
    """So that one person's task cannot take the memory or the processors of the others."""
    return Guard(cores=1, memory=_PERSONS_BYTES)
