"""Check a study: its file is sound, no run lacks an event, and each run follows its benchmark's rules."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from humanbase.benchmark.interface import find_benchmark
from humanbase.benchmark.run_data import CannotReplayError, EndEvent, ReplayError, check_result
from humanbase.errors import is_explained
from humanbase.interrupts import interrupt_held
from sessions import Event, Run, Study
from sessions.record.recorder import END
from sessions.record.runs import Conditions


@dataclass
class Verification:
    """Runs are counted by benchmark. Those that cannot be played again are only `checked`.

    `hindrances` says, by fingerprint, why runs could not be played again on this machine.
    """

    problems: list[str]
    replayed: Counter[str] = field(default_factory=Counter)
    checked: Counter[str] = field(default_factory=Counter)
    hindrances: dict[str, str] = field(default_factory=dict)


def verify_study(study: Study, track: Callable[[list[str]], Iterable[str]] = iter) -> Verification:
    found, intact = Verification(list(_file_problems(study))), set()
    for run_id in track([row["id"] for row in study.database.rows("SELECT id FROM runs ORDER BY id")]):
        try:
            with interrupt_held():
                with study.database.snapshot():
                    run, events = study.runs.get(run_id), study.runs.events(run_id)
                if run.conditions not in intact:
                    _check_conditions(run, study.runs.conditions(run.conditions))
                    intact.add(run.conditions)
                check_history(run, events)
                counts = found.replayed if _replays(study, run, events, found.hindrances) else found.checked
                counts[run.benchmark] += 1
        except Exception as error:
            if not (is_explained(error) or isinstance(error, ValueError)):
                raise
            found.problems.append(f"Run {run_id}: {str(error).rstrip('.')}.")
    return found


def _replays(study: Study, run: Run, events: list[Event], hindrances: dict[str, str]) -> bool:
    try:
        return run.conditions not in hindrances and find_benchmark(run.benchmark).verify(study, run, events)
    except CannotReplayError as error:
        hindrances[run.conditions] = str(error)
        return False


def _file_problems(study: Study) -> Iterator[str]:
    for (finding,) in study.database.rows("PRAGMA integrity_check"):
        if finding != "ok":
            yield f"The database file is damaged: {finding}."
    for table in sorted({row["table"] for row in study.database.rows("PRAGMA foreign_key_check")}):
        yield f"Rows in {table} refer to a player, run or conditions that the record lacks."
    for table, column in (("records", "data"), ("players", "settings")):
        for (row_id,) in study.database.rows(f"SELECT id FROM {table} WHERE NOT json_valid({column})"):
            yield f"Row {row_id} of {table} is damaged."


def _check_conditions(run: Run, stored: Conditions) -> None:
    if Conditions.of(run.benchmark, stored.label, stored.data).hash != run.conditions:
        raise ReplayError("its stored conditions do not match their fingerprint")


def check_history(run: Run, events: list[Event]) -> None:
    for seq, event in enumerate(events, start=1):
        if event.seq != seq:
            raise ReplayError(f"event {seq} is missing")
    end = EndEvent(status="open", result={})
    if events and events[-1].kind == END:
        end = EndEvent.read(events[-1].data, "its last event")
    if end.status != run.status:
        raise ReplayError(f"its status is stored as {run.status}, but its events say {end.status}")
    check_result(run.result, end.result, "its events say")
    if events and events[-1].times != run.times:
        raise ReplayError("its stored times are not those of its last event")
