"""The export's tables. No more than one run's events are in memory at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import NamedTuple

from humanbase.analysis.standing import Rulings
from humanbase.benchmark.interface import find_benchmark, installed_benchmarks
from humanbase.reports.benchmark_report import Column, report_of
from humanbase.reports.rows import PLAYER, PLAYER_KIND, RUN_ID, run_columns, run_row
from sessions import Run, Study
from sessions.people.answers import answer_rows
from sessions.people.hours import hours_rows
from sessions.people.person import is_pilot
from sessions.record.recorder import END
from sessions.record.values import Json, unpack

_PILOT = Column("pilot", "boolean", "The person took part in the pilot, and not in the main study.")

_PLAYERS = (
    PLAYER,
    PLAYER_KIND,
    _PILOT,
    Column("guest", "boolean", "Whoever played without a study code."),
    Column("excluded", "boolean", "The coordinator excluded the player from results."),
    Column("exclusion_reason", "text", "Why."),
    Column("settings", "json", "How a machine was run."),
)
_EVENTS = (
    RUN_ID,
    Column("seq", "integer", "The event's place in its run, from 1."),
    Column("kind", "text", "Such as command, refused, model_call, heartbeat or end."),
    Column("step", "integer", "The number of an accepted command, from 1."),
    Column("at", "text", "When, in UTC (ISO 8601). Take durations from the seconds, never from this."),
    Column("active_seconds", "number", "The run's active time so far."),
    Column("wall_seconds", "number", "The run's active, idle and paused time so far."),
    Column("data", "json", "What was sent or what happened."),
)
_ANSWERS = (
    PLAYER,
    _PILOT,
    Column("form", "text", "background, check (of comprehension) or exit."),
    Column("question", "text", "The question's id."),
    Column("text", "text", "The question as it was shown."),
    Column("answer", "value", "The latest answer: a number where one was asked for, and otherwise text."),
    Column("accepted", "boolean", "The answer was right. Empty where any answer will do."),
    Column("tries", "integer", "How many times the question was answered."),
)
_HOURS = (
    PLAYER,
    _PILOT,
    Column("withdrawn", "boolean", "The person withdrew, so only their total is known."),
    Column("run_seconds", "number", "Active time in runs, tutorials too."),
    Column("other_seconds", "number", "Time on consent, briefings and questions."),
    Column("payable_seconds", "number", "The two together."),
    Column("hours", "number", "The same, in hours."),
    Column(
        "hourly_pay", "number", "The protocol's rate, or the one that the person agreed to if that is higher."
    ),
    Column("currency", "text", "The protocol's currency."),
    Column("pay", "number", "What is owed."),
)
_CONDITIONS = (
    Column("conditions", "text", "The fingerprint, as in runs."),
    Column("benchmark", "text", "The benchmark's name."),
    Column("label", "text", "A name for readers."),
)
_DICTIONARY = (
    Column("table", "text", "A table of this export."),
    Column("column", "text", "One of its columns."),
    Column("type", "text", "text, integer, number, boolean, json, or value (it varies)."),
    Column("meaning", "text", "What it holds. An empty cell is unknown, or does not apply."),
)


class TableRows(NamedTuple):
    columns: Sequence[Column]
    rows: Iterable[Json]
    free_text: Sequence[str] = ()


def tables_of(study: Study, runs: Callable[[], Iterator[Run]]) -> dict[str, TableRows]:
    """`runs` is called once for each table that goes through every run."""
    rulings, found = Rulings.of(study), installed_benchmarks(study)
    players = {player.id: player for player in study.players.all()}
    run_rows = (run_row(study, run, players[run.player_id], rulings) for run in runs())
    conditions = "SELECT hash AS conditions, benchmark, label FROM conditions ORDER BY hash"
    notes = filter(None, (report_of(benchmark).omitted_note for benchmark in found))
    reply = Column("reply", "json", " ".join(["The reply shown.", *notes]))

    def rows_of(name: str) -> Iterator[Json]:
        """Benchmarks that use the same name share the table."""
        for run in runs():
            if table := report_of(find_benchmark(run.benchmark)).export_tables.get(name):
                yield from table.rows(study, run)

    return {
        "players": TableRows(_PLAYERS, _players(study, rulings)),
        "runs": TableRows(run_columns(*(each.name for each in found)), run_rows),
        **{
            name: TableRows(table.columns, rows_of(name), table.free_text)
            for benchmark in found
            for name, table in report_of(benchmark).export_tables.items()
        },
        "events": TableRows((*_EVENTS, reply), (row for run in runs() for row in _events(study, run))),
        "answers": TableRows(_ANSWERS, map(asdict, answer_rows(study))),
        "hours": TableRows(_HOURS, map(asdict, hours_rows(study))),
        "conditions": TableRows(_CONDITIONS, map(dict, study.database.rows(conditions))),
    }


def with_dictionary(tables: Mapping[str, TableRows], *, explains_itself: bool) -> dict[str, TableRows]:
    """The tables, and a last one that explains their columns."""
    explained = {name: table.columns for name, table in tables.items()}
    if explains_itself:
        explained["dictionary"] = _DICTIONARY
    rows = [
        {"table": name, "column": column.name, "type": column.type, "meaning": column.meaning}
        for name, columns in explained.items()
        for column in columns
    ]
    return {**tables, "dictionary": TableRows(_DICTIONARY, rows)}


def _players(study: Study, rulings: Rulings) -> Iterator[Json]:
    for player in study.players.all():
        exclusion = rulings.exclusions.get(player.id)
        yield {
            "player": player.name,
            "player_kind": player.kind,
            "pilot": is_pilot(player),
            "guest": player.is_guest,
            "excluded": exclusion is not None,
            "exclusion_reason": exclusion and exclusion.reason,
            "settings": None if player.kind == "human" else player.settings,
        }


def _events(study: Study, run: Run) -> Iterator[Json]:
    sql = """SELECT seq, kind, step, at, active_ms, idle_ms, paused_ms, data, reply
        FROM events WHERE run_id = ? ORDER BY seq"""
    omitted = report_of(find_benchmark(run.benchmark)).omitted_from_end
    for seq, kind, step, at, active, idle, paused, data, reply in study.database.rows(sql, (run.id,)):
        shown = unpack(reply)
        if kind == END:
            shown = {key: value for key, value in shown.items() if key not in omitted}
        yield {
            "run_id": run.id,
            "seq": seq,
            "kind": kind,
            "step": step,
            "at": at,
            "active_seconds": active / 1000,
            "wall_seconds": (active + idle + paused) / 1000,
            "data": unpack(data) or None,
            "reply": shown or None,
        }
