"""Facts that are added and never changed, where the latest for a key holds."""

import sqlite3
from dataclasses import dataclass

from sessions.database import Database
from sessions.values import Json, new_id, now, to_json, unpack

# The revision decides, so that a wall clock set back cannot revive an older fact.
_OLDEST_FIRST = "ORDER BY revision, at, id"


@dataclass(frozen=True)
class Record:
    id: str
    kind: str
    key: str
    revision: int
    player_id: str | None
    at: str
    data: Json


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, kind: str, key: str, data: Json, *, player_id: str | None = None) -> Record:
        """Add a fact. One that is about a person or their run names `player_id`, and goes when they do."""
        with self._database.write() as connection:
            (revision,) = connection.execute(
                "SELECT coalesce(max(revision), 0) + 1 FROM records WHERE kind = ? AND key = ?", (kind, key)
            ).fetchone()
            record = Record(new_id(), kind, key, revision, player_id, now(), data)
            connection.execute(
                "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?)",
                (record.id, kind, key, revision, player_id, record.at, to_json(data)),
            )
        return record

    def history(self, kind: str, key: str) -> list[Record]:
        sql = f"SELECT * FROM records WHERE kind = ? AND key = ? {_OLDEST_FIRST}"
        return [_record(row) for row in self._database.rows(sql, (kind, key))]

    def latest(self, kind: str, key: str) -> Record | None:
        return next(reversed(self.history(kind, key)), None)

    def latest_by_key(self, kind: str) -> dict[str, Record]:
        sql = f"SELECT * FROM records WHERE kind = ? {_OLDEST_FIRST}"
        return {row["key"]: _record(row) for row in self._database.rows(sql, (kind,))}


def _record(row: sqlite3.Row) -> Record:
    return Record(**{**dict(row), "data": unpack(row["data"])})
