"""Find benchmarks by their entry points. The protocol asks each one what its table holds."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, distribution, entry_points
from typing import Any

from sessions.errors import StudyError

GROUP = "humanbase.benchmarks"
# Every stored protocol and model's id holds the settings of these two, so the list can never grow.
_BUILT_IN = ("cfo", "web")


@cache
def built_in() -> dict[str, EntryPoint]:
    """Those that a study has without naming them. Any other that comes with humanbase is like a plug-in."""
    own = distribution("humanbase").entry_points.select(group=GROUP)
    return {name: own[name] for name in _BUILT_IN}


def any_built_in(names: Iterable[str]) -> bool:
    """A study without one shows nothing of either."""
    return any(name in _BUILT_IN for name in names)


@cache
def installed() -> dict[str, EntryPoint]:
    entries = entry_points(group=GROUP)
    return {name: entries[name] for name in sorted(entries.names)} | built_in()


def load(name: str) -> Any:
    """The class that is registered under this name, or None."""
    entry = built_in().get(name) or installed().get(name)
    try:
        return entry and entry.load()
    except Exception as error:
        raise StudyError(
            f"The benchmark {name} cannot be loaded ({error!r}); repair or remove its package."
        ) from error
