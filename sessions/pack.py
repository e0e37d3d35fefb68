"""One participant's copy of a study, for their own computer."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from sessions.copies import COPY, note_copy, write_archive
from sessions.errors import StudyError
from sessions.merge import copy_files, copy_run, insert_rows
from sessions.people import WITHDRAWAL
from sessions.players import Player
from sessions.study import PROTOCOL_FILE, Study


def pack(study: Study, player: Player, target: Path, protocol: str, files: Iterable[Path] = ()) -> None:
    """Write a folder, or a zip file if so named, with this protocol, its files and one person's rows."""
    if target.exists():
        raise StudyError(f"{target} already exists; name a new place for the pack.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".humanbase-") as scratch:
        folder = Path(scratch, "pack")
        folder.mkdir()
        _copy_protocol_files(study, files, folder)
        (folder / PROTOCOL_FILE).write_text(protocol, encoding="utf-8")
        with Study.create(folder) as copy:
            _copy_rows(study, copy, player)
            if target.suffix.lower() == ".zip":
                write_archive(copy, target)
        if not target.exists():
            folder.rename(target)
    note_copy(study, "pack", target, [player.id])


def _copy_protocol_files(study: Study, files: Iterable[Path], folder: Path) -> None:
    for file in files:
        path = (study.folder / file).resolve()
        if not path.is_relative_to(study.folder):
            raise StudyError(f"The protocol names {file}, outside the study; move it into {study.folder}.")
        there = folder / path.relative_to(study.folder)
        there.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, there)


def _copy_rows(study: Study, copy: Study, player: Player) -> None:
    rows = study.database.rows
    with study.database.snapshot(), copy.database.write() as connection:
        connection.execute("DELETE FROM study")
        insert_rows(copy, "study", rows("SELECT * FROM study"))
        insert_rows(copy, "players", rows("SELECT * FROM players WHERE id = ?", (player.id,)))
        theirs = "SELECT * FROM records WHERE player_id = ? OR (player_id IS NULL AND kind NOT IN (?, ?))"
        insert_rows(copy, "records", rows(theirs, (player.id, COPY, WITHDRAWAL)))
        for run in study.runs.find(player_id=player.id):
            copy_run(study, copy, run.id)
            copy_files(study.artifacts(run.id), copy.artifacts(run.id))
