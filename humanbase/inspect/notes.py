"""What loading a task has shown, kept with the study, since loading takes seconds and is asked for often."""

import hashlib
import os
import time
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path

from humanbase.benchmark.run_data import Stored
from humanbase.inspect.description import describe
from humanbase.inspect.python import inspect_python
from humanbase.inspect.settings import InspectSettings
from humanbase.inspect.task import TaskSpec, UnfitTaskError
from sessions import Study
from sessions.files.text import write_whole
from sessions.record.values import fingerprint

_Stamp = tuple[int, int, int] | None
_PACKAGES = ("lib/*/site-packages", "Lib/site-packages")


class Verdict(Stored):
    """Of a dry run. `has_grades` is whether the scorer says pass or fail."""

    problem: str = ""
    has_grades: bool = True


class TaskNote(Stored):
    """`samples` has each one's digest under its id, and `verdicts` are under fingerprints.

    It holds for as long as the files have their `stamps`. It has no sample's text.
    """

    name: str
    version: str
    code: str
    data: str
    files: list[str]
    packages: dict[str, str]
    scorers: list[str]
    roles: list[str]
    time_limit: float | None
    refusals: list[str]
    samples: dict[str, str]
    stamps: dict[str, _Stamp]
    verdicts: dict[str, Verdict]

    @property
    def is_current(self) -> bool:
        return all(_stamp(path) == stamp for path, stamp in self.stamps.items())


def notes_folder(study: Study) -> Path:
    """Its notes belong to this machine, so backups and packs leave them out, like all hidden files there."""
    return study.folder / "artifacts" / ".inspect"


def task_spec(study: Study) -> TaskSpec:
    table = InspectSettings.of(study)
    if table.task is None:
        raise study.mistake(
            "inspect.task",
            'Name the task under [inspect], as in task = "inspect_evals/tau2_retail" or task = "my_task.py".',
        )
    return TaskSpec(table.task, study.folder, table.python, table.arguments, tuple(table.files))


def task_note(study: Study, spec: TaskSpec) -> TaskNote:
    """It loads the task only if one of its files, or the packages of its environment, have changed."""
    if not ((note := last_note(study, spec)) and note.is_current):
        with study.lock("inspect-task"):
            if not ((note := last_note(study, spec)) and note.is_current):
                _keep(study, spec, note := _load(spec))
    if note.refusals:
        raise UnfitTaskError(f"The task {note.name} cannot be used. {' '.join(note.refusals)}")
    return note


def last_note(study: Study, spec: TaskSpec) -> TaskNote | None:
    try:
        return TaskNote.model_validate_json(_path(study, spec).read_bytes())
    except (OSError, ValueError):
        return None


def forget_note(study: Study, spec: TaskSpec) -> None:
    _path(study, spec).unlink(missing_ok=True)


def keep_verdict(study: Study, spec: TaskSpec, key: str, verdict: Verdict) -> None:
    if note := last_note(study, spec):
        _keep(study, spec, note.model_copy(update={"verdicts": note.verdicts | {key: verdict}}))


def _keep(study: Study, spec: TaskSpec, note: TaskNote) -> None:
    with suppress(OSError):
        write_whole(_path(study, spec), note.model_dump_json(), durable=False)


def _path(study: Study, spec: TaskSpec) -> Path:
    key = fingerprint([str(spec.folder), spec.task, spec.python, spec.arguments, spec.files])
    return notes_folder(study) / f"task-{key}.json"


def _load(spec: TaskSpec) -> TaskNote:
    python, began = Path(inspect_python(spec)), time.time_ns()
    found = describe(spec)
    named = [path for name in spec.files for path in (spec.path(name), *spec.path(name).rglob("*"))]
    files = {*map(Path, found.files), *filter(Path.is_file, named)}
    # A folder changes when a package is installed in it, or a file of data is added.
    folders = {path for place in _PACKAGES for path in python.parent.parent.glob(place)}
    folders |= {file.parent for file in files if spec.folder in file.parent.parents and file.suffix != ".py"}
    stamps = {str(path): _stamp(str(path)) for path in (python, *files, *folders, *named)}
    for path, stamp in stamps.items():
        if stamp and path.endswith(".py") and began < stamp[0] <= time.time_ns():
            stamps[path] = None  # It was edited meanwhile.
    facts = found.model_dump(include=set(TaskNote.model_fields)) | {
        "samples": {one.id: one.digest for one in found.samples},
        "files": sorted(map(str, files)),
        "data": _data_digest(files - {spec.working_folder / (found.location or "")}),
    }
    return TaskNote(**facts, stamps=stamps, verdicts={})


def _data_digest(files: set[Path]) -> str:
    """Of the files that the task reads beside its code and samples, such as a policy or a tool's data."""
    contents = (file.read_bytes() for file in files if file.suffix not in (".py", ".pyc"))
    same_anywhere = (each.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n").rstrip(b"\n") for each in contents)
    digests = sorted(hashlib.sha256(each).hexdigest() for each in same_anywhere)
    return fingerprint(digests) if digests else ""


def _stamp(path: str) -> _Stamp:
    try:
        found = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino
