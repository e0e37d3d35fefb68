"""Finding a task, and giving its samples ids that no shuffle changes."""

import ast
import difflib
import importlib
import inspect
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import entry_points
from importlib.util import find_spec
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

from inspect_ai import Task
from inspect_ai._util import dotenv
from inspect_ai._util.entrypoints import ensure_entry_points
from inspect_ai._util.module import load_module
from inspect_ai._util.registry import is_registry_object, registry_find, registry_info, registry_lookup
from inspect_ai.dataset import Sample

from . import local_data, models, reach
from .line import Json
from .origins import is_tasks, task_packages
from .patching import replace_everywhere

# Inspect imports these during its first evaluation, which would cost each sample a second or two.
_IMPORTED_LATE = (
    *("inspect_ai.agent._acp.server", "inspect_ai.agent._acp.transport_live", "inspect_ai.hooks._startup"),
    *("inspect_ai._display.rich.display", "rich.markdown", "anyio._backends._asyncio"),
)


class UnusableError(Exception):
    """The message says all."""


@dataclass
class Loaded:
    """`samples` has each one's id, in natural order. `code` has the files of a task that is not installed."""

    task: Task
    samples: list[tuple[str, Sample]]
    code: list[str]


def load(order: Json) -> Loaded:
    # Inspect would read keys from the nearest .env file.
    dotenv.find_dotenv = lambda *_, **__: ""
    # It would also import every installed extension, and their hooks may send transcripts away.
    replace_everywhere(ensure_entry_points, lambda package=None: package and ensure_entry_points(package))
    models.install()
    imported = _with_its_imports(order["file"]) if order["file"] else set()
    local_data.install(imported)
    with _samples_in_order_made() as made:
        make = _from_file(Path(order["file"]), order["name"]) if order["file"] else _registered(order["name"])
        task = _made_with(make, order["arguments"])
    for name in _IMPORTED_LATE:
        with suppress(ImportError):
            importlib.import_module(name)
    code = sorted({*reach.own_modules(), *imported})
    return Loaded(task, _with_ids(list(task.dataset), made), code)


def places(loaded: Loaded, order: Json) -> list[str]:
    """The folders of the task's code, and the paths that its data set and its arguments name."""
    named = [loaded.task.dataset.location, *order["arguments"].values()]
    paths = [Path.cwd(), *(Path(file).parent for file in loaded.code)]
    paths += [Path(name) for name in named if isinstance(name, str) and os.path.exists(name)]  # noqa: PTH110
    return sorted({os.path.normpath(path.absolute()) for path in paths})


def _with_its_imports(file: str) -> set[str]:
    """Also the files beside it that a tool imports only when it is called."""
    finder = ModuleFinder([str(Path(file).parent)])
    # It stumbles over a package that has no __init__.py.
    with suppress(AttributeError, SyntaxError):
        finder.run_script(file)
    return {file, *filter(None, (vars(module)["__file__"] for module in finder.modules.values()))}


def problem(error: BaseException, order: Json) -> str:
    if isinstance(error, UnusableError):
        return str(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_tasks(frame.filename)]
    place = f" in line {frames[-1].lineno} of {frames[-1].filename}" if frames else ""
    cause = f"{type(error).__name__}{place}: {str(error).strip()[:500]}"
    name = order["file"] or order["name"]
    return f"The task {name} could not be loaded by {sys.executable} ({cause}){_remedy(error)}."


def _remedy(error: BaseException) -> str:
    *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
    if isinstance(error, KeyError) and innermost.f_globals is vars(os):
        return "; a task gets none of your environment variables, so pass the value in `arguments`"
    return "; install what it needs into that Python" if isinstance(error, ImportError) else ""


def _from_file(path: Path, name: str) -> Any:
    # It stays on the path, for what the task imports later.
    sys.path.insert(0, str(path.parent))
    sys.dont_write_bytecode = True
    # Inspect's own search of the text finds no task in a file that begins with a byte order mark.
    module = load_module(path)
    marked = [each for each in vars(module).values() if is_registry_object(each, "task") and callable(each)]
    own = [each for each in marked if each.__module__ == module.__name__]
    tasks = {registry_info(each).name.rpartition("/")[2]: each for each in own or marked}
    if not tasks:
        raise UnusableError(f"{path} has no function that is marked @task.")
    if name not in tasks and (name or len(tasks) > 1):
        lack = f"has no task {name!r}" if name else "has several tasks"
        raise UnusableError(f"{path} {lack}; write {path.name}@NAME, with one of {', '.join(tasks)}.")
    return tasks[name or next(iter(tasks))]


def _registered(name: str) -> Any:
    package, _, short = name.rpartition("/")
    task_packages.add(package)
    for module in _modules_that_give(package, short):
        importlib.import_module(module)
    if make := registry_lookup("task", name):
        return make
    ensure_entry_points()
    known = [registry_info(each).name for each in registry_find(lambda info: info.type == "task")]
    close = [each for each in known if each.endswith(f"/{name}")] or difflib.get_close_matches(name, known, 3)
    remedy = (
        f"did you mean {' or '.join(close)}?" if close else "give a name such as PACKAGE/TASK, or a file."
    )
    raise UnusableError(f"{sys.executable} has no Inspect task {name!r}; {remedy}")


def _modules_that_give(package: str, name: str) -> Iterator[str]:
    """Inspect would import all of a package's tasks. For Inspect Evals, that takes 2 s and 140 MB more."""
    for entry in entry_points(group="inspect_ai", name=package):
        spec = find_spec(entry.module)
        if spec and spec.origin and spec.origin.endswith(".py"):
            for node in ast.parse(Path(spec.origin).read_bytes()).body:
                is_import = isinstance(node, ast.ImportFrom) and not node.level
                if is_import and name in [alias.name for alias in node.names]:  # type: ignore[attr-defined]
                    yield node.module  # type: ignore[attr-defined]


def _made_with(make: Any, arguments: Json) -> Task:
    """Inspect only warns of an argument that the task does not take."""
    signature = inspect.signature(make)
    try:
        signature.bind_partial(**arguments)
        signature.bind(**arguments)
    except TypeError as error:
        takes = ", ".join(signature.parameters) or "none"
        name = registry_info(make).name
        raise UnusableError(
            f"The arguments do not fit the task {name} ({error}); it takes {takes}."
        ) from None
    task = make(**arguments)
    if not isinstance(task, Task):
        raise UnusableError(f"{registry_info(make).name} does not return a Task.")
    return task


@contextmanager
def _samples_in_order_made() -> Iterator[list[Sample]]:
    made: list[Sample] = []
    real = Sample.__init__

    def note(self: Sample, *arguments: Any, **options: Any) -> None:
        real(self, *arguments, **options)
        made.append(self)

    Sample.__init__ = note
    try:
        yield made
    finally:
        Sample.__init__ = real


def _with_ids(samples: list[Sample], made: list[Sample]) -> list[tuple[str, Sample]]:
    """Inspect numbers samples without ids as they lie after a shuffle. We number them as they were made."""
    place = {id(sample): number for number, sample in enumerate(made)}
    samples.sort(key=lambda sample: place.get(id(sample), len(made)))
    for number, sample in enumerate(samples, start=1):
        if sample.id is None:
            sample.id = number
    return sorted(((str(sample.id), sample) for sample in samples), key=lambda pair: _natural(pair[0]))


def _natural(text: str) -> tuple[list[Any], str]:
    parts = re.split(r"([0-9]+)", text)
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], text
