"""Whose code a file is."""

import os
from functools import cache
from pathlib import Path

_STANDARD = Path(os.__file__).parent
_OURS = Path(__file__).parent
# The installed package that a registered task comes from.
task_packages: set[str] = set()


def installed_package(filename: str) -> str | None:
    """The top-level name, if the file is among the environment's libraries."""
    _, found, rest = filename.rpartition("-packages/")
    return rest.partition("/")[0] if found else None


@cache
def is_standard(filename: str) -> bool:
    """Python's own library, or the worker."""
    path = Path(filename)
    if filename.startswith("<frozen") or path.is_relative_to(_OURS):
        return True
    return path.is_relative_to(_STANDARD) and not installed_package(filename)


def is_tasks(filename: str) -> bool:
    if package := installed_package(filename):
        return package in task_packages
    return not is_standard(filename) and "/inspect_ai/" not in filename
