"""What a benchmark's players share and may have to wait for, such as copies of web sites."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from humanbase.benchmark.interface import Benchmark, Finding, benchmarks_in_use
from sessions import Study


@dataclass(frozen=True)
class Usage:
    """`lines` has a name and a text for each thing, and for each player who waits.

    `notice` is a sentence for the coordinator, if anyone waits or anything has failed.
    """

    title: str
    lines: Sequence[tuple[str, str]]
    notice: str = ""


@dataclass(frozen=True)
class SystemNeeds:
    """The `packages` that a server lacks, by their names in Debian, and what its service will start.

    `stop` has the humanbase commands that end whatever is running for the study now. `keys` are the
    environment variables that the service cannot do without.
    """

    packages: Sequence[str] = ()
    sandboxes: bool = False
    containers: bool = False
    stop: Sequence[str] = ()
    keys: Sequence[str] = ()


class Resources:
    """By default there are none. `desk_bytes` is the memory of what a person's screen starts."""

    desk_bytes = 0

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark

    def require_fit(self, study: Study) -> None:
        """Raise if scored play would be spoilt by how they are set up. Asked before anyone is invited."""

    def kept_running(self, study: Study) -> AbstractContextManager[object]:
        """`serve` holds this while it runs."""
        return nullcontext()

    def variables(self, study: Study) -> dict[str, str]:
        """For the process that shows a person's screens by link, which gets no key unless it is here."""
        return {}

    def system_needs(self, study: Study | None) -> SystemNeeds:
        """For `deploy`. Without a study, what any study needs."""
        return SystemNeeds()

    async def try_hosting(self) -> list[Finding]:
        """Start what a participant at a link would get. The server itself calls this, with its own rights."""
        return []

    def usage(self, study: Study) -> Usage | None:
        """It is asked every few seconds."""
        return None

    def is_waiting(self, study: Study, player_name: str) -> bool:
        """Such time is paid."""
        return False

    def plan(self, study: Study, people: int) -> list[str]:
        """Sentences on what a study of this size needs."""
        return []


def resources_of(benchmark: Benchmark) -> Resources:
    return benchmark.extension(benchmark.resources, Resources)


def desk_bytes(benchmarks: Iterable[Benchmark]) -> int:
    """A person plays one benchmark at a time."""
    return max((resources_of(benchmark).desk_bytes for benchmark in benchmarks), default=0)


def usages(study: Study) -> list[Usage]:
    found = (resources_of(benchmark).usage(study) for benchmark in benchmarks_in_use(study))
    return list(filter(None, found))
