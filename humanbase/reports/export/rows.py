"""Each table's rows, in a fixed order. No more than one run's events are in memory at a time."""

from collections.abc import Callable, Iterator
from dataclasses import asdict

from humanbase.analysis.standing import Rulings
from humanbase.reports.export.columns import COLUMNS
from humanbase.reports.rows import run_row
from sessions import Event, Run, Study
from sessions.answers import answer_rows
from sessions.hours import hours_rows
from sessions.people import is_pilot
from sessions.recorder import COMMAND, END
from sessions.values import Json
from sim_core.commands import ACTIONS, TOOLS

# How many of the tables go through every run.
PASSES = 3
_TRUE_FIGURES = ("cash", "loans", "debt", "revenue", "borrowers")
_LEDGER = ("journal", "movements", "closings")


def table_rows(study: Study, runs: Callable[[], Iterator[Run]]) -> dict[str, Iterator[Json]]:
    rulings = Rulings.of(study)
    players = {player.id: player for player in study.players.all()}

    def each_run(rows: Callable[[Run], list[Json]]) -> Iterator[Json]:
        for run in runs():
            yield from rows(run)

    return {
        "players": _players(study, rulings),
        "runs": each_run(lambda run: [run_row(run, players[run.player_id], rulings)]),
        "months": each_run(lambda run: list(_months(study, run, players[run.player_id].name))),
        "events": each_run(lambda run: [_event(run, event) for event in study.runs.events(run.id)]),
        "answers": map(asdict, answer_rows(study)),
        "hours": map(asdict, hours_rows(study)),
        "conditions": (
            {"conditions": row["hash"], "benchmark": row["benchmark"], "label": row["label"]}
            for row in study.database.rows("SELECT hash, benchmark, label FROM conditions ORDER BY hash")
        ),
        "dictionary": (
            {"table": table, "column": column.name, "type": column.type, "meaning": column.meaning}
            for table, columns in COLUMNS.items()
            for column in columns
        ),
    }


def _players(study: Study, rulings: Rulings) -> Iterator[Json]:
    for player in study.players.all():
        yield {
            "player": player.name,
            "player_kind": player.kind,
            "pilot": is_pilot(player),
            "guest": player.is_guest,
            "excluded": player.id in rulings.exclusions,
            "exclusion_reason": rulings.exclusions.get(player.id, {}).get("reason"),
            "settings": None if player.kind == "human" else player.settings,
        }


def _months(study: Study, run: Run, player: str) -> Iterator[Json]:
    if run.benchmark != "cfo":
        return
    end = study.runs.last_event(run.id, END)
    truth = end.reply if end else {}
    month, began, tool_calls = 1, 0.0, 0
    notes: list[str] = []
    for event in study.runs.events(run.id, COMMAND):
        name = event.data["command"]
        tool_calls += name in TOOLS
        if name == "save_note":
            notes.append(event.data["text"])
        if name in ACTIONS:
            yield {
                "run_id": run.id,
                "player": player,
                "month": month,
                "action": name,
                "tool_calls": tool_calls,
                "requested_type": event.data.get("type"),
                "requested": event.data.get("amount"),
                "received": float(sum(answer["amount"] for answer in event.reply["observation"]["news"])),
                **{figure: truth[figure][month] for figure in _TRUE_FIGURES if truth},
                "active_seconds": round(event.times.active - began, 3),
                "notes": "\n\n".join(notes) or None,
            }
            month, began, tool_calls, notes = month + 1, event.times.active, 0, []


def _event(run: Run, event: Event) -> Json:
    reply = event.reply
    if event.kind == END:
        reply = {key: value for key, value in reply.items() if key not in _LEDGER}
    return {
        "run_id": run.id,
        "seq": event.seq,
        "kind": event.kind,
        "step": event.step,
        "at": event.at,
        "active_seconds": event.times.active,
        "wall_seconds": event.times.wall,
        "data": event.data or None,
        "reply": reply or None,
    }
