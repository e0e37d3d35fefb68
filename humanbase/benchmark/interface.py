"""What humanbase needs to know of a benchmark, and finding one by its name."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal, Protocol, TypeVar

from humanbase.benchmark.run_data import Grade, Provenance, Result
from humanbase.errors import UserError
from humanbase.formats import counted
from sessions import Event, Player, Run, Study
from sessions.people.assignment import Part, Pool, parts_assigned
from sessions.protocol import benchmarks
from sessions.protocol.questions import Question
from sessions.protocol.settings import BenchmarkSettings
from sessions.record.runs import Conditions
from sessions.record.values import Json

if TYPE_CHECKING:
    from aiohttp.web import WebSocketResponse

_Extension = TypeVar("_Extension")


@dataclass(frozen=True)
class Metric:
    """An outcome on which players are compared. `achieved` puts a value in a sentence, at its `{}`.

    A rate is the share of runs whose verdict is a pass. Any other kind is the mean of the result's field
    `name`: an `amount` is a number of `unit`, and a `score` is in dollars and is 0 for a failed run.

    A run that has no number counts as `worst`, which is the field's default or else 0 if it is not given.
    So does a run that gave up or ran out of time, unless it `keeps_partial`, the number that it had reached.
    """

    name: str
    title: str
    achieved: str
    kind: Literal["rate", "score", "amount"] = "rate"
    unit: str = ""
    lower_is_better: bool = False
    worst: float | None = None
    keeps_partial: bool = False
    # The most that an amount from 0 up can be, where `Benchmark.ceilings` does not say.
    highest: float | None = None

    @property
    def direction(self) -> int:
        """Times this, a higher value is the better one."""
        return -1 if self.lower_is_better else 1


@dataclass(frozen=True)
class Training:
    """What a participant reads before their first item, in Markdown, and the questions that check it."""

    title: str
    introduction: str
    questions: Sequence[Question] = ()


@dataclass(frozen=True)
class Practice:
    """A button on the home screen. `Screens.practise` gets its `id`, which no other benchmark may use."""

    id: str
    label: str
    about: str


@dataclass(frozen=True)
class Blank:
    """Something that the coordinator types in for a variant. A file comes as its path."""

    key: str
    label: str
    example: str = ""
    is_file: bool = False


@dataclass(frozen=True)
class Variant:
    """A choice for a new study, such as a scenario or a suite. `table` has its keys for the protocol."""

    label: str
    about: str
    table: Json
    blanks: Sequence[Blank] = ()


@dataclass(frozen=True)
class Effort:
    """The least and the most that one run is expected to take. `basis` says where the figures come from."""

    minutes: tuple[float, float]
    model_calls: tuple[int, int]
    prompt_tokens: tuple[int, int]
    basis: str


@dataclass(frozen=True)
class Finding:
    """The outcome of one check. The text of a fault says how to fix it."""

    level: Literal["ok", "note", "FAIL"]
    subject: str
    text: str


class Pane(Protocol):
    """What a benchmark shows beside its terminal on a participant's web page.

    Each of `folders` is served at `pane/NAME/`, and the page loads the module `pane/SCRIPT`. After a lost
    connection, the person's process waits `grace_seconds` for them. The page then says `kept_when_away`,
    and `kept_when_stopped` if the server or that process has stopped.
    """

    folders: dict[str, Path]
    script: str
    grace_seconds: float
    kept_when_away: str
    kept_when_stopped: str

    def environment(self, player_id: str) -> dict[str, str]:
        """Variables for the process that shows this person's screens."""

    async def relay(self, player_id: str, channel: str, socket: WebSocketResponse) -> None:
        """Serve a socket that the script has opened at `LINK/pane/CHANNEL`, until it closes."""


class Benchmark(ABC):
    """Register a subclass in the entry-point group `humanbase.benchmarks`. Every start imports its module.

    The first of `outcomes` is primary unless the protocol names another.
    `screens`, `report`, `replay`, `review`, `model_loop` and `resources` name a class as "module:Class".
    `run_name` is a participant's word for one run. `by_link` says whether `serve` can offer it with no pane.
    """

    title: str
    short_title: str
    # The published name, under which people are asked whether they have come across it.
    known_as = ""
    item_name = "item"
    # Seeds are one task with different luck, so people who share one still count as independent.
    items_are_seeds = False
    # The script that the headline compares people with, until a model has played.
    baseline_script: str | None = None
    run_name = "item"
    by_link = True
    practice: Sequence[Practice] = ()
    variants: Sequence[Variant] = ()
    settings: type[BenchmarkSettings] = BenchmarkSettings
    result: type[Result] = Result
    provenance: type[Provenance] = Provenance
    outcomes: Sequence[Metric] = ()
    # Its own kinds of record: those that playing writes, which a pack brings home, and words for the others.
    played_records: Sequence[str] = ()
    record_names: Mapping[str, str] = {}
    # Those that are only the coordinator's business, and so are left out of packs.
    home_records: Sequence[str] = ()
    # Follows the notice that earlier runs no longer pool.
    pooling_advice = ""
    # A pattern for the files of its exports, from releases that did not list what they wrote.
    unlisted_exports = ""
    screens: str | None = None
    report: str | None = None
    replay: str | None = None
    review: str | None = None
    model_loop: str | None = None
    resources: str | None = None

    def __init__(self, name: str) -> None:
        self.name = name

    def extension(self, path: str | None, default: Callable[[Benchmark], _Extension]) -> _Extension:
        """The class at `path`, or else `default`, made for this benchmark."""
        return (resolve_name(path) if path else default)(self)

    def table(self, study: Study) -> BenchmarkSettings:
        """Its table in the study's protocol, which has the defaults if it is not written there."""
        return study.protocol.tables.get(self.name) or self.settings()

    @abstractmethod
    def pool(self, study: Study) -> Pool:
        """The items that the protocol scores. Raises if they cannot be played."""

    @abstractmethod
    def conditions(self, study: Study) -> Conditions:
        """Everything that defines the task for a run that starts now."""

    @abstractmethod
    def training(self) -> Training: ...

    def training_for(self, source: str) -> Training:
        """For someone whose items come from this `Pool.source`, where that changes what they must know."""
        return self.training()

    def practice_in(self, study: Study) -> Sequence[Practice]:
        """Those of `practice` that give nothing away that this study keeps back."""
        return self.practice

    def outcomes_for(self, study: Study, conditions: Conditions) -> Sequence[Metric]:
        """Those of `outcomes` that runs under these conditions have, perhaps with other words and units."""
        return self.outcomes

    def starting_provenance(self, study: Study, conditions: Conditions) -> Provenance:
        """Stored with every run that starts now, such as the grader or a time limit for all players."""
        return Provenance()

    def verdict(self, run: Run) -> Grade | None:
        return self.result.of(run).verdict if run.result or run.status == "finished" else None

    def ceilings(self, conditions: Conditions) -> Mapping[str, float]:
        """By outcome: what the best known way of playing scores, or the most that an amount can be.

        Intervals allow for runs there that a small sample did not show.
        """
        return {}

    def cluster(self, run: Run) -> str:
        """Runs of one cluster are not independent, whoever played them."""
        return f"item {run.item}"

    def pooling(self, study: Study, today: Conditions | None = None) -> Callable[[Run], str]:
        """Gives the fingerprint that a run pools under, which is its own unless other items were corrected.

        With `today`, as it will be once a run has been made under those conditions.
        """
        return lambda run: run.conditions

    def secret(self, study: Study, run: Run) -> Hashable:
        """A person's later run with the same secret is a repeat, if the earlier one gave it away."""
        return run.conditions, run.item

    def gives_away(self, study: Study, run: Run, *, completed: bool) -> bool:
        """`completed` is false for a run that is open, abandoned or ended by a fault."""
        return completed

    def announcement(self, part: Part, left: Sequence[str], *, begun: bool) -> str | None:
        """Says what comes next and counts, before an item that has not been opened. None for no such page."""
        return None if begun else f"Next you have {counted(len(left), self.run_name)}."

    def debrief(self, study: Study) -> Literal["at_end", "after_each", "never"]:
        """When a participant is shown what their runs hid from them."""
        return "never"

    def pane(self, study: Study, max_browsers: int) -> Pane | None:
        """Asked once, when `serve` starts. Raises `UserError` if this machine cannot offer the pane."""
        return None

    def fill_in(self, typed: Mapping[str, str]) -> tuple[Json, list[Path]]:
        """From a variant's blanks: more keys for the table, and the files to copy into the new study."""
        return {}, []

    def briefing(self, study: Study) -> str:
        """What this study adds to the introduction, in Markdown."""
        return ""

    def table_for(self, people: int) -> Json:
        """Keys for the table of a new study, so that its items suit this many people."""
        return {}

    def effort(self, study: Study) -> Effort | None:
        """For the estimate of what a study will cost."""
        return None

    async def health(self, study: Study, *, thorough: bool) -> AsyncIterator[Finding]:
        """Check what the benchmark depends on. Unless it is `thorough`, this is repeated every minute."""
        nothing: tuple[Finding, ...] = ()
        for finding in nothing:
            yield finding

    def files(self, study: Study) -> list[Path]:
        """The study's own files that a pack must hold, relative to its folder."""
        return []

    def describe_draw(self, table: Json) -> str | None:
        """How items were chosen, for the methods. `table` is from a recorded version of the protocol."""
        return None

    def describe_progress(self, study: Study, player: Player, part: Part, number: int) -> str:
        """Where a participant stands, who is at item `number` of their part."""
        return f"{self.short_title} {self.item_name} {number} of {len(part.items)}"

    def held_up_by(self, study: Study, player: Player) -> str | None:
        """The cause, if a fault on our side ended a participant's latest run. They were not told it."""
        return None

    def round_trip_ms(self, study: Study, run: Run) -> float | None:
        """The delay of the player's connection during the run, if it was played by link and measured."""
        return None

    def fastest_plausible(self, study: Study, run: Run) -> float:
        """A finished run with fewer active seconds is flagged."""
        return self.table(study).fast_below_seconds

    def verify(self, study: Study, run: Run, events: list[Event]) -> bool:
        """Play the run again, and say whether that is possible. Raises if it differs from the record."""
        return False

    def verify_packed(self, home: Study, pack: Study, run: Run, events: list[Event]) -> bool:
        """The same for a run in a returned pack. No program or code that the pack names may be run."""
        return self.verify(pack, run, events)

    def pack_warnings(self, study: Study, player: Player, part: Part) -> list[str]:
        """What may keep this person from playing their part on another computer."""
        return []

    def grade_again(self, home: Study, pack: Study, run: Run) -> Grade | None:
        """The grade that `home` gives to the evidence of a run in a returned `pack`, if it has any."""
        return None

    def add_reference_runs(self, study: Study, run: Run) -> None:  # noqa: B027
        """Play any scripts that are missing beside a person's run, which has come from a pack."""


class MissingBenchmark(Benchmark):
    """Stands in for one that the study has used but that is not installed, so that the study still opens."""

    def __init__(self, name: str) -> None:
        self.name = self.title = self.short_title = name
        self.notice = (
            f"The benchmark {name} is not installed; install its package to play it or to see its results."
        )

    def pool(self, study: Study) -> Pool:
        raise UserError(self.notice)

    def conditions(self, study: Study) -> Conditions:
        raise UserError(self.notice)

    def training(self) -> Training:
        return Training(self.title, self.notice)


@cache
def find_benchmark(name: str) -> Benchmark:
    benchmark: Benchmark = (benchmarks.load(name) or MissingBenchmark)(name)
    return benchmark


def installed_benchmarks(study: Study) -> list[Benchmark]:
    """The built-in ones if the study uses either, then the others that its protocol or record names."""
    on_record = study.benchmarks_on_record()
    unused = (
        () if benchmarks.any_built_in([*study.protocol.benchmarks, *on_record]) else benchmarks.built_in()
    )
    found = (
        find_benchmark(name)
        for name in dict.fromkeys([*study.protocol.tables, *on_record])
        if name not in unused
    )
    return [benchmark for benchmark in found if not isinstance(benchmark, MissingBenchmark)]


def benchmarks_in_use(study: Study) -> list[Benchmark]:
    """Those that the protocol lists, or that anyone was invited to."""
    return [
        benchmark
        for benchmark in installed_benchmarks(study)
        if benchmark.name in study.protocol.benchmarks or parts_assigned(study, benchmark.name)
    ]


def missing_notices(study: Study) -> list[str]:
    found = map(find_benchmark, study.benchmarks_on_record())
    return [benchmark.notice for benchmark in found if isinstance(benchmark, MissingBenchmark)]
