"""The people who were invited, under their pseudonyms."""

from sessions.errors import StudyError
from sessions.players import Player
from sessions.records import Record
from sessions.runs import Purpose
from sessions.study import Study

PILOT = "pilot"
WITHDRAWAL = "withdrawal"


def participants(study: Study) -> list[Player]:
    return [player for player in study.players.all() if player.kind == "human" and not player.is_guest]


def is_pilot(player: Player) -> bool:
    return bool(player.settings.get(PILOT))


def assigned_purpose(player: Player) -> Purpose:
    return "pilot" if is_pilot(player) else "scored"


def find_by_pseudonym(study: Study, pseudonym: str) -> Player | None:
    wanted = pseudonym.strip().casefold()
    return next((player for player in participants(study) if player.name.casefold() == wanted), None)


def find_tombstone(study: Study, pseudonym: str) -> Record | None:
    wanted, tombstones = pseudonym.strip().casefold(), study.records.latest_by_key(WITHDRAWAL).values()
    return next((one for one in tombstones if one.data["player"].casefold() == wanted), None)


def require_pseudonym(study: Study, pseudonym: str) -> Player:
    if player := find_by_pseudonym(study, pseudonym):
        return player
    if find_tombstone(study, pseudonym):
        raise StudyError(f"{pseudonym} has withdrawn, and only their hours are left; name someone else.")
    raise StudyError(f"This study has no participant {pseudonym!r}; `humanbase study status` lists them.")
