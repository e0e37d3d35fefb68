"""A restored backup may lack payments and withdrawals. It acts on people only once that is settled."""

from datetime import UTC, datetime

from sessions.copies.pack_mark import is_pack
from sessions.errors import StudyError
from sessions.record.restored import BackupMark, last_change
from sessions.study import Study

_REMEDY = (
    "merge the study that was in use with `humanbase study merge`, or if it is lost run "
    "`humanbase study confirm-restore`."
)


def describe_restored(study: Study) -> str | None:
    """None for a study that is not a restored backup, or has been settled. A pack acts on nobody else."""
    mark = BackupMark.unsettled(study.database)
    if mark is None or is_pack(study):
        return None
    made = datetime.fromisoformat(mark.made_at)
    hours = max(0, int((datetime.now(UTC) - made).total_seconds() // 3600))
    age = f"{hours // 24} days" if hours >= 48 else f"{hours} hours" if hours >= 2 else "under 2 hours"
    return (
        f"This study was restored from a backup of {made:%Y-%m-%d %H:%M} UTC ({age} old), "
        "and lacks any later payment or withdrawal."
    )


def restored_notices(study: Study) -> list[str]:
    found = describe_restored(study)
    return [f"{found} To pay, serve or publish, first {_REMEDY}"] if found else []


def require_current(study: Study, doing: str) -> None:
    """`doing` completes "Before you ..."."""
    if found := describe_restored(study):
        raise StudyError(f"{found} Before you {doing}, {_REMEDY}")


def settle(study: Study) -> None:
    if mark := BackupMark.unsettled(study.database):
        BackupMark(mark.made_at, settled=True).put(study.database)


def catch_up(home: Study, copy: Study) -> str | None:
    """Merging a later full copy settles a restored backup. Returns the time up to which it then knows."""
    ours, theirs = BackupMark.unsettled(home.database), BackupMark.unsettled(copy.database)
    if ours is None:
        return None
    known_until = theirs.made_at if theirs else last_change(copy.database)
    if known_until < ours.made_at or (theirs and known_until == ours.made_at):
        return None
    settle(home)
    return known_until
