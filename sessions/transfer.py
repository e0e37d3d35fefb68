"""Copy rows from one study's record to another's, exactly as they are stored."""

import sqlite3
from collections.abc import Iterable

from sessions.study import Study


def insert_rows(study: Study, table: str, rows: Iterable[sqlite3.Row | dict[str, object]]) -> int:
    """Add the rows whose keys are new, and count them."""
    added = 0
    with study.database.write() as connection:
        columns = [column["name"] for column in connection.execute(f"PRAGMA table_info({table})")]
        sql = f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))}) ON CONFLICT DO NOTHING"
        for row in rows:
            added += connection.execute(sql, [row[column] for column in columns]).rowcount
    return added


def event_rows(study: Study, run_id: str) -> list[sqlite3.Row]:
    return study.database.rows("SELECT * FROM events WHERE run_id = ? ORDER BY seq", (run_id,))


def copy_run(source: Study, target: Study, run_id: str) -> None:
    """Make the target's run equal to the source's. Whatever events it has must begin the source's."""
    run = {**dict(source.database.rows("SELECT * FROM runs WHERE id = ?", (run_id,))[0]), "writer": None}
    conditions = source.database.rows("SELECT * FROM conditions WHERE hash = ?", (run["conditions"],))
    with target.database.write() as connection:
        insert_rows(target, "conditions", conditions)
        if not insert_rows(target, "runs", [run]):
            progress = "status result last_seen_at ended_at active_ms idle_ms paused_ms writer"
            changes = ", ".join(f"{column} = :{column}" for column in progress.split())
            connection.execute(f"UPDATE runs SET {changes} WHERE id = :id", run)
        insert_rows(target, "events", event_rows(source, run_id))
