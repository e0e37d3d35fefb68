"""A restored backup knows that it is one, and a folder of kept backups follows withdrawals."""

import shutil
import zipfile

import pytest

from sessions import Study
from sessions.copies import backup
from sessions.copies.backup import back_up
from sessions.copies.register import note_copy
from sessions.errors import StorageError
from tests.support.participants import add_attempt, invited, set_protocol, work

REFUSED = (
    ["study", "pay"],
    ["study", "pay", "--mark-paid"],
    ["serve", "--links"],
    ["export", "--format", "dataset"],
    ["study", "pack", "--all"],
)


def restored(study, folder, *, as_released=False):
    if as_released:
        note_copy(study, "backup", folder.with_suffix(".zip"))
        shutil.copytree(study.folder, folder, ignore=shutil.ignore_patterns("study.db*"))
        study.database.copy_to(folder / "study.db")
    else:
        back_up(study, folder.with_suffix(".zip"))
        shutil.unpack_archive(folder.with_suffix(".zip"), folder)
    return folder


def contents(folder):
    archives = map(zipfile.ZipFile, folder.glob("backup-*.zip"))
    return b"".join(archive.read(name) for archive in archives for name in archive.namelist())


@pytest.mark.parametrize("as_released", [False, True])
def test_it_does_not_undo_a_payment_or_a_withdrawal(study, cli, tmp_path, as_released):
    set_protocol(study, "hourly_pay = 12")
    paid, leaver = invited(study, 2)
    work(study, paid, 60)
    older = restored(study, tmp_path / "older", as_released=as_released)
    copy = restored(study, tmp_path / "copy", as_released=as_released)
    assert "is due" in cli("study", "pay").stdout
    cli("study", "pay", "--mark-paid")
    cli("study", "withdraw", leaver.name, "--yes")

    assert "restored from a backup of 20" in cli("--study", copy, "study", "status").stderr
    cli("--study", copy, "study", "merge", older)
    for words in REFUSED:
        assert "under 2 hours old" in cli("--study", copy, *words, expect=1).stderr
    assert not (copy / "pay").exists()

    assert "now knows all up to" in cli("--study", copy, "study", "merge", study.folder).stdout
    assert "Nothing is due" in cli("--study", copy, "study", "pay").stdout
    assert leaver.name not in cli("--study", copy, "serve", "--links").stdout
    # The mark stays with its copy.
    cli("study", "merge", older, copy)
    assert "restored" not in cli("study", "status").stderr


def test_a_confirmation_settles_it_and_a_backup_of_it_starts_again(study, cli, tmp_path):
    invited(study)
    copy = restored(study, tmp_path / "copy")
    assert "Withdraw again" in cli("--study", copy, "study", "confirm-restore", stdin="n\n", expect=1).stderr
    cli("--study", copy, "study", "backup", tmp_path / "kept", "--keep", 1, expect=1)
    cli("--study", copy, "study", "confirm-restore", "--yes")
    cli("--study", copy, "serve", "--links")
    assert "nothing to confirm" in cli("--study", copy, "study", "confirm-restore").stdout
    with Study(copy) as settled:
        cli("--study", restored(settled, tmp_path / "again"), "serve", "--links", expect=1)


def test_a_study_that_was_only_moved_is_no_backup(study, cli, tmp_path):
    invited(study)
    back_up(study, tmp_path / "backup.zip")
    cli("--study", shutil.copytree(study.folder, tmp_path / "moved"), "serve", "--links")


def test_the_newest_backups_are_kept_and_a_withdrawal_reaches_them(study, cli, tmp_path, monkeypatch):
    folder, made = tmp_path / "kept", []
    person, other = invited(study, 2, benchmarks=["web"])
    add_attempt(study, person, "1", answer="the-secret")
    add_attempt(study, other, "1", answer="stays-in")
    for _ in range(4):
        cli("study", "backup", folder, "--keep", 2)
        made.append(max(folder.glob("backup-*")))
    assert sorted(folder.iterdir()) == made[2:]
    (folder / "mine.zip").write_text("The coordinator's own")

    def fails(*_):
        raise StorageError("The disk failed.")

    with monkeypatch.context() as patch:
        patch.setattr(backup, "_read_back", fails)
        cli("study", "backup", folder, "--keep", 1, expect=1)
        said = cli("study", "withdraw", person.name, "--yes").stdout
    assert ("could not be replaced" in said, str(made[3]) in said, str(made[0]) in said) == (
        True,
        True,
        False,
    )
    assert b"the-secret" in contents(folder)

    cli("--study", shutil.copytree(study.folder, tmp_path / "trial"), "study", "withdraw", person.name)
    assert made[3].exists()
    assert "are replaced by" in cli("study", "withdraw", person.name).stdout
    assert (b"the-secret" in contents(folder), b"stays-in" in contents(folder)) == (False, True)
    assert (folder / "mine.zip").exists()
