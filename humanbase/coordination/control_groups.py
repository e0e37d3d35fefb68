"""The caps that Linux puts on this process, as in a container. The machine's own figures do not show them."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# The cap, what is in use, and the prefix of the figures in memory.stat: in version 2, and in version 1.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)
_PROCESSOR_FILES = (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us"))


def memory_left(root: Path) -> Iterator[int]:
    """In bytes, under each cap. Cached files count as free, since they are dropped when room is needed."""
    for group in _groups(root, "memory"):
        for cap, used, prefix in _MEMORY_FILES:
            # A group without a cap has no such file, or the word "max" in it.
            with suppress(OSError, ValueError):
                stat = dict(map(str.split, _read(group / "memory.stat").splitlines()))
                cached = sum(int(stat.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))
                yield max(0, int(_read(group / cap)) - int(_read(group / used)) + cached)


def cores_allowed(root: Path) -> Iterator[int]:
    """Under each cap."""
    for group in _groups(root, "cpu"):
        for names in _PROCESSOR_FILES:
            with suppress(OSError, ValueError):
                quota, period = (int(word) for name in names for word in _read(group / name).split())
                if quota > 0:
                    yield math.ceil(quota / period)


def _groups(root: Path, controller: str) -> Iterator[Path]:
    """This process's group and those above it, whose caps hold too. A container may see only the top one."""
    with suppress(OSError):
        for line in _read(root / "proc/self/cgroup").splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                top, own = root / "sys/fs/cgroup" / (controllers and controller), Path(path.lstrip("/"))
                yield from (top / each for each in (own, *own.parents))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
