"""The one way to write a file about people that is not part of the record.

It is written out of sight, entered in the register, and only then put in its place, readable by its owner
alone. So a withdrawal finds it and a backup leaves it out, also after a kill or a move.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from sessions.copies.register import is_study, note_copy
from sessions.copies.scratch import folder_in
from sessions.errors import StudyError
from sessions.files.private import make_all_private
from sessions.files.text import writing
from sessions.people.person import Tombstone
from sessions.study import Study


class WithdrawnMeanwhileError(StudyError):
    """The output may hold someone who has just withdrawn, and was not kept."""


@contextmanager
def output_file(
    study: Study, what: str, path: Path, player_ids: Collection[str] | None = None
) -> Iterator[Path]:
    """Gives a draft that becomes `path`. Files that are written beside the draft end up beside `path`.

    `what` names it for the coordinator. By default it is about everyone in the study.
    """
    with _output(study, what, path, path.parent, player_ids) as drafts:
        yield drafts / path.name
        for file in filter(Path.is_file, drafts.iterdir()):
            with file.open("ab") as written:
                os.fsync(written.fileno())


@contextmanager
def output_folder(study: Study, what: str, folder: Path) -> Iterator[Path]:
    """Gives an empty folder, whose files are then added to `folder`."""
    with _output(study, what, folder, folder, None) as drafts:
        yield drafts


@contextmanager
def _output(
    study: Study, what: str, place: Path, folder: Path, player_ids: Collection[str] | None
) -> Iterator[Path]:
    withdrawn = Tombstone.all(study).keys()
    with writing(place):
        folder.mkdir(parents=True, exist_ok=True)
        note_copy(study, what, place, player_ids)
        with folder_in(folder) as drafts:
            yield drafts
            make_all_private(drafts)
            # A pack's folder is known by its record, and its other files are the same as the study's own.
            tops = [top for top in drafts.iterdir() if not is_study(top)]
            files = [one for top in tops for one in (top, *top.rglob("*")) if one.is_file()]
            note_copy(
                study, what, place, player_ids, {folder / one.relative_to(drafts): one for one in files}
            )
            gone = Tombstone.all(study).keys() - withdrawn
            if gone if player_ids is None else gone & set(player_ids):
                raise WithdrawnMeanwhileError(
                    f"Someone withdrew while {place} was being written; repeat this command."
                )
            _move_in(drafts, folder)


def _move_in(drafts: Path, folder: Path) -> None:
    for draft in sorted(drafts.iterdir()):
        target = folder / draft.name
        if draft.is_dir() and target.is_dir():
            _move_in(draft, target)
        else:
            with writing(target):
                draft.replace(target)
