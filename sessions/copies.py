"""Copies of a study: making a backup, reading someone else's, and remembering where each one went."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sessions.database import Database
from sessions.errors import StorageError, StudyError
from sessions.files import replacing
from sessions.study import DATABASE_FILE, PROTOCOL_FILE, Study

COPY = "copy"


@dataclass(frozen=True)
class Copy:
    what: str
    path: Path


def note_copy(study: Study, what: str, path: Path, player_ids: list[str] | None = None) -> None:
    """Note a backup, pack, export or report. By default it holds everyone who is in the study now."""
    if player_ids is None:
        player_ids = [player.id for player in study.players.all() if player.kind == "human"]
    place = str(path.resolve())
    earlier = study.records.latest(COPY, place)
    data = {"what": what, "players": sorted({*player_ids, *(earlier.data["players"] if earlier else ())})}
    if earlier is None or earlier.data != data:
        # A read-only study can still be copied out.
        with suppress(StorageError):
            study.records.add(COPY, place, data)


def copies_holding(study: Study, player_id: str) -> list[Copy]:
    noted = [
        Copy(record.data["what"], Path(place))
        for place, record in study.records.latest_by_key(COPY).items()
        if player_id in record.data["players"]
    ]
    upgrades = sorted(study.folder.glob(f"{DATABASE_FILE}.format-*"))
    return noted + [Copy("backup from an upgrade", path) for path in upgrades]


def back_up(study: Study, target: Path) -> None:
    """Archive the whole study, safely while people play. Unzipping the file restores it."""
    if target.exists():
        raise StudyError(f"{target} already exists; name a new file, so that no backup is lost.")
    write_archive(study, target)
    note_copy(study, "backup", target)


def write_archive(study: Study, target: Path) -> None:
    with (
        replacing(target, durable=True) as draft,
        tempfile.TemporaryDirectory(dir=target.parent, prefix=".humanbase-") as scratch,
    ):
        database = Path(scratch, DATABASE_FILE)
        study.database.copy_to(database)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.write(database, DATABASE_FILE)
            # An attempt that ends meanwhile replaces its journal with a trace, so look a second time.
            for _ in range(2):
                for name in sorted(_own_files(study) - set(archive.namelist())):
                    with suppress(FileNotFoundError):
                        archive.write(study.folder / name, name)


def _own_files(study: Study) -> set[str]:
    """Not the exports, packs and backups that lie in the folder: they may hold someone who has withdrawn."""
    copies = [Path(place) for place in study.records.latest_by_key(COPY) if Path(place) != study.folder]
    copies = [place for place in copies if place.is_relative_to(study.folder)]
    names = (
        path.relative_to(study.folder)
        for path in study.folder.rglob("*")
        if path.is_file() and not any(path.is_relative_to(copy) for copy in copies)
    )
    return {
        name.as_posix()
        for name in names
        if not name.parts[0].startswith(DATABASE_FILE) and not any(part[0] == "." for part in name.parts)
    }


@contextmanager
def opened_copy(source: Path) -> Iterator[tuple[Study, Path]]:
    """A study folder or archive opened as a copy, so that the original never changes; and its artifacts."""
    with tempfile.TemporaryDirectory(prefix="humanbase-") as scratch:
        if source.is_file() and source.name != DATABASE_FILE:
            folder = _unzip(source, Path(scratch, "unzipped"))
        else:
            folder = source.parent if source.is_file() else source
        if not (folder / DATABASE_FILE).is_file():
            raise StudyError(f"{source} holds no study; name a study's folder, pack or backup.")
        with closing(Database(folder / DATABASE_FILE)) as original:
            original.copy_to(Path(scratch, DATABASE_FILE))
        Path(scratch, PROTOCOL_FILE).touch()
        try:
            copy = Study(scratch)
        except StudyError as error:
            raise StudyError(str(error).replace(str(Path(scratch).resolve()), str(source))) from None
        with copy:
            yield copy, folder / "artifacts"


def _unzip(source: Path, target: Path) -> Path:
    try:
        with zipfile.ZipFile(source) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
            if size > shutil.disk_usage(target.parent).free:
                raise StudyError(
                    f"{source} unpacks to more than the free disk space; free some and try again."
                )
            archive.extractall(target)
    except (zipfile.BadZipFile, RuntimeError, EOFError) as error:
        raise StudyError(
            f"{source} is a damaged or password-protected zip file ({error}); ask for it again."
        ) from None
    # People zip the folder as often as its contents.
    found = sorted(target.rglob(DATABASE_FILE), key=lambda path: len(path.parts))
    return found[0].parent if found else target
