"""Check a study: the file is sound, and every CFO run is what its seed and commands give."""

from collections.abc import Iterator

from humanbase.cfo.record import ReplayError, Setting, replay, summary
from sessions import Event, Run, Study, StudyError
from sessions.recorder import COMMAND, END
from sessions.runs import Conditions
from sessions.values import Json
from sim_core import Episode
from sim_core.errors import SimulationError

_SCORED_ENDINGS = ("finished", "gave_up", "timed_out")


def file_problems(study: Study) -> Iterator[str]:
    for (finding,) in study.database.rows("PRAGMA integrity_check"):
        if finding != "ok":
            yield f"The database file is damaged: {finding}."
    for table in sorted({row["table"] for row in study.database.rows("PRAGMA foreign_key_check")}):
        yield f"Rows in {table} refer to a player, run or conditions that the record lacks."
    for table, column in (("records", "data"), ("players", "settings")):
        for (row_id,) in study.database.rows(f"SELECT id FROM {table} WHERE NOT json_valid({column})"):
            yield f"Row {row_id} of {table} is damaged."


class RunChecker:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._intact: dict[str, Setting | None] = {}

    def problem(self, run_id: str) -> str | None:
        """What is wrong with this run, if anything."""
        try:
            with self._study.database.snapshot():
                run, events = self._study.runs.get(run_id), self._study.runs.events(run_id)
            setting = self._setting(run)
            _check_history(run, events)
            if setting:
                _check_against_rules(run, events, setting.rules.episode(int(run.item)))
        except (ReplayError, StudyError, SimulationError, ValueError) as error:
            return f"Run {run_id}: {str(error).rstrip('.')}."
        return None

    def _setting(self, run: Run) -> Setting | None:
        if run.conditions not in self._intact:
            stored = self._study.runs.conditions(run.conditions)
            if Conditions.of(run.benchmark, stored.label, stored.data).hash != run.conditions:
                raise ReplayError("its stored conditions do not match their fingerprint")
            self._intact[run.conditions] = Setting.of(stored.data) if run.benchmark == "cfo" else None
        return self._intact[run.conditions]


def _check_history(run: Run, events: list[Event]) -> None:
    for seq, event in enumerate(events, start=1):
        if event.seq != seq:
            raise ReplayError(f"event {seq} is missing")
    ending: Json = events[-1].data if events and events[-1].kind == END else {"status": "open"}
    if ending.get("status") != run.status:
        raise ReplayError(f"its status is stored as {run.status}, but its events say {ending.get('status')}")
    _check_result(run.result, ending.get("result", {}), "its events say")
    if events and events[-1].times != run.times:
        raise ReplayError("its stored times are not those of its last event")


def _check_against_rules(run: Run, events: list[Event], episode: Episode) -> None:
    replay(episode, (event for event in events if event.kind == COMMAND))
    if (episode.outcome is not None) != (run.status == "finished"):
        raise ReplayError(f"its status is stored as {run.status}, which its commands do not lead to")
    if run.status in _SCORED_ENDINGS:
        truth = episode.truth()
        _check_result(run.result, summary(truth), "its commands give")
        if truth.model_dump(mode="json") != events[-1].reply:
            raise ReplayError("its stored books are not what its commands give")


def _check_result(stored: Json, expected: Json, source: str) -> None:
    for name, value in expected.items():
        if stored.get(name) != value:
            raise ReplayError(f"{name} is stored as {stored.get(name)}, but {source} {value}")
