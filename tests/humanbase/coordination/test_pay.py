"""Who is owed what, Prolific's lists, and that nobody is paid twice."""

import csv
import shutil
import zipfile
from functools import partial
from itertools import count

import pytest

from humanbase.cfo.assigned import open_assigned_run
from humanbase.coordination.invite import invite
from humanbase.coordination.pay import lists as pay_lists
from humanbase.coordination.pay.erasing import withdraw_keeping_pay, withdrawal_warning
from humanbase.coordination.pay.lists import mark_paid, newest_list, write_lists
from humanbase.coordination.pay.owed import pay_rows
from humanbase.errors import UserError
from humanbase.participants.files import packed_protocol, protocol_files
from humanbase.participants.pages import NEXT
from humanbase.participants.visit import Visit
from sessions import Study, StudyError
from sessions.copies.backup import back_up
from sessions.copies.merge import merge
from sessions.copies.pack import pack
from sessions.copies.restoring import settle
from sessions.people.assignment import assignment_of
from sessions.people.identities import update_sheet
from sessions.people.payments import APPROVAL_LIST, BONUS_LIST, PAY_FILES, PAY_KINDS, PAY_SHEET
from sessions.people.roster import Invitee, Roster
from sessions.people.rulings import GradeRuling, set_excluded, set_released
from sessions.record.records import Records
from tests.support.participants import (
    add_attempt,
    advance,
    invited,
    joined,
    open_enrolment,
    prolific_id,
    set_protocol,
    work,
)
from tests.support.recording import FakeTime

WEB = 'benchmarks = ["web"]\nhourly_pay = 12\ncurrency = "GBP"\nweb.tasks_per_person = 3\n'
BONUS = "[bonus.success]\namount = 1.25\n"
PROLIFIC = '[enrolment]\nplatform = "prolific"\nplaces = 9\n'


def play(study, player, *grades, minutes=0):
    """One attempt for each grade. Whoever has then done all of theirs completes the study."""
    advance(study, player, "runs")
    items = assignment_of(study, player).parts[0].items
    runs = [
        add_attempt(study, player, item, seconds=0, grade=grade)
        for item, grade in zip(items, grades, strict=False)
    ]
    if len(runs) == len(items):
        journey = advance(study, player, "complete")
        journey.finish(journey.next_step())
    work(study, player, minutes)
    return runs


def wait_in_queue(study, player, minutes):
    """After two minutes of reading."""
    time = FakeTime()
    advance(study, player, "runs")
    visit = Visit(study, player, monotonic=time)
    for half_minutes in range(2 * (2 + minutes)):
        if half_minutes >= 4:
            visit.wait()
        visit.tick()
        time.seconds += 30
    visit.close()
    return visit


def row_of(study, player):
    return next(row for row in pay_rows(study) if row.id == player.id)


def lines(study, name):
    path = study.folder / name
    return sorted(path.read_text("utf-8").splitlines()) if path.exists() else []


def sheet(study):
    with (study.folder / PAY_SHEET).open(encoding="utf-8-sig", newline="") as file:
        return {row["pseudonym"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize(
    ("reward", "bonuses"),
    [("reward = 9\n", ["2.50", "9.00", "2.00"]), ("", ["2.50", None, "2.00"])],
)
def test_prolifics_lists_pay_for_each_minute_and_success_once(study, reward, bonuses):
    set_protocol(study, WEB + BONUS + PROLIFIC + reward)
    quick, slow, screened, playing = (joined(study, number) for number in range(4))
    (guest,) = invited(study)
    play(study, quick, "pass", "pass", "fail", minutes=30)
    play(study, slow, "fail", "fail", "fail", minutes=90)
    play(study, screened, minutes=10)
    set_released(study, screened, True, "No match.", screened_out=True)
    play(study, playing, "pass", minutes=20)
    play(study, guest, "pass", minutes=5)

    assert len(write_lists(study).warnings) == (1 if reward else 2)
    assert lines(study, APPROVAL_LIST) == [prolific_id(0), prolific_id(1)]
    assert lines(study, BONUS_LIST) == [f"{prolific_id(n)},{due}" for n, due in enumerate(bonuses) if due]
    due = {name: (row["due"], row["pay_by"]) for name, row in sheet(study).items()}
    assert due[quick.name] == ("11.50" if reward else "8.50", "Prolific approval and bonus")
    assert (due[slow.name][0], due[playing.name], due[guest.name]) == (
        "18.00",
        ("0.00", ""),
        ("2.25", "hand"),
    )

    mark_paid(study)
    assert (lines(study, APPROVAL_LIST), lines(study, BONUS_LIST)) == ([], [])
    assert {row["due"] for row in sheet(study).values()} == {"0.00"}
    assert write_lists(study).due is None
    set_released(study, playing, True, "Gone.")
    write_lists(study)
    assert (lines(study, APPROVAL_LIST), lines(study, BONUS_LIST)) == ([], [f"{prolific_id(3)},5.25"])


def test_someone_who_never_came_is_not_said_to_take_part(study):
    set_protocol(study, WEB + PROLIFIC)
    (absent,), at_consent, playing = invited(study), joined(study, 0), joined(study, 1)
    play(study, playing, "pass")
    states = [row_of(study, one).state_words for one in (absent, at_consent, playing)]
    assert states == ["not started", "not started", "taking part"]


def test_the_bonus_follows_rulings_and_stops_at_its_maximum(study):
    set_protocol(study, WEB + BONUS + "maximum = 3")
    (person,) = invited(study)
    add_attempt(study, person, "1", seconds=0, purpose="practice")
    first, _, doubtful = play(study, person, "pass", "pass", "needs_review")
    assert (row_of(study, person).bonus, row_of(study, person).notes) == (250, [])
    assert write_lists(study).warnings == ["1 answer awaiting review may add to the bonuses of a later list."]
    mark_paid(study)
    GradeRuling("pass").add(study, doubtful.id, person.id)
    assert (row_of(study, person).bonus, row_of(study, person).due) == (300, 50)
    set_excluded(study, first.id, True, "Looked it up.")
    set_excluded(study, doubtful.id, True, "Looked it up.")
    row = row_of(study, person)
    assert (row.bonus, row.due, row.notes) == (125, 0, ["paid 1.25 GBP more than is owed"])


def test_a_bonus_for_an_amount_is_in_proportion(study):
    open_enrolment(study, 1, "[bonus.months_survived]\namount = 1\nper = 3")
    person = joined(study, 1)
    assert "1.00 USD for every 3 of your months survived" in Visit(study, person).page.markdown
    run = open_assigned_run(study, person, advance(study, person, "runs").parts[0])
    for _ in range(2):
        run.send({"command": "pass"})
    run.give_up("Enough.")
    assert row_of(study, person).bonus == 67


@pytest.mark.parametrize("by_link", [False, True])
def test_people_are_paid_by_the_rule_that_they_were_shown(study, by_link):
    set_protocol(study, WEB)
    before, early, late = invited(study, 3)
    assert "Your pay" not in Visit(study, before, by_link=by_link).page.markdown
    advance(study, before, "background")
    set_protocol(study, WEB + BONUS)
    advance(study, early, "background")
    stale = Visit(study, late, by_link=by_link).page
    assert "1.25 GBP for each task that ends in success" in stale.markdown
    assert "12.00 GBP an hour" in stale.markdown

    set_protocol(study, WEB + BONUS.replace("1.25", "0.5"))
    visit = Visit(study, late, by_link=by_link)
    visit.answer(stale.id, NEXT)
    assert (visit.page.name, "0.50 GBP for each" in visit.page.markdown) == ("consent", True)
    advance(study, early, "runs")
    assert "1.25 GBP for each" in Visit(study, early, by_link=by_link).page.paragraphs[-1]
    for person in (before, early, late):
        play(study, person, "pass")
    assert [row_of(study, person).bonus for person in (before, early, late)] == [0, 125, 50]


def test_a_mark_covers_the_list_as_it_was_written(study):
    set_protocol(study, WEB)
    one, other = invited(study, 2)
    with pytest.raises(UserError, match="No pay list"):
        mark_paid(study)
    work(study, one, 60)
    first = write_lists(study).due
    assert (write_lists(study).due.key, write_lists(study).warnings) == (first.key, [])
    work(study, one, 30)
    work(study, other, 30)
    assert first.key in write_lists(study).warnings[0]
    assert write_lists(study, [other.name.lower()]).due.amounts == {other.id: 600}

    assert "is now marked" in mark_paid(study, first.key.lower())
    assert "was already marked" in mark_paid(study, first.key)
    second = write_lists(study, [one.name])
    assert (second.due.amounts, second.warnings) == ({one.id: 600}, [])
    mark_paid(study)
    assert "was already marked" in mark_paid(study)
    work(study, one, 30)
    assert write_lists(study, [one.name]).due.key != second.due.key
    mark_paid(study, first.key, paid=False)
    assert (row_of(study, one).paid, row_of(study, one).due) == (600, 1800)
    for name in ("L-1", ""):
        with pytest.raises(UserError, match=f"no pay list '{name}'"):
            mark_paid(study, name, paid=False)
    set_protocol(study, WEB.replace("GBP", "EUR"))
    with pytest.raises(StudyError, match="line 3, at currency: people have been paid in GBP"):
        write_lists(study)


def test_an_interruption_at_any_step_leaves_no_paid_list_and_is_finished_by_repeating(study, monkeypatch):
    set_protocol(study, WEB + BONUS + PROLIFIC + "reward = 1")
    person = joined(study, 1)
    play(study, person, "pass", "fail", "fail", minutes=5)
    total = 225
    for command in (write_lists, mark_paid) * 2:
        for last_step in count():
            steps = count()

            def interruptible(real, steps=steps, last_step=last_step):
                def step(*arguments, **options):
                    if next(steps) == last_step:
                        raise KeyboardInterrupt
                    return real(*arguments, **options)

                return step

            with monkeypatch.context() as patch:
                for owner, name in ((pay_lists, "_write"), (pay_lists, "remove_pay_files"), (Records, "add")):
                    patch.setattr(owner, name, interruptible(getattr(owner, name)))
                try:
                    command(study)
                    break
                except KeyboardInterrupt:
                    assert row_of(study, person).due or not lines(study, BONUS_LIST)
        if command is mark_paid:
            assert (row_of(study, person).paid, sheet(study)[person.name]["due"]) == (total, "0.00")
            work(study, person, 5)
            total += 100


def test_marks_outlast_backups_and_merges_and_reach_no_pack(study, tmp_path):
    set_protocol(study, WEB + BONUS + PROLIFIC)
    person = joined(study, 1)
    play(study, person, "pass", "fail", "fail", minutes=60)
    write_lists(study)
    back_up(study, tmp_path / "before.zip")
    with zipfile.ZipFile(tmp_path / "before.zip") as backup:
        assert set(PAY_FILES).isdisjoint(backup.namelist())
        for name in ("behind", "twin"):
            backup.extractall(tmp_path / name)
    mark_paid(study)
    back_up(study, tmp_path / "after.zip")
    with Study(tmp_path / "behind") as behind, Study(tmp_path / "twin") as twin:
        mark_paid(twin, newest_list(twin).key)
        settle(behind)
        write_lists(behind)
        with Study.create(tmp_path / "other") as other:
            shutil.copy(study.folder / "study.toml", other.folder)
            for copy in (behind, twin, twin, other):
                assert merge(copy, tmp_path / "after.zip", other_study=True)[0].problems == []
                assert lines(copy, BONUS_LIST) == []
                assert (row_of(copy, person).paid, write_lists(copy).due) == (1325, None)

    pack(study, person, tmp_path / "pack", packed_protocol(study, person), protocol_files(study))
    with Study(tmp_path / "pack") as packed:
        assert [kind for kind in PAY_KINDS if packed.records.latest_by_key(kind)] == []
        for key in study.records.latest_by_key("paid"):
            for _ in range(2):
                packed.records.add("paid", key, {"paid": False})
    (report,) = merge(study, tmp_path / "pack")
    assert (report.pack.left_out, row_of(study, person).paid) == ({"records of pay": 2}, 1325)


def test_withdrawal_keeps_what_is_owed_and_what_was_paid(study):
    set_protocol(study, WEB + BONUS + PROLIFIC + "reward = 9")
    paid, unpaid = joined(study, 1), joined(study, 2)
    play(study, paid, "pass", "pass", "fail", minutes=30)
    write_lists(study)
    mark_paid(study)
    play(study, unpaid, "pass", "fail", "fail", minutes=30)
    for person in (paid, unpaid):
        withdraw_keeping_pay(study, person)
    assert list((study.folder / "pay").iterdir()) == []
    written = write_lists(study)
    assert (written.due.approvals, written.due.amounts) == ({unpaid.id: 900}, {unpaid.id: 125})
    assert "Do not pay their reward yourself" in written.sentences[1]
    assert (sheet(study)[unpaid.name]["by_hand"], sheet(study)[paid.name]["paid"]) == ("1.25", "11.50")
    assert [prolific_id(2)[:6] in "".join(lines(study, name)) for name in PAY_FILES] == [False] * 3


def test_a_withdrawal_in_a_pack_keeps_the_bonus_that_was_earned_there_or_at_home(study, tmp_path, cli):
    set_protocol(study, WEB + BONUS)
    away, at_home = invited(study, 2)
    for person in (away, at_home):
        pack(study, person, tmp_path / person.name, packed_protocol(study, person), protocol_files(study))
        with Study(tmp_path / person.name) as packed:
            play(packed if person == away else study, person, "pass", "pass")
            withdraw_keeping_pay(packed, person)
    said = cli("study", "merge", tmp_path / away.name, tmp_path / at_home.name).output
    assert "a bonus of 2.50 GBP was earned" in said
    assert [(row.state, row.due) for row in pay_rows(study)] == [("withdrawn", 250)] * 2


def test_no_text_becomes_a_formula_or_a_second_line_of_a_list(study):
    set_protocol(study, WEB.replace("GBP", "=1+1") + BONUS + PROLIFIC)
    names = ['=HYPERLINK("x")', "+1-2", "@SUM(A1)", 'Zoë, "Z"']
    invite(study, roster=Roster([Invitee(name) for name in names], {}))
    person = joined(study, 1)
    play(study, person, "pass", "fail", "fail")
    path = study.folder / "invitations.csv"
    update_sheet(study)
    # An older release kept ids only on the sheet, where an edit could spoil one.
    path.write_text(path.read_text("utf-8").replace(prolific_id(1), '"=x,99\nother"'), "utf-8")
    (study.folder / "identities.db").unlink()
    write_lists(study)
    rows = sheet(study).values()
    assert {row["name"] for row in rows} == {"", names[3], *(f"'{name}" for name in names[:3])}
    assert [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))] == []
    assert (lines(study, BONUS_LIST), "has no id" in sheet(study)[person.name]["notes"]) == ([], True)


def test_the_commands(study, cli):
    set_protocol(study, WEB + BONUS + PROLIFIC + "reward = 9")
    person = joined(study, 1)
    play(study, person, "pass", "fail", "fail", minutes=30)
    said = cli("study", "pay").stdout
    assert "(10.25 GBP for 1 person) is due" in said
    assert withdrawal_warning(study, person).endswith(
        "for which Prolific pays 9.00 GBP, and to pay them 1.25 GBP by hand, as a bonus. Pay only from that "
        "list, and mark it."
    )
    assert "is now marked as paid" in cli(*said.rpartition("run: humanbase")[2].split()).stdout
    work(study, person, 30)
    withdrawn = cli("study", "withdraw", person.name, "--yes")
    assert f"owed 3.00 GBP. Withdrawal erases their Prolific id, {prolific_id(1)}" in withdrawn.stderr
    assert (row_of(study, person).due, "cannot join again" in withdrawn.stdout) == (300, True)


def test_on_prolific_a_wait_is_paid_without_an_hourly_rate(study):
    unpriced = WEB.replace("hourly_pay = 12\n", "")
    set_protocol(study, unpriced + PROLIFIC + "reward = 5\n")
    finisher, leaver, prompt = (joined(study, number) for number in range(3))
    wait_in_queue(study, finisher, 30)
    play(study, finisher, "pass", "pass", "pass")
    wait_in_queue(study, prompt, 0)
    play(study, prompt, "pass", "pass", "pass")
    visit = wait_in_queue(study, leaver, 20)
    assert "is paid" in " ".join(visit.pages.left_queue().paragraphs)
    withdraw_keeping_pay(study, leaver)

    def due():
        return [(row.approval, row.amount) for row in map(partial(row_of, study), (finisher, prompt, leaver))]

    assert due() == [(500, 300), (500, 0), (None, 200)]
    set_protocol(study, "hourly_pay = 0\n" + unpriced + PROLIFIC + "reward = 5\n")
    assert due() == [(500, 300), (500, 0), (None, 200)], "it was promised"
    set_protocol(study, WEB + PROLIFIC + "reward = 5\n")
    assert due() == [(500, 300), (500, 0), (None, 440)], "the same minutes are not paid twice"
