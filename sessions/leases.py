"""Who is using a shared site now, and which sites hold changes that no reset has undone.

This is the passing state of one machine, not part of the record, so it has a file of its own that is never
merged or backed up.
"""

import os
import socket
import sqlite3
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Self

import psutil

from sessions.database import Database, explained

LEASES_FILE = Path("artifacts", ".leases", "leases.db")
# For a holder whose death we cannot see: one that hangs, or runs on another machine.
LAPSE_SECONDS = 180.0

_TABLES = (
    """CREATE TABLE IF NOT EXISTS leases (
        resource TEXT NOT NULL, holder TEXT NOT NULL, alone INTEGER NOT NULL, host TEXT NOT NULL,
        pid INTEGER NOT NULL, born REAL NOT NULL, renewed REAL NOT NULL, PRIMARY KEY (resource, holder))""",
    "CREATE TABLE IF NOT EXISTS changed (resource TEXT PRIMARY KEY)",
)


class Leases:
    """Many may share a resource, or one may have it alone. A lease ends with its process."""

    def __init__(self, folder: Path, *, wall_clock: Callable[[], float] = time.time) -> None:
        path = folder / LEASES_FILE
        path.parent.mkdir(parents=True, exist_ok=True)
        with explained(path):
            sqlite3.connect(path).close()
        self._database = Database(path)
        self._wall_clock = wall_clock
        with self._database.write() as connection:
            for statement in _TABLES:
                connection.execute(statement)

    def take(self, holder: str, *, alone: Collection[str] = (), shared: Collection[str] = ()) -> list[str]:
        """Take all or none, so that two holders never wait on each other. Returns those in the way."""
        wanted = dict.fromkeys(shared, False) | dict.fromkeys(alone, True)
        with self._database.write() as connection:
            busy = {
                lease["resource"]
                for lease in self._live(connection)
                if lease["holder"] != holder
                and lease["resource"] in wanted
                and (lease["alone"] or wanted[lease["resource"]])
            }
            if not busy:
                born = psutil.Process().create_time()
                process = (socket.gethostname(), os.getpid(), born, self._wall_clock())
                connection.executemany(
                    "INSERT OR REPLACE INTO leases VALUES (?, ?, ?, ?, ?, ?, ?)",
                    [(resource, holder, only, *process) for resource, only in wanted.items()],
                )
        return sorted(busy)

    def renew(self, holder: str) -> int:
        """Keep the holder's leases from lapsing, and count those that it still has."""
        with self._database.write() as connection:
            sql = "UPDATE leases SET renewed = ? WHERE holder = ?"
            return connection.execute(sql, (self._wall_clock(), holder)).rowcount

    def release(self, holder: str) -> None:
        with self._database.write() as connection:
            connection.execute("DELETE FROM leases WHERE holder = ?", (holder,))

    def mark_changed(self, resource: str) -> None:
        with self._database.write() as connection:
            connection.execute("INSERT OR IGNORE INTO changed VALUES (?)", (resource,))

    def mark_reset(self, resource: str) -> None:
        with self._database.write() as connection:
            connection.execute("DELETE FROM changed WHERE resource = ?", (resource,))

    def changed(self) -> set[str]:
        return {row["resource"] for row in self._database.rows("SELECT resource FROM changed")}

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _live(self, connection: sqlite3.Connection) -> list[sqlite3.Row]:
        live = []
        for lease in connection.execute("SELECT rowid, * FROM leases").fetchall():
            if abs(self._wall_clock() - lease["renewed"]) > LAPSE_SECONDS or _is_dead(lease):
                connection.execute("DELETE FROM leases WHERE rowid = ?", (lease["rowid"],))
            else:
                live.append(lease)
        return live


def _is_dead(lease: sqlite3.Row) -> bool:
    if lease["host"] != socket.gethostname():
        return False
    try:
        process = psutil.Process(lease["pid"])
        # A process born at another time only has the same number.
        return process.status() == psutil.STATUS_ZOMBIE or bool(
            abs(process.create_time() - lease["born"]) > 5
        )
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False
