"""Notes which files and hosts the task's code reaches for, so that a sandbox can show the right ones."""

import os
import stat
import sys
import tempfile
from typing import Any

from .line import Json
from .origins import installed_package, is_standard

_OWN_HOSTS = (None, "", "localhost", "127.0.0.1", "::1")

_paths: set[str] = set()
_hosts: set[str] = set()
# For the whole sample: the files that it has read, and when each had last changed as it was first opened.
_read: set[str] = set()
_first_seen: dict[str, int | None] = {}


def install() -> None:
    sys.addaudithook(_note)


def _note(event: str, details: tuple[Any, ...]) -> None:
    if event in ("open", "sqlite3.connect") and isinstance(details[0], str | os.PathLike):
        is_written = event == "open" and details[2] & (os.O_WRONLY | os.O_CREAT)
        # `resolve` would turn a link into its target, and the task would not find it by its name.
        path = os.path.abspath(details[0])  # noqa: PTH100
        _first_seen.setdefault(path, _changed_at(path))
        if not is_written:
            _paths.add(path)
        if not (event == "open" and details[2] & os.O_WRONLY):
            _read.add(path)
    elif event == "socket.getaddrinfo" and details[0] not in _OWN_HOSTS:
        _hosts.add(details[0].decode() if isinstance(details[0], bytes) else details[0])


def begin_sample() -> None:
    _read.clear()
    _first_seen.clear()


def _changed_at(path: str) -> int | None:
    try:
        found = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return found.st_mtime_ns if stat.S_ISREG(found.st_mode) else None


def _shared_state() -> list[str]:
    """Files that the sample both reads and changes, outside the folder that it has to itself."""
    elsewhere = [path for path in _read.copy() if not path.startswith(tempfile.gettempdir() + os.sep)]
    return sorted(path for path in elsewhere if _changed_at(path) != _first_seen[path] and _is_own(path))


def own_modules() -> list[str]:
    """The files of the imported code that is neither Python's nor among the environment's libraries."""
    files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    return sorted({file for file in files if isinstance(file, str) and _is_own(file)})


def _is_own(path: str) -> bool:
    return not (installed_package(path) or is_standard(path) or path.endswith(".pyc"))


def since_last_time() -> Json:
    paths, hosts = sorted(filter(_is_own, _paths.copy())), sorted(_hosts)
    _paths.clear()
    _hosts.clear()
    return {
        "opened": [path for path in paths if os.path.isfile(path)],  # noqa: PTH113 (never raises)
        "missed": [path for path in paths if not os.path.exists(path)],  # noqa: PTH110
        "hosts": hosts,
        "shared": _shared_state(),
    }
