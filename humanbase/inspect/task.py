"""Which Inspect task to run, and the errors of running it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from humanbase.turns.environment import EnvironmentFaultError


class InspectFaultError(EnvironmentFaultError):
    """A player may read the message. `details` has the task's traceback, which may hold a target."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details


class UnfitTaskError(InspectFaultError):
    """The task cannot be played as it is, however often it is tried."""


@dataclass(frozen=True)
class TaskSpec:
    """`task` is a registered name, `file.py` or `file.py@name`. Relative paths start from `folder`.

    `files` are files and folders that a sandbox shows, besides those that the task opens before its first
    turn. For a person at a link there is always a sandbox.
    """

    task: str
    folder: Path
    python: str | None = None
    arguments: Mapping[str, object] = field(default_factory=dict)
    files: Sequence[str] = ()
    sandboxed: bool = False

    def path(self, name: str) -> Path:
        """Links are kept, since an environment's Python is one."""
        return Path(os.path.normpath(self.folder.absolute() / Path(name).expanduser()))

    def file_and_name(self) -> tuple[Path | None, str]:
        """The name is empty for a file's only task."""
        file, name = self.task, ""
        if not file.endswith(".py"):
            file, _, name = self.task.rpartition("@")
        if not file.endswith(".py"):
            return None, self.task
        if not self.path(file).is_file():
            raise UnfitTaskError(f"There is no task file {self.path(file)}; check `task` under [inspect].")
        return self.path(file), name

    @property
    def working_folder(self) -> Path:
        file, _ = self.file_and_name()
        return file.parent if file else self.path(".")
