"""Ask for everything again in a new process, as resuming does. There, sets and `hash` have another order."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

from pydantic import TypeAdapter

from humanbase.benchmark.interface import Benchmark, Finding
from humanbase.check.declarations import as_stored
from humanbase.check.faults import failed
from humanbase.check.playing import SAME_EVERY_TIME, Play, trace_of
from sessions import Conditions, Study

_SUBJECT = "a new process"
_SORT = "sort any set before you use its order, and do not call `hash`"


@dataclass(frozen=True)
class _Facts:
    path: str
    name: str
    folder: Path
    items: list[str]
    conditions: str
    plays: list[Play]


def process_findings(
    benchmark: Benchmark, study: Study, items: Sequence[str], conditions: Conditions, plays: list[Play]
) -> Iterator[Finding]:
    module, name = type(benchmark).__module__, type(benchmark).__qualname__
    if module == "__main__" or getattr(sys.modules.get(module), name, None) is not type(benchmark):
        yield Finding(
            "note", _SUBJECT, "The class cannot be imported, so it was checked in one process only."
        )
        return
    here = _Facts(f"{module}:{name}", benchmark.name, study.folder, list(items), conditions.hash, plays)
    environment = os.environ | {"PYTHONHASHSEED": "random", "PYTHONPATH": os.pathsep.join(sys.path)}
    # The benchmark's own code may print, so the answer comes in a file.
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "facts.json")
        file.write_bytes(TypeAdapter(_Facts).dump_json(here))
        command = [sys.executable, "-c", f"from {__name__} import _answer; _answer({str(file)!r})"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
        there = TypeAdapter(_Facts).validate_json(file.read_bytes())
    last_words = done.stderr.strip().rpartition("\n")[2]
    problems = {
        f"It failed there ({last_words}); make it work when imported alone.": done.returncode,
        f"Its pool differs there; {_SORT}.": there.items != here.items,
        f"Its conditions differ there, so no runs would pool; {_SORT}.": there.conditions != here.conditions,
        f"Its replies differ there, so no run could be resumed; {_SORT}, {SAME_EVERY_TIME}.": there.plays
        != here.plays,
    }
    yield from [failed(_SUBJECT, text) for text, holds in problems.items() if holds] or [
        Finding("ok", _SUBJECT, "")
    ]


def _answer(file: str) -> None:
    asked = TypeAdapter(_Facts).validate_json(Path(file).read_bytes())
    benchmark = resolve_name(asked.path)(asked.name)
    with Study(asked.folder) as study:
        conditions = as_stored(benchmark.conditions(study))
        plays = [
            replace(play, trace=trace_of(benchmark, study, conditions, play.item, play.commands))
            for play in asked.plays
        ]
        found = replace(
            asked, items=list(benchmark.pool(study).items), conditions=conditions.hash, plays=plays
        )
    Path(file).write_bytes(TypeAdapter(_Facts).dump_json(found))
