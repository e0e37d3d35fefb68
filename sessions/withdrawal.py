"""The one deletion: erase a person, and leave a tombstone with the hours owed."""

import shutil
from collections.abc import Mapping

from sessions.errors import StorageError
from sessions.hours import payable_parts
from sessions.invitation_sheet import strike_code
from sessions.people import Tombstone, is_pilot
from sessions.players import Player
from sessions.study import Study


def withdraw(study: Study, player: Player) -> Tombstone:
    with study.database.write():
        tombstone = erase(study, player, payable_parts(study, player))
    clear_traces(study)
    return tombstone


def erase(study: Study, player: Player, *more_parts: Mapping[str, float]) -> Tombstone:
    """Delete the person's rows, and make their tombstone owe all the time that anyone knows of.

    Time is kept by run and by sitting, so that what two copies of a study know adds up exactly once.
    """
    with study.database.write() as connection:
        earlier = Tombstone.history(study, player.id)
        parts: dict[str, float] = {}
        for known in [*(tombstone.parts for tombstone in earlier), *more_parts]:
            parts.update({name: max(seconds, parts.get(name, 0.0)) for name, seconds in known.items()})
        # Runs, events and records follow their player.
        connection.execute("DELETE FROM players WHERE id = ?", (player.id,))
        if earlier and earlier[-1].parts == parts:
            return earlier[-1]
        seconds = round(sum(parts.values()), 3)
        return Tombstone(player.name, is_pilot(player), seconds, parts).add(study, player.id)


def clear_traces(study: Study) -> None:
    """Clear the files of all that tombstones cover. It is safe to repeat, and so finishes one cut short."""
    tombstones = Tombstone.all(study).values()
    erased = {name for tombstone in tombstones for name in tombstone.parts}
    for folder in (study.folder / "artifacts").glob("*"):
        if folder.name in erased:
            shutil.rmtree(folder)
    # Deleted rows linger in the write-ahead log, and in pages that were reshuffled before the deletion.
    study.database.rows("VACUUM")
    if study.database.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0]["busy"]:
        raise StorageError(
            "The rows are deleted, but another program is reading the record, so traces of them remain in "
            "its files; close that program and repeat this command."
        )
    for tombstone in tombstones:
        strike_code(study, tombstone.player)
