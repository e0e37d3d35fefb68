"""A whole study as one zip file, and a private copy of someone else's study to read from."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sessions.copies import note_copy
from sessions.database import Database
from sessions.errors import StudyError
from sessions.study import DATABASE_FILE, PROTOCOL_FILE, Study
from sessions.values import new_id

_BACKUP_MARK = b"humanbase study"


def back_up(study: Study, target: Path) -> None:
    """Archive the whole study, safely while people play. Unzipping the file restores it."""
    if target.exists():
        raise StudyError(f"{target} already exists; name a new file, so that no backup is lost.")
    write_archive(study, target)
    note_copy(study, "backup", target)


def write_archive(study: Study, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    files = [path for path in sorted(study.folder.rglob("*")) if _belongs_in_archive(path, study.folder)]
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".humanbase-") as scratch:
        database, draft = Path(scratch, DATABASE_FILE), Path(scratch, new_id())
        study.database.copy_to(database)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.comment = _BACKUP_MARK
            archive.write(database, DATABASE_FILE)
            for path in files:
                try:
                    archive.write(path, path.relative_to(study.folder).as_posix())
                except FileNotFoundError:
                    # A live attempt replaces its working files as it goes.
                    continue
        draft.replace(target)


def _belongs_in_archive(path: Path, folder: Path) -> bool:
    parts = path.relative_to(folder).parts
    if not path.is_file() or parts[0].startswith(DATABASE_FILE) or any(part[0] == "." for part in parts):
        return False
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as earlier:
            return earlier.comment != _BACKUP_MARK
    return True


@contextmanager
def borrowed(source: Path) -> Iterator[tuple[Study, Path]]:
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
        raise StudyError(f"{source} is not a whole, unlocked zip file ({error}); ask for it again.") from None
    # People zip the folder as often as its contents.
    found = sorted(target.rglob(DATABASE_FILE), key=lambda path: len(path.parts))
    return found[0].parent if found else target
