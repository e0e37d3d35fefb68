"""One participant's copy of a study, for their own computer, and the zip file that they send back."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from string import Template

from sessions.copies.backup import write_archive, zip_study
from sessions.copies.merge_sources import RETURN_PREFIX
from sessions.copies.outputs import output_file
from sessions.copies.pack_mark import PackMark
from sessions.copies.register import KEPT_BACKUPS, PACK, CopyNote
from sessions.copies.run_history import copy_files, copy_run
from sessions.copies.scratch import scratch_folder
from sessions.errors import StorageError, StudyError
from sessions.people.payments import PAY_KINDS
from sessions.people.person import Tombstone
from sessions.people.rulings import Exclusion
from sessions.protocol import benchmarks
from sessions.record.players import Player
from sessions.record.records import ORIGIN, Fact
from sessions.record.restored import BackupMark
from sessions.study import PROTOCOL_FILE, Study

INSTRUCTIONS_FILE = "READ-ME-FIRST.txt"
# The kinds of record that are only the coordinator's business. A benchmark adds its `home_records`.
_STAYS_AT_HOME = (
    CopyNote.kind,
    ORIGIN,
    Tombstone.kind,
    Exclusion.kind,
    "dismissal",
    "look",
    *PAY_KINDS,
    BackupMark.kind,
    KEPT_BACKUPS,
)


@dataclass(frozen=True)
class Unsupervised(Fact):
    """Under the id of a run that was played, wholly or in part, on a pack."""

    kind = "unsupervised"


def pack(study: Study, player: Player, target: Path, protocol: str, files: Iterable[Path] = ()) -> None:
    """Write a folder, or a zip file if so named, with this protocol, its files and one person's rows."""
    if target.exists():
        raise StudyError(f"{target} already exists; name a new place for the pack.")
    with scratch_folder(study) as scratch, output_file(study, PACK, target, [player.id]) as draft:
        folder = scratch / "pack"
        folder.mkdir()
        _copy_protocol_files(study, files, folder)
        (folder / PROTOCOL_FILE).write_text(protocol, encoding="utf-8")
        # Notepad and other simple editors need the byte-order mark and these line ends.
        (folder / INSTRUCTIONS_FILE).write_text(_instructions(study, player), "utf-8-sig", newline="\r\n")
        if CopyNote.latest(study, str(target.resolve())) is None:
            raise StorageError(f"{study.folder} cannot be written to, and a study must remember its packs.")
        study.protocol.record_version(study.records)
        with Study.create(folder) as copy:
            _copy_rows(study, copy, player)
            PackMark().add(copy, player.id, player.id)
            if target.suffix.lower() == ".zip":
                zip_study(copy, draft, scratch)
                return
        shutil.move(folder, draft)


def write_return(study: Study, player: Player) -> Path:
    """In a pack: all that was played so far, as the file to send back. It replaces an earlier one."""
    target = study.folder / _return_name(player)
    write_archive(study, target, "file to send back")
    return target


def _return_name(player: Player) -> str:
    return f"{RETURN_PREFIX}{player.name}.zip"


def _instructions(study: Study, player: Player) -> str:
    page = (resources.files("sessions.copies") / INSTRUCTIONS_FILE).read_text(encoding="utf-8")
    return Template(page).substitute(
        title=study.protocol.title,
        pseudonym=player.name,
        contact=study.protocol.contact or "the person who invited you",
        file=_return_name(player),
    )


def _copy_protocol_files(study: Study, files: Iterable[Path], folder: Path) -> None:
    for file in files:
        path = (study.folder / file).resolve()
        if not path.is_relative_to(study.folder):
            raise StudyError(f"The protocol names {file}, outside the study; move it into {study.folder}.")
        there = folder / path.relative_to(study.folder)
        there.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, there)


def _copy_rows(study: Study, copy: Study, player: Player) -> None:
    rows, insert = study.database.rows, copy.database.insert
    in_study = filter(None, map(benchmarks.load, study.protocol.tables))
    at_home = {*_STAYS_AT_HOME, *(kind for benchmark in in_study for kind in benchmark.home_records)}
    with study.database.snapshot(), copy.database.write() as connection:
        study.players.get(player.id)
        connection.execute("DELETE FROM study")
        connection.execute("DELETE FROM records")
        insert("study", rows("SELECT * FROM study"))
        insert("players", rows("SELECT * FROM players WHERE id = ?", (player.id,)))
        theirs = rows("SELECT * FROM records WHERE coalesce(player_id, ?) = ?", (player.id, player.id))
        insert("records", (row for row in theirs if row["kind"] not in at_home))
        for run in study.runs.find(player_id=player.id):
            copy_run(study, copy, run.id)
            copy_files(study.artifacts(run.id), copy.artifacts(run.id))
