"""Remember where data left the study, and find those copies again after they or the study have moved."""

import hashlib
import os
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from sessions.errors import StorageError, StudyError
from sessions.files.private import make_all_private
from sessions.people.payments import PAY_FILES
from sessions.protocol import benchmarks
from sessions.record.records import Fact
from sessions.record.schema import APPLICATION_ID
from sessions.study import DATABASE_FILE, PROTOCOL_FILE, Study

BACKUP = "backup"
PACK = "pack"
EXPORT = "export"
RECORD = "copy of the record"
KEPT_BACKUPS = "kept_backups"
SCRATCH_PREFIX = ".humanbase-"

# For an export of an earlier release that did not list its files. Each benchmark names its own.
_TABLE_FILES = r"(players|runs|events|answers|hours|conditions|dictionary)\.(csv|jsonl)|study\.xlsx"
_WORKING_FILES = re.compile(
    r"(study|identities)\.db(-wal|-shm|-journal)?|artifacts/\..*"
    rf"|(.*/)?(\.[^/]*\.partial|{re.escape(SCRATCH_PREFIX)}[^/]*)"
)


@dataclass(frozen=True)
class CopyNote(Fact):
    """Kept under the copy's full path. `relative` and `files` start from the study's folder.

    `signatures` identify the files wherever they are. Earlier releases made `unlisted` exports.
    """

    kind = "copy"
    what: str
    players: list[str]
    relative: str | None = None
    files: list[str] = field(default_factory=list)
    signatures: list[str] = field(default_factory=list)
    unlisted: int = 1

    def places(self, study: Study) -> list[Path]:
        """Where it is now. A copy in the study's folder, or beside it, may have moved with the study."""
        noted = Path(self.key)
        if self.relative is not None:
            moved = [Path(os.path.normpath(study.folder / self.relative))]
        else:
            # The first release did not note where the study was, so take the longest end that fits.
            old_homes = [old for old in (noted, *noted.parents) if not old.exists() or is_study(old)]
            tails = [study.folder / noted.relative_to(old) for old in reversed(old_homes)]
            moved = [place for place in tails if os.path.exists(place)][:1]  # noqa: PTH110
            if moved == [study.folder] and not (self.what == EXPORT and _looks_exported(study.folder)):
                moved = []
        return [place for place in dict.fromkeys([*moved, noted]) if os.path.exists(place)]  # noqa: PTH110

    def files_at(self, study: Study, place: Path) -> list[Path]:
        listed = [study.folder / name for name in self.files]
        if self.what == EXPORT:
            return listed + (_exported_files(place) if self.unlisted else [])
        tables = [place.with_name(f"{place.stem}-table.{end}") for end in ("md", "tex") if place.name]
        return [*listed, *(tables if self.what == "report" else ()), *([place] if place.is_file() else ())]


@dataclass(frozen=True)
class Copy:
    what: str
    path: Path


def _exported_files(folder: Path) -> list[Path]:
    own = (benchmarks.load(name).unlisted_exports for name in benchmarks.built_in())
    names = re.compile("|".join(filter(None, [_TABLE_FILES, *own])))
    found = [*folder.glob("*"), *folder.glob("*/*/*")]
    return [path for path in found if names.fullmatch(path.relative_to(folder).as_posix())]


def _looks_exported(folder: Path) -> bool:
    """A table such as runs.csv may be the user's own, and an export of tables always has its dictionary."""
    return any(path.suffix != ".csv" or path.stem == "dictionary" for path in _exported_files(folder))


def is_study(folder: Path) -> bool:
    return os.path.isfile(folder / DATABASE_FILE) and os.path.isfile(folder / PROTOCOL_FILE)  # noqa: PTH113


def note_copy(
    study: Study,
    what: str,
    path: Path,
    player_ids: Collection[str] | None = None,
    files: Mapping[Path, Path] | None = None,
) -> None:
    """By default the copy holds everyone who is in the study now. To write one, use `copies.outputs`.

    `files` has the place of each of its files, and where that file can be read now.
    """
    if player_ids is None:
        player_ids = [row["id"] for row in study.database.rows("SELECT id FROM players WHERE kind = 'human'")]
    path, files = path.resolve(), files or {}
    places = [one.resolve() for one in files]
    inside = [one.relative_to(study.folder).as_posix() for one in places if one.is_relative_to(study.folder)]
    earlier = CopyNote.latest(study, str(path)) or CopyNote("", [], unlisted=0)
    note = CopyNote(
        what,
        sorted({*player_ids, *earlier.players}),
        files=sorted({*inside, *earlier.files}),
        signatures=sorted({*filter(None, map(_signature, files.values())), *earlier.signatures}),
        unlisted=earlier.unlisted if what == EXPORT else 0,
    )
    # Windows has no relative path to another drive.
    with suppress(ValueError):
        note = replace(note, relative=Path(os.path.relpath(path, study.folder)).as_posix())
    if note != earlier:
        # A read-only study can still be copied out.
        with suppress(StorageError):
            note.add(study, str(path))


def adopt_earlier_copies(study: Study) -> None:
    """Earlier releases left backups and packs readable by all, and did not note every file's signature."""
    for note in CopyNote.all(study).values():
        for place in note.places(study):
            if note.what in (BACKUP, PACK):
                make_all_private(place)
            elif place.is_file() and not note.signatures and not _holds_a_record(place):
                note_copy(study, note.what, place, note.players, {place: place})


def packed_player_ids(study: Study) -> set[str]:
    """Everyone for whom a pack was ever made, also where its path was later used for something else."""
    sql = """SELECT DISTINCT value FROM records, json_each(data, '$.players')
        WHERE kind = ? AND json_extract(data, '$.what') = ?"""
    return {player_id for (player_id,) in study.database.rows(sql, (CopyNote.kind, PACK))}


def survey(study: Study) -> Iterator[tuple[Path, CopyNote | None]]:
    """Each file in the study's folder, with None if it is the study's or the user's own.

    A copy is known by where it was written or else by its content. A study's folder counts as one file.
    """
    notes = CopyNote.all(study).values()
    by_signature = {signature: note for note in notes for signature in note.signatures}
    by_path = {
        path: note
        for note in notes
        for place in note.places(study)
        if place.is_relative_to(study.folder)
        for path in note.files_at(study, place)
    }
    for path in _walk(study, study.folder, set()):
        if path.is_relative_to(study.folder / "artifacts"):
            yield path, None
        elif path.is_dir() or (path not in by_path and _holds_a_record(path)):
            yield path, CopyNote(RECORD, []) if is_study(path) or path.is_file() else None
        else:
            yield path, by_path.get(path) or by_signature.get(_signature(path))


def _walk(study: Study, folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Files, and the folders that are studies or belong to a tool. Links are followed, once."""
    seen.add(folder.resolve())
    try:
        paths = sorted(folder.iterdir())
    except FileNotFoundError:
        return
    except OSError as error:
        raise StudyError(
            f"Cannot look into {folder} ({error.strerror}); check that you may read it."
        ) from None
    for path in paths:
        name = path.relative_to(study.folder).as_posix()
        # A list that came back with a backup might be paid again.
        if _WORKING_FILES.fullmatch(name) or name in PAY_FILES:
            continue
        # Opening the live database as a file would cost this process its locks on it.
        if path.is_symlink() and (
            path.resolve() in seen or study.database.path.is_relative_to(path.resolve())
        ):
            continue
        if path.is_file() or is_study(path) or path.name == ".git" or (path / "pyvenv.cfg").exists():
            yield path
        elif path.is_dir() and path.resolve() not in seen:
            yield from _walk(study, path, seen)


def _start(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError:
        return b""


def _signature(path: Path) -> str:
    start = _start(path, 65_536)
    return f"{path.stat().st_size}-{hashlib.sha256(start).hexdigest()[:12]}" if start else ""


def _holds_a_record(path: Path) -> bool:
    """Whether it is a study's database, under any name, or a zip file with one in it."""
    start = _start(path, 72)
    if start.startswith(b"PK"):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return any(
                PurePosixPath(name.replace("\\", "/")).name == DATABASE_FILE for name in archive.namelist()
            )
    return start.startswith(b"SQLite format 3") and start[68:] == APPLICATION_ID.to_bytes(4)
