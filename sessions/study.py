"""A study: a folder with a protocol, a record and artifacts."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import Self

from filelock import FileLock

from sessions.errors import StudyError
from sessions.files.private import hand_back, is_exposed, make_all_private, make_private
from sessions.files.text import home_expanded
from sessions.files.toml import mistake
from sessions.protocol.protocol import Protocol, keep_out_of_git, read_protocol
from sessions.protocol.starter_files import write_starter_files
from sessions.record.migration import create_database, open_database
from sessions.record.players import Player, Players
from sessions.record.records import Records
from sessions.record.runs import Conditions, Purpose, Run, Runs
from sessions.record.values import Json

# The distribution takes its version from here.
VERSION = "0.1.0"
PROTOCOL_FILE = "study.toml"
DATABASE_FILE = "study.db"


class Study:
    """An open study. `Study(folder)` opens one that exists and `Study.create(folder)` makes one."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = home_expanded(folder).resolve()
        missing = [name for name in (PROTOCOL_FILE, DATABASE_FILE) if not (self.folder / name).is_file()]
        if missing:
            raise StudyError(
                f"{folder} is not a study (it has no {' or '.join(missing)}); "
                "check the name, or make one with `humanbase study init`."
            )
        # As earlier releases left every study.
        self.was_exposed = is_exposed(self.folder / DATABASE_FILE)
        self._keep_private()
        self.database = open_database(self.folder / DATABASE_FILE)
        self.players = Players(self.database)
        self.runs = Runs(self.database)
        self.records = Records(self.database)
        self._versioned: tuple[object, str] = None, ""

    def _keep_private(self) -> None:
        """The folder's mode covers all that is in it, also files that other programs save there."""
        artifacts = self.folder / "artifacts"
        make_private(self.folder)
        if is_exposed(artifacts):
            make_all_private(artifacts)
        if self.was_exposed:
            for path in self.folder.glob(f"{DATABASE_FILE}*"):
                make_private(path)

    @classmethod
    def create(cls, folder: Path | str, *, exist_ok: bool = False, benchmarks: Sequence[str] = ()) -> Self:
        """Make a study, keeping any protocol that is already in the folder. A new one suits `benchmarks`."""
        folder = home_expanded(folder)
        try:
            (folder / "artifacts").mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(folder / "artifacts" / ".creating"):
                if (folder / DATABASE_FILE).exists() and (folder / PROTOCOL_FILE).exists() and not exist_ok:
                    raise StudyError(f"{folder} is already a study; use it as it is, or name a new folder.")
                write_starter_files(folder, benchmarks)
                keep_out_of_git(folder)
                if not (folder / DATABASE_FILE).exists():
                    create_database(folder / DATABASE_FILE)
        except OSError as error:
            raise StudyError(
                f"Cannot make a study in {folder} ({error.strerror}); name a folder that you may write to."
            ) from None
        return cls(folder)

    @cached_property
    def id(self) -> str:
        """Shared by every copy of this study."""
        return str(self.database.rows("SELECT id FROM study")[0]["id"])

    @cached_property
    def protocol(self) -> Protocol:
        return read_protocol(self.folder / PROTOCOL_FILE, self.benchmarks_on_record)

    def benchmarks_on_record(self) -> list[str]:
        """Those that anyone has played or has been invited to."""
        sql = """SELECT benchmark FROM conditions UNION SELECT json_extract(value, '$.benchmark')
            FROM records, json_each(data, '$.parts') WHERE kind = 'assignment' ORDER BY 1"""
        return [name for (name,) in self.database.rows(sql)]

    def mistake(self, key: str, problem: object) -> StudyError:
        """The error for a key of the protocol whose value turned out to be wrong. It names the line."""
        return mistake(self.folder / PROTOCOL_FILE, key, str(problem))

    def lock(self, purpose: str, *, wait: bool = True) -> AbstractContextManager[object]:
        """Keeps out other commands with this purpose, but no player. Without `wait`: `TimeoutError`."""
        return FileLock(self.folder / "artifacts" / f".{purpose}", blocking=wait)

    def artifacts(self, run_id: str) -> Path:
        """Where a run's trace and screenshots go. The folder may not exist yet."""
        return self.folder / "artifacts" / run_id

    def start_run(
        self,
        player: Player,
        item: str,
        conditions: Conditions,
        purpose: Purpose,
        *,
        provenance: Json | None = None,
        retry_of: str | None = None,
        ordinal: int | None = None,
    ) -> Run:
        """Add an open run under today's protocol and program version."""
        with self.database.write():
            return self.runs.start(
                player,
                item,
                conditions,
                purpose,
                provenance={"program": VERSION, **(provenance or {})},
                protocol_version=self._protocol_version(),
                retry_of=retry_of,
                ordinal=ordinal,
            )

    def _protocol_version(self) -> str:
        """Working it out is slow beside a short run. The record is asked, since a commit may have failed."""
        protocol, version = self._versioned
        if protocol is not self.protocol or not self.database.has("records", kind="protocol", key=version):
            version = self.protocol.record_version(self.records)
            self._versioned = self.protocol, version
        return version

    def close(self) -> None:
        self.database.close()
        hand_back(self.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
