"""Every file that humanbase writes about a person is private, found by withdrawal and in no backup."""

import os
import re
import shutil
import stat
import subprocess
import zipfile
from pathlib import Path

import pytest

from humanbase.benchmark.interface import installed_benchmarks
from humanbase.export import formats
from sessions import Study, StudyError
from sessions.copies.backup import back_up
from sessions.copies.outputs import output_file, output_folder
from sessions.copies.withdrawal import copies_holding, withdraw
from tests.released.pins import FIXTURES
from tests.support.recording import all_bytes, participant

ROOT = Path(__file__).parents[2]
WRITES = re.compile(
    r"""\b(write_whole|replacing|Workbook|FileHandler|mkstemp|NamedTemporaryFile)\(|\.write_(text|bytes)\(
    |\b(open|ZipFile)\([^)\n]*"[wax][bt+]*"|\bshutil\.(copy\w*|move|make_archive)\(|\.to_(csv|json|excel)\(""",
    re.VERBOSE,
)
# A module that writes files uses `sessions.copies.outputs`, or else stands here under its reason.
OTHER_WRITERS = {
    "it writes into a folder that `output_folder` gave": """humanbase/cfo/report/events.py
        humanbase/export/dataset.py humanbase/export/inspect_logs.py humanbase/export/writers.py
        humanbase/web/report/official.py""",
    "it writes a run's artifacts, which go with the run": """humanbase/web/attempt/attempt_browser.py
        humanbase/web/attempt/conclusion.py sessions/copies/run_history.py""",
    "it writes into a scratch folder, which a withdrawal clears": """humanbase/tui/web_pages.py
        sessions/copies/merge_identities.py sessions/copies/merge_sources.py""",
    "a withdrawal rewrites the file": "sessions/people/invitation_sheet.py",
    "it writes a record, which is known by its content": "sessions/record/migration.py",
    "it holds only random ids and times, and is in no backup": "sessions/people/places.py",
    "its study is deleted at once": "humanbase/demo/report.py humanbase/demo/study.py",
    "it is about nobody": """humanbase/cfo/market/fred.py humanbase/console/overview.py
        humanbase/cli/commands/deploy.py humanbase/coordination/prolific_draft.py
        sessions/protocol/protocol.py humanbase/check/other_process.py
        sessions/people/colleagues.py humanbase/inspect/notes.py humanbase/inspect/roles.py
        humanbase/coordination/limits.py humanbase/coordination/server_note.py
        humanbase/coordination/server_process.py humanbase/errors.py sessions/editing.py
        humanbase/coordination/new_study.py humanbase/web/proving/drafts.py humanbase/web/proving/solutions.py
        humanbase/web/pools/client.py humanbase/web/pools/keeper.py humanbase/web/pools/measured.py
        humanbase/inspect/confinement.py humanbase/inspect/worker/server.py sessions/people/consent.py
        sessions/files/text.py sessions/people/join_keys.py sessions/protocol/starter_files.py""",
}
RUN = "af1c04707c21"


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def exposed(paths):
    return [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077]


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


@pytest.fixture
def stored(tmp_path):
    """As the release left it, under the usual umask."""
    folder = shutil.copytree(FIXTURES / "format-1-enrolment" / "study", tmp_path / "stored")
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    return folder


def test_no_module_writes_files_past_the_mechanism():
    listed = {name for names in OTHER_WRITERS.values() for name in names.split()}
    sources = {
        path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
        for package in ("humanbase", "sessions")
        for path in (ROOT / package).rglob("*.py")
    }
    writers = {name for name, text in sources.items() if WRITES.search(text)}
    assert {name for name in writers if not re.search(r"\boutput_(file|folder)\(", sources[name])} <= listed


def test_each_output_is_private_found_after_a_move_and_in_no_backup(stored, cli, tmp_path):
    out = stored / "out"
    with Study(stored) as study:
        person, forms = study.runs.get(RUN).player_id, formats(installed_benchmarks(study))
        name = study.players.get(person).name
    for words in (
        *(["export", "--format", form, "--out", out / form] for form in forms),
        ["report", "--out", out / "report" / "report.html"],
        ["replay", RUN, "--html", out / "replay" / "replay.html"],
        ["study", "pack", name, "--out", out / "pack" / "pack.zip"],
        ["study", "backup", out / "backup" / "backup.zip"],
        ["study", "pay"],
    ):
        cli("--study", stored, *words)
    (stored / "pay").rename(out / "pay")
    assert exposed(files_in(out)) == []
    moved = files_in(out.rename(stored / "moved"))
    assert len({path.relative_to(stored).parts[1] for path in moved}) >= len(forms) + 4

    said = cli("--study", stored, "study", "withdraw", name, "--yes").stdout
    assert [path for path in moved if str(path) not in said] == []
    cli("--study", stored, "study", "backup", tmp_path / "after.zip")
    with zipfile.ZipFile(tmp_path / "after.zip") as backup:
        assert [entry for entry in backup.namelist() if entry.startswith("moved/")] == []


def test_a_stored_study_and_its_earlier_copies_are_closed_to_other_users(stored, cli, tmp_path):
    backup, page = tmp_path / "old.zip", stored / "replay.html"
    with Study(stored) as study:
        person = study.runs.get(RUN).player_id
        for what, path in (("backup", backup), ("replay page", page)):
            path.write_text(f"A {what} of an earlier release")
            study.records.add("copy", str(path), {"what": what, "players": [person], "unlisted": 0})
    for path in (stored, stored / "study.db", stored / "artifacts", *files_in(stored / "artifacts")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    cli("--study", stored, "study", "status")
    assert exposed([stored, stored / "study.db", backup, *(stored / "artifacts").glob("*/**/*")]) == []
    page.rename(stored / "renamed.html")
    with Study(stored) as study:
        assert stored / "renamed.html" in {copy.path for copy in copies_holding(study, person)}


def test_a_new_study_is_closed_to_other_users(tmp_path):
    with Study.create(tmp_path / "new") as study:
        participant(study, "secret")
        assert exposed([study.folder, study.folder / "artifacts", *study.folder.glob("study.db*")]) == []


@pytest.mark.parametrize("inside", [True, False])
def test_an_output_that_was_killed_is_in_no_backup_and_a_withdrawal_clears_it(study, tmp_path, inside):
    person, _ = participant(study, "secret")
    folder = (study.folder if inside else tmp_path) / "tables"
    with pytest.raises(KeyboardInterrupt), output_folder(study, "export", folder) as drafts:  # noqa: PT012
        (drafts / "new-kind.txt").write_text("in-the-draft")
        shutil.copytree(folder, tmp_path / "at-the-kill")
        raise KeyboardInterrupt
    shutil.copytree(tmp_path / "at-the-kill", folder, dirs_exist_ok=True)
    back_up(study, tmp_path / "backup.zip")
    assert [name for name in zipfile.ZipFile(tmp_path / "backup.zip").namelist() if "tables" in name] == []
    assert b"in-the-draft" in all_bytes(folder)
    withdraw(study, person)
    assert list(folder.iterdir()) == []


def test_an_output_is_not_kept_if_its_person_withdraws_meanwhile(study):
    (leaver, _), (stayer, _) = participant(study, "one"), participant(study, "two")
    with output_file(study, "page", study.folder / "stays.html", [stayer.id]) as other:
        other.write_text("two")
        with (  # noqa: PT012
            pytest.raises(StudyError, match="withdrew while"),
            output_file(study, "page", study.folder / "goes.html", [leaver.id]) as draft,
        ):
            draft.write_text("one")
            withdraw(study, leaver)
    assert [path.name for path in study.folder.glob("*.html")] == ["stays.html"]


@pytest.mark.subprocess
def test_git_takes_only_the_protocol_of_a_study(study, cli):
    cli("study", "invite", "-n", 1)
    cli("export")
    git = ["git", "-C", study.folder.parent]
    subprocess.run([*git, "init", "--quiet"], check=True)
    taken = subprocess.check_output([*git, "ls-files", "--others", "--exclude-standard"], text=True)
    assert taken.split() == ["study/.gitignore", "study/consent.md", "study/study.toml"]


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="Only root can give files away.")
def test_what_root_writes_into_another_users_study_becomes_theirs(cli, tmp_path):
    folder, system_file = tmp_path / "theirs", tmp_path / "system-file"
    Study.create(folder).close()
    os.chown(folder, 65534, 65534)
    system_file.touch()
    (folder / "hard").hardlink_to(system_file)
    (folder / "soft").symlink_to(system_file)
    for words in (["invite", "-n", 1, "--for", "cfo"], ["colleague", "Ana"], ["pay"]):
        cli("--study", folder, "study", *words)
    assert [path.name for path in folder.rglob("*") if path.lstat().st_uid != 65534] == ["hard"]
    assert system_file.stat().st_uid == 0
