"""Bring a copy of a study home. Nothing is overwritten, and repeating it changes nothing."""

import shutil
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from sessions.copies import COPY, note_copy, opened_copy
from sessions.errors import StudyError
from sessions.files import replacing
from sessions.hours import payable_parts
from sessions.people import WITHDRAWAL, Tombstone, participants
from sessions.runs import Run
from sessions.study import Study
from sessions.withdrawal import clear_traces, erase


@dataclass
class MergeReport:
    runs_added: int = 0
    scripted_runs_added: int = 0
    runs_extended: int = 0
    runs_known: int = 0
    records_added: int = 0
    files_added: int = 0
    withdrawn: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)


def merge(home: Study, source: Path, *, other_study: bool = False) -> MergeReport:
    """Another study's machine runs are welcome; its participants only with `other_study`."""
    with opened_copy(source) as (copy, artifacts):
        people = participants(copy)
        if copy.id != home.id and people and not other_study:
            raise StudyError(
                f"{source} is a different study, with participants of its own; "
                "add --other-study if they really belong here."
            )
        merger = _Merger(home, copy)
        with home.database.write():
            withdrawn = merger.take_tombstones()
            merger.take_players(withdrawn)
            in_step = [
                run.id for run in copy.runs.find() if run.player_id not in withdrawn and merger.take(run)
            ]
            merger.take_records()
            if source.resolve() != home.folder:
                note_copy(home, "merged copy", source, [person.id for person in people])
        # Files follow the rows, so that a merge cut short leaves none that a withdrawal would miss.
        for run_id in in_step:
            merger.report.files_added += copy_files(artifacts / run_id, home.artifacts(run_id))
        if withdrawn:
            clear_traces(home)
        return merger.report


class _Merger:
    def __init__(self, home: Study, copy: Study) -> None:
        self._home = home
        self._copy = copy
        self.report = MergeReport()

    def take_tombstones(self) -> set[str]:
        """A tombstone on either side wins, and owes the time that either side knows of."""
        home, copy = self._home, self._copy
        theirs = copy.database.rows("SELECT * FROM records WHERE kind = ?", (WITHDRAWAL,))
        insert_rows(home, "records", theirs)
        tombstones = Tombstone.all(home)
        for player_id, tombstone in tombstones.items():
            sides = [(side, player) for side in (home, copy) if (player := side.players.find(player_id))]
            if sides:
                erase(home, sides[0][1], *(payable_parts(side, player) for side, player in sides))
                self.report.withdrawn.append(tombstone.player)
        return set(tombstones)

    def take_players(self, withdrawn: set[str]) -> None:
        for row in self._copy.database.rows("SELECT * FROM players"):
            if row["id"] not in withdrawn and self._home.players.find(row["id"]) is None:
                name = self._home.players.free_name(row["name"], row["id"])
                insert_rows(self._home, "players", [{**dict(row), "name": name}])

    def take(self, run: Run) -> bool:
        """Add or extend one run, and say whether home now has the very same one."""
        if not run.id.isalnum():
            raise StudyError(f"The copy has a run with the malformed id {run.id!r}; ask for it again.")
        if self._home.database.row("SELECT 1 FROM runs WHERE id = ?", (run.id,)) is None:
            return self._add(run)
        ours = [tuple(row) for row in event_rows(self._home, run.id)]
        theirs = [tuple(row) for row in event_rows(self._copy, run.id)]
        if ours == theirs[: len(ours)] and len(theirs) > len(ours):
            copy_run(self._copy, self._home, run.id)
            self.report.runs_extended += 1
            return True
        if theirs == ours[: len(theirs)]:
            self.report.runs_known += 1
        else:
            self.report.conflicts.append(
                f"Run {run.id} of {self._home.players.get(run.player_id).name} went on differently in the "
                "two copies. The one here is unchanged; keep the other copy."
            )
        return ours == theirs

    def _add(self, run: Run) -> bool:
        player = self._home.players.get(run.player_id)
        twins = self._home.runs.find(
            player_id=player.id, item=run.item, conditions=run.conditions, purpose=run.purpose
        )
        # A scripted policy plays a seed the same way everywhere, so a second run would only double it.
        if player.kind == "policy" and any(twin.status == "finished" for twin in twins):
            self.report.runs_known += 1
            return False
        theirs = {own.id for own in self._copy.runs.find(player_id=player.id, item=run.item)}
        unknown_there = [twin.id for twin in twins if twin.id not in theirs]
        if player.kind == "human" and run.purpose == "scored" and unknown_there:
            self.report.conflicts.append(
                f"{player.name} played item {run.item} in both copies, as runs {unknown_there[0]} and "
                f"{run.id}. Both are kept, and only the one begun first counts."
            )
        copy_run(self._copy, self._home, run.id)
        self.report.runs_added += 1
        self.report.scripted_runs_added += player.kind == "policy"
        return True

    def take_records(self) -> None:
        players = {player.id for player in self._home.players.all()}
        same_study = self._copy.id == self._home.id
        wanted = [
            row
            for row in self._copy.database.rows("SELECT * FROM records WHERE kind != ?", (COPY,))
            # Another study's own choices, such as its market, must not become this one's.
            if row["player_id"] in players
            or (not row["player_id"] and (same_study or row["kind"] == "protocol"))
        ]
        self.report.records_added = insert_rows(self._home, "records", wanted)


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


def copy_files(source: Path, target: Path) -> int:
    """Copy the files that are missing or, like a journal that went on, longer. Count them."""
    copied = 0
    for path in sorted(source.rglob("*")):
        there = target / path.relative_to(source)
        if path.is_symlink() or not path.is_file():
            continue
        if not there.exists() or there.stat().st_size < path.stat().st_size:
            with replacing(there) as draft:
                shutil.copyfile(path, draft)
            copied += 1
    return copied
