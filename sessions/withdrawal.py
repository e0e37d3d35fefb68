"""The one deletion: erase a person, and leave a tombstone with the hours owed."""

import shutil

from sessions.errors import StorageError
from sessions.players import Player
from sessions.records import Record
from sessions.study import Study

WITHDRAWAL = "withdrawal"


def withdraw(study: Study, player: Player, seconds_owed: float) -> Record:
    with study.database.write():
        runs = [run.id for run in study.runs.find(player_id=player.id)]
        pilot = bool(player.settings.get("pilot"))
        tombstone = {"player": player.name, "seconds": seconds_owed, "pilot": pilot, "runs": runs}
        record = study.records.add(WITHDRAWAL, player.id, tombstone)
        delete_player(study, player.id)
    scrub_files(study)
    return record


def delete_player(study: Study, player_id: str) -> None:
    """Runs, events and records follow their player."""
    with study.database.write() as connection:
        connection.execute("DELETE FROM players WHERE id = ?", (player_id,))


def find_tombstone(study: Study, pseudonym: str) -> Record | None:
    tombstones = study.records.latest_by_key(WITHDRAWAL).values()
    return next((one for one in tombstones if one.data["player"].casefold() == pseudonym.casefold()), None)


def scrub_files(study: Study) -> None:
    """Clear the files of all that tombstones cover. It is safe to repeat, and so finishes one cut short."""
    for player_id in study.records.latest_by_key(WITHDRAWAL):
        for tombstone in study.records.history(WITHDRAWAL, player_id):
            run_ids = set(tombstone.data.get("runs", ()))
            for folder in (study.folder / "artifacts").glob("*"):
                if folder.name in run_ids:
                    shutil.rmtree(folder)
    # Deleted rows linger in the write-ahead log, and in pages that were reshuffled before the deletion.
    study.database.rows("VACUUM")
    if study.database.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0]["busy"]:
        raise StorageError(
            "The rows are deleted, but another program is reading the record, so traces of them remain in "
            "its files; close that program and repeat this command."
        )
