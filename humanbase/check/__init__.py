"""Tell an author what is wrong with their benchmark."""

import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pkgutil import resolve_name

from humanbase.benchmark.interface import Benchmark, Finding
from humanbase.check.declarations import class_findings, study_findings
from humanbase.check.faults import failed, reporting
from humanbase.check.other_process import process_findings
from humanbase.check.playing import Play, play_findings
from humanbase.errors import UserError
from humanbase.formats import counted
from humanbase.turns.benchmark import TurnBenchmark
from sessions import Study
from sessions.protocol import benchmarks
from sessions.record.values import Json

_ITEMS_PLAYED = 2


class BenchmarkError(UserError):
    """Each of `problems` names a cause and its remedy."""

    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n- ".join([f"The benchmark has {counted(len(problems), 'problem')}:", *problems]))
        self.problems = problems


def check_benchmark(
    benchmark: type[Benchmark] | str, study: Study | None = None, commands: Sequence[Json] = ()
) -> None:
    """Raise a `BenchmarkError` with all that is wrong, and warn of what could not be checked.

    `benchmark` is a class, a registered name or "module:Class". It has the settings of `study`, or else its
    defaults. An environment's first item gets `commands` first, and then random ones. No model is called.
    """
    findings = examine(benchmark, study, commands)
    for note in (each for each in findings if each.level == "note"):
        warnings.warn(note.text, stacklevel=2)
    if problems := [f"{each.subject}: {each.text}" for each in findings if each.level == "FAIL"]:
        raise BenchmarkError(problems)


def examine(named: type[Benchmark] | str, study: Study | None, commands: Sequence[Json]) -> list[Finding]:
    found: list[Finding] = []
    with ExitStack() as opened, reporting(found, "class", "Loading it"):
        loaded = _load(named) if isinstance(named, str) else named
        if not (isinstance(loaded, type) and issubclass(loaded, Benchmark)):
            return [failed("class", f"{loaded!r} is no subclass of Benchmark; name the class itself.")]
        name = named if isinstance(named, str) and ":" not in named else _registered_name(loaded)
        if lacking := ", ".join(sorted(loaded.__abstractmethods__)):
            found.append(failed("class", f"It cannot be used without these methods; write {lacking}."))
            # The rest can be checked all the same.
            loaded = type(
                loaded.__name__, (loaded,), dict.fromkeys(loaded.__abstractmethods__, lambda *_: None)
            )
        benchmark = loaded(name or loaded.__name__.lower())
        found += class_findings(benchmark)
        if study is None:
            study = opened.enter_context(Study.create(opened.enter_context(tempfile.TemporaryDirectory())))
        found += _in_a_study(benchmark, study, commands, is_registered=bool(name))
    return list(dict.fromkeys(found))


def _in_a_study(
    benchmark: Benchmark, study: Study, commands: Sequence[Json], *, is_registered: bool
) -> Iterator[Finding]:
    found, items, conditions = study_findings(benchmark, study, is_registered=is_registered)
    yield from found
    if not (items and conditions):
        return
    plays: list[Play] = []
    if isinstance(benchmark, TurnBenchmark):
        for place, item in enumerate(items[:_ITEMS_PLAYED]):
            found, play = play_findings(benchmark, study, conditions, item, () if place else commands)
            yield from found
            plays += filter(None, [play])
    yield from process_findings(benchmark, study, items, conditions, plays)


def _load(name: str) -> object:
    if ":" in name:
        return resolve_name(name)
    if name not in benchmarks.installed():
        raise UserError(
            f"No benchmark {name!r} is installed; register it in the entry-point group {benchmarks.GROUP} "
            f"and install its package, or name one of {', '.join(benchmarks.installed())}."
        )
    return benchmarks.installed()[name].load()


def _registered_name(benchmark: type[Benchmark]) -> str | None:
    entries = benchmarks.installed().items()
    path = f"{benchmark.__module__}:{benchmark.__qualname__}"
    return next((name for name, entry in entries if entry.value == path), None)
