import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from sessions import Study
from sessions.copies import merge as merging
from sessions.copies.backup import back_up
from sessions.copies.pack import INSTRUCTIONS_FILE, Unsupervised, pack, write_return
from sessions.copies.pack_mark import is_pack
from sessions.copies.withdrawal import withdraw
from sessions.people.assignment import ASSIGNMENT, Part
from sessions.people.coverage import items_left
from sessions.people.hours import payable_seconds
from sessions.people.person import Tombstone, participants
from sessions.people.rulings import (
    GradeRuling,
    excluded_ids,
    is_released,
    is_screened_out,
    set_excluded,
    set_released,
)
from sessions.protocol.protocol import PROTOCOL
from sessions.record import database
from sessions.record.recorder import Recorder
from tests.support.recording import FakeTime, all_bytes, merge, participant, play, start, texts


def pack_and_play(study, folder, text):
    person = study.players.add_person()
    pack(study, person, folder, "")
    with Study(folder) as laptop:
        play(laptop, start(laptop, person), text)
    return person


def look_at(study, run, seconds):
    recorder = Recorder(study.database, run.id, monotonic=(clock := FakeTime()))
    recorder.switch_clock("running")
    clock.seconds += seconds
    recorder.switch_clock("stopped")


@pytest.mark.parametrize(
    "disguise", ["", "DELETE FROM records WHERE kind = 'pack'", "UPDATE study SET id = 'x'"]
)
def test_only_the_participants_own_play_comes_home(study, packed, disguise):
    laptop, person, run = packed
    (other,) = (one for one in participants(study) if one != person)
    (others_run,) = study.runs.find(player_id=other.id)
    pack(study, other, laptop.folder.with_name("other"), "")
    set_excluded(study, run.id, True, "Too fast.")
    play(laptop, run, "more").finish("finished", {})
    laptop.records.add("rating", run.id, {"confidence": 3}, player_id=person.id)
    laptop.records.add("drill", person.id, {"exercises": 4, "mistakes": 0}, player_id=person.id)
    GradeRuling("pass", "Mine", "coordinator").add(laptop, run.id, person.id)
    for _ in range(2):
        laptop.records.add("exclusion", run.id, {"excluded": False}, player_id=person.id)
    laptop.records.add("consent", other.id, {"agreed": False, "version": ""}, player_id=person.id)
    laptop.records.add("sitting", person.id, {"sitting": "one", "seconds": "many"}, player_id=person.id)
    laptop.records.add("market", "vix", {"values": {}})
    laptop.records.add(ASSIGNMENT, person.id, {"parts": []}, player_id=person.id)
    Tombstone(other.name, False, 0, {others_run.id: 0}).add(laptop, other.id)
    set_released(laptop, person, True, "Enough.")
    participant(laptop, "a friend")
    laptop.database.insert("players", study.database.rows("SELECT * FROM players"))
    start(laptop, laptop.players.ensure("model", "big"))
    laptop.database.rows(disguise)

    report = merge(study, laptop.folder, other_study=True)
    assert (report.people, report.runs_extended, report.records_added) == ([person.name], 1, 3)
    assert study.records.latest("drill", person.id)
    assert set(report.pack.left_out) == {
        *("rulings on grades", "exclusions", "market changes", "invitations", "releases", "protocol changes"),
        *("withdrawals of other people", "records of the kind 'consent'", "records of the kind 'sitting'"),
    }
    assert len(report.pack.other_players) == 3
    assert texts(study, run) == ["first-secret", "more"]
    assert set(Unsupervised.all(study)) == excluded_ids(study) == {run.id}
    assert study.players.all() == sorted([person, other], key=lambda one: one.name)
    assert (study.artifacts(others_run.id) / "network.har").exists()
    assert not GradeRuling.all(study)
    assert not is_released(study, person)
    assert study.records.latest("market", "vix") is None
    assert len(study.records.latest_by_key(PROTOCOL)) == 1


def test_a_pack_can_screen_out_or_withdraw_its_own_person_and_nobody_else(study, packed):
    laptop, person, _ = packed
    (other,) = (one for one in participants(study) if one != person)
    (others_run,) = study.runs.find(player_id=other.id)
    set_released(laptop, person, True, "By an answer.", screened_out=True)
    merge(study, laptop.folder)
    assert is_screened_out(study, person)
    withdraw(laptop, person)
    Tombstone(other.name, False, 1e6, {others_run.id: 1e6, "visit": 60}).add(laptop, person.id)
    assert merge(study, laptop.folder).withdrawn == [person.name]
    assert [(left.player, left.seconds) for left in Tombstone.all(study).values()] == [(person.name, 60)]
    assert b"first-secret" not in all_bytes(study.folder)
    assert (study.artifacts(others_run.id) / "network.har").exists()


def test_a_scored_run_on_an_item_that_was_not_assigned_is_left_out(study, packed):
    laptop, person, _ = packed
    parts = [{"benchmark": "cfo", "source": "plain", "items": ["1", "2"]}]
    study.records.add(ASSIGNMENT, person.id, {"protocol": "", "parts": parts}, player_id=person.id)
    start(laptop, person, item="2")
    extra = start(laptop, person, item="3")
    report = merge(study, laptop.folder)
    assert report.runs_added == 1
    assert report.problems == [f"Run {extra.id} was left out: cfo item 3 was not assigned to {person.name}."]


@pytest.mark.parametrize("made", ["before the pack", "after the pack", "as a backup"])
def test_the_coordinators_own_copy_brings_everything(study, full_copy, tmp_path, made):
    person, run = participant(study, "secret")
    if made == "before the pack":
        copy = full_copy()
    else:
        # A study from the first release has no row of origin.
        study.database.rows("DELETE FROM records WHERE kind = 'origin'")
    if made == "as a backup":
        back_up(study, tmp_path / "backup.zip")
        shutil.unpack_archive(tmp_path / "backup.zip", tmp_path / "restored")
        copy = Study(tmp_path / "restored")
    pack(study, person, tmp_path / "laptop", "")
    if made == "after the pack":
        copy = full_copy()
    with copy:
        set_excluded(copy, run.id, True, "Too fast.")
        start(copy, copy.players.add_person())
        report = merge(study, copy.folder)
    assert (report.pack, report.runs_added, excluded_ids(study)) == (None, 1, {run.id})
    assert not Unsupervised.all(study)


def test_a_copy_that_proves_nothing_is_a_pack_unless_it_is_trusted(study, full_copy, tmp_path):
    study.database.rows("DELETE FROM records WHERE kind = 'origin'")
    person, run = participant(study, "secret")
    copy = full_copy()
    pack(study, person, tmp_path / "laptop", "")
    set_excluded(copy, run.id, True, "Too fast.")
    assert merge(study, copy.folder).pack.left_out == {"exclusions": 1}
    merge(study, copy.folder, trust=True)
    assert excluded_ids(study) == {run.id}


def test_a_pack_is_known_in_another_full_copy_and_when_its_person_is_removed(study, full_copy, tmp_path):
    second_home = full_copy()
    person = pack_and_play(study, tmp_path / "laptop", "away")
    merge(second_home, study.folder)
    assert merge(second_home, tmp_path / "laptop").pack is not None
    with Study(tmp_path / "laptop") as laptop:
        laptop.database.rows("DELETE FROM players")
        participant(laptop, "a friend")
    assert "--trust" in merge(study, tmp_path / "laptop").problems[0]
    assert participants(study) == [person]


def test_every_study_in_a_zip_is_merged_and_a_damaged_one_stops_no_other(study, tmp_path):
    people = {name: pack_and_play(study, tmp_path / "all" / name, name) for name in ("a", "b", "c", "d", "e")}
    with Study(tmp_path / "all" / "c") as laptop:
        assert is_pack(laptop)
        assert write_return(laptop, people["c"]).name in (laptop.folder / INSTRUCTIONS_FILE).read_text(
            "utf-8"
        )
        shutil.copy(write_return(laptop, people["c"]), tmp_path / "all" / "c.zip")
    shutil.rmtree(tmp_path / "all" / "c")
    with (tmp_path / "all" / "b" / "study.db").open("r+b") as file:
        file.seek(4096 * 3)
        file.write(b"\xff" * 8192)
    with closing(sqlite3.connect(tmp_path / "all" / "d" / "study.db", isolation_level=None)) as connection:
        connection.executescript("DROP TRIGGER events_never_change; UPDATE events SET data = x'00ff'")
    (tmp_path / "all" / "cut.zip").write_bytes(b"PK\x03\x04 cut short")
    sent = tmp_path / "all.zip"
    with zipfile.ZipFile(sent, "w") as archive:
        for path in filter(lambda path: path.is_file(), (tmp_path / "all").rglob("*")):
            archive.write(path, str(path.relative_to(tmp_path / "all")).replace("/", "\\"))

    for given in (sent, tmp_path / "all"):
        reports = {report.source: report for report in merging.merge(study, given)}
        assert {label.name: report.people for label, report in reports.items() if report.merged} == {
            "a": [people["a"].name],
            "c.zip": [people["c"].name],
            "e": [people["e"].name],
        }
        for name in ("b", "d", "cut.zip"):
            assert reports[given / name].problems[0].startswith(f"{given / name} is ")
    assert len(study.runs.find()) == 3
    assert not is_pack(study)


def test_the_source_is_never_changed_even_with_steps_in_its_log(study, packed, tmp_path):
    laptop, _, run = packed
    play(laptop, run, "only in the log")
    killed = shutil.copytree(laptop.folder, tmp_path / "killed")

    def state():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in killed.glob("study.db*")}

    before = state()
    merge(study, killed)
    assert state() == before
    assert texts(study, run) == ["first-secret", "only in the log"]


@pytest.mark.parametrize("same_run", [True, False])
def test_a_run_that_was_only_opened_at_home_gives_way_and_its_time_is_owed(
    study, packed, full_copy, same_run
):
    laptop, person, run = packed
    item = "1" if same_run else "2"
    look_at(study, run if same_run else start(study, person, item), 30)
    older = full_copy()
    finished = run if same_run else start(laptop, person, item)
    play(laptop, finished, "more").finish("finished", {})
    for source in (laptop, older, laptop):
        assert merge(study, source.folder).problems == []
        assert study.runs.find(player_id=person.id, item=item) == [laptop.runs.get(finished.id)]
        assert payable_seconds(study, person) == pytest.approx(30, abs=1)
    assert items_left(study, person, Part("cfo", "plain", [item])) == []


def test_others_write_between_the_turns_of_a_merge_and_one_cut_short_can_be_repeated(
    study, full_copy, monkeypatch
):
    copy = full_copy()
    person = copy.players.add_person()
    for item in range(6):
        play(copy, start(copy, person, str(item)), "move")
    seen = []

    def between_turns(_):
        with closing(sqlite3.connect(study.database.path, timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
            seen.append(other.execute("SELECT count(*) FROM runs").fetchone()[0])
        if seen[-1] == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(database, "TURN_SECONDS", -1)
    monkeypatch.setattr(database.time, "sleep", between_turns)
    with pytest.raises(KeyboardInterrupt):
        merge(study, copy.folder)
    assert seen[-3:] == [1, 2, 3]
    monkeypatch.undo()
    report = merge(study, copy.folder)
    assert (report.runs_added, report.runs_known) == (3, 3)
    assert study.runs.find() == copy.runs.find()


@pytest.mark.parametrize("forgotten", ["kind = 'pack'", "kind = 'origin'"])
def test_a_study_restored_from_before_a_pack_was_made_still_knows_it_for_one(
    study, full_copy, tmp_path, forgotten
):
    person, run = participant(study, "secret")
    restored = full_copy()
    pack(study, person, tmp_path / "laptop", "")
    with Study(tmp_path / "laptop") as laptop:
        set_excluded(laptop, run.id, True, "Mine to decide.")
        for side in (laptop, restored):
            side.database.rows(f"DELETE FROM records WHERE {forgotten}")
    assert merge(restored, tmp_path / "laptop").pack.left_out["exclusions"] == 1
    merge(restored, tmp_path / "laptop", trust=True)
    assert not is_pack(restored)


def test_someone_who_withdrew_both_here_and_in_their_pack_is_owed_the_time_of_both(study, packed):
    laptop, person, _ = packed
    for side, seconds in ((study, 60), (laptop, 120)):
        side.records.add(
            "sitting", person.id, {"sitting": str(seconds), "seconds": seconds}, player_id=person.id
        )
        withdraw(side, person)
    for _ in range(2):
        merge(study, laptop.folder)
        assert [left.seconds for left in Tombstone.history(study, person.id)] == [60, 180]


@pytest.mark.parametrize(
    ("damage", "cause"), [("password", "needs a password"), ("bytes", "cannot be unzipped")]
)
def test_a_zip_that_cannot_be_read_is_named_with_the_cause(study, tmp_path, damage, cause):
    pack_and_play(study, tmp_path / "pack", "played")
    sent = tmp_path / "sent.zip"
    with zipfile.ZipFile(sent, "w") as archive:
        archive.write(tmp_path / "pack" / "study.db", "pack/study.db")
    content = bytearray(sent.read_bytes())
    # The first bit of an entry's flags, in the zip's table of contents, says that it is encrypted.
    content[content.rindex(b"PK\x01\x02") + 8 if damage == "password" else 5000] ^= 1
    sent.write_bytes(content)
    (problem,) = merge(study, sent).problems
    assert str(sent) in problem
    assert cause in problem
    assert study.runs.find() == []


def test_a_pack_that_is_played_while_it_is_copied_comes_home_whole(study, packed, monkeypatch):
    laptop, _, run = packed
    copy_file, waiting = shutil.copyfile, ["played meanwhile"]

    def copy_then_play(source, target):
        copy_file(source, target)
        if waiting:
            play(laptop, run, waiting.pop())
            laptop.database.empty_log()

    monkeypatch.setattr(shutil, "copyfile", copy_then_play)
    merge(study, laptop.folder)
    assert texts(study, run) == ["first-secret", "played meanwhile"]
