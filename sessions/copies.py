"""Remember where data left the study, so that a withdrawal can name those places."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from sessions.errors import StorageError
from sessions.study import DATABASE_FILE, Study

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
        with contextlib.suppress(StorageError):
            study.records.add(COPY, place, data)


def copies_holding(study: Study, player_id: str) -> list[Copy]:
    noted = [
        Copy(record.data["what"], Path(place))
        for place, record in study.records.latest_by_key(COPY).items()
        if player_id in record.data["players"]
    ]
    upgrades = sorted(study.folder.glob(f"{DATABASE_FILE}.format-*"))
    return noted + [Copy("backup from an upgrade", path) for path in upgrades]
