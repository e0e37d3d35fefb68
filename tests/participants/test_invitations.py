import csv
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from humanbase.participants.invite import invite
from sessions import StudyError
from sessions.assignment import assignment_of
from sessions.codes import completion_code, find_participant, require_participant
from sessions.invitation_sheet import read_sheet, strike_code
from sessions.invitations import reissue
from sessions.people import is_pilot, participants
from sessions.roster import Invitee, read_roster

PEOPLE = [Invitee("Zoë Müller", "zoe@example.org"), Invitee("Okafor, Ben", "ben@example.org")]


@pytest.fixture
def roster(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
        return tmp_path / "roster.csv"

    return write


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('name,email\nZoë Müller,zoe@example.org\n"Okafor, Ben",ben@example.org\n', "utf-8"),
        (
            "Experts;\r\n;\r\nE-Mail;NAME\r\nzoe@example.org;Zoë Müller\r\n;\r\nben@example.org;Okafor, Ben",
            "cp1252",
        ),
        (
            "Full name\tEmail Address\nZoë  Müller\tZ <zoe@example.org>\nOkafor, Ben\tmailto:ben@example.org",
            "utf-16",
        ),
        ("First name|Last name|Mail\nZoë|Müller|zoe@example.org\n|Okafor, Ben|ben@example.org", "utf-8-sig"),
        (
            "name;email\nZoë Müller;zoe@example.org\nOkafor, Ben;ben@example.org\nZoë Müller;ZOE@example.org",
            "utf-8",
        ),
    ],
)
def test_rosters_as_people_save_them(roster, text, encoding):
    assert read_roster(roster(text, encoding)) == PEOPLE


def test_a_workbook_with_a_title(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Our experts"], [], ["Name", "Email"], *([one.name, one.email] for one in PEOPLE)):
        book.active.append(row)
    book.save(tmp_path / "roster.xlsx")
    assert read_roster(tmp_path / "roster.xlsx") == PEOPLE


@pytest.mark.parametrize("title", ["Participant", "Name"])
def test_a_title_that_reads_like_a_heading_is_passed_over(roster, title):
    assert read_roster(roster(f"{title},\nName,Email\n---,---\nAnn,a@x.org")) == [Invitee("Ann", "a@x.org")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ann,a@x.org\n", "no header row"),
        ("name,email\n", "lists nobody"),
        ("name,email\nAnn,a@x.org\nBo,bo at x\n", "Line 3 .* e-mail address"),
        ("name,email\nAnn,a@x.org\nBo,A@x.org\n", "Lines 2 and 3"),
        ("name\nAnn\nann\n", "Lines 2 and 3"),
        ("name,benchmark\nAnn,chess\n", "cfo, web or both"),
        ("name,pilot\nAnn,maybe\n", "yes or no"),
        ("name,pilot\n,yes\n", "neither a name nor"),
        ("name\n" + "\n".join(map(str, range(2001))), "over 2,000 people"),
    ],
    ids=range(9),
)
def test_a_doubtful_roster_invites_nobody(study, roster, text, words):
    with pytest.raises(StudyError, match=words):
        invite(study, roster=roster(text))
    assert participants(study) == read_sheet(study) == []


def test_a_code_forgives_case_spaces_and_dashes(study):
    one, other = invite(study, count=2).invited
    for typed in (one.code, f" {one.code.lower()}\n", one.code.replace("-", " "), one.code.replace("-", "–")):
        assert find_participant(study, typed).name == one.pseudonym
    player = find_participant(study, other.code)
    for wrong in ("", one.pseudonym, one.code[:-1], "CCCC-CCCC-CCCC", completion_code(player), "\ud800"):
        assert find_participant(study, wrong) is None
    with pytest.raises(StudyError, match="12 letters and digits"):
        require_participant(study, one.code[:-1])


def test_names_addresses_and_codes_are_only_on_the_sheet(study, roster):
    (one,) = invite(study, roster=roster("name,email\nQuentin Quux,quux@example.org")).invited
    for secret in ("Quentin", "quux@", one.code, one.code.replace("-", "")):
        holders = {
            path.name
            for path in study.folder.rglob("*")
            if path.is_file() and secret.encode() in path.read_bytes()
        }
        assert holders <= {"invitations.csv"}
    assert read_sheet(study) == [one]


def test_the_same_roster_twice_doubles_nobody(study, roster):
    first = invite(study, roster=roster("name,email\nAnn,a@x.org\nBo,\n=Cy,"))
    again = invite(study, roster=roster("email;name\nA@X.org;Ann Lee\nb@x.org;bo\n;=Cy\nann2@x.org;Ann"))
    assert again.known == first.invited
    assert [one.email for one in again.invited] == ["ann2@x.org"]
    assert len(participants(study)) == len(read_sheet(study)) == 4


def test_a_rosters_columns_choose_benchmark_and_pilot(study, roster):
    path = roster("name,benchmark,pilot\nAnn,Web,\nBo,both,Yes\nCy,,no")
    people = [
        find_participant(study, one.code) for one in invite(study, roster=path, benchmarks=["cfo"]).invited
    ]
    assert [{part.benchmark for part in assignment_of(study, one).parts} for one in people] == [
        {"web"},
        {"cfo", "web"},
        {"cfo"},
    ]
    assert [is_pilot(one) for one in people] == [False, True, False]


def test_the_sheet_runs_no_formula_and_keeps_every_name(study, tmp_path):
    names = ['Zoë, "€5M"', "=1+1", "-500", "007", "@x", "+1", "'=2", "O'Neil"]
    with (tmp_path / "r.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["name"], *([name] for name in names)])
    invite(study, roster=tmp_path / "r.csv")
    path = study.folder / "invitations.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbfpseudonym,code,name,email")
    cells = list(pd.read_csv(path)["name"])
    assert cells == ['Zoë, "€5M"', "'=1+1", "'-500", "'007", "'@x", "'+1", "''=2", "O'Neil"]
    assert [row.name for row in read_sheet(study)] == names


def test_a_sheet_saved_by_excel_keeps_the_coordinators_own_column(study):
    (one,) = invite(study, count=1).invited
    path = study.folder / "invitations.csv"
    path.write_bytes(
        f"pseudonym;code;name;paid\r\n{one.pseudonym};{one.code};Zoë;in May\r\n".encode("cp1252")
    )
    invite(study, count=1)
    first, second = read_sheet(study)
    assert (first.code, first.name, first.other_columns) == (one.code, "Zoë", {"paid": "in May"})
    assert second.other_columns == {"paid": ""}


def test_a_sheet_that_is_open_elsewhere_invites_nobody(study, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(StudyError, match="close it in your spreadsheet"):
        invite(study, count=2)
    assert participants(study) == []
    assert list(study.folder.glob("*invitations*")) == []


def test_a_reissued_code_replaces_the_old_one_and_redraws_nothing(study):
    old, other = invite(study, count=2).invited
    player = find_participant(study, old.code)
    dealt = assignment_of(study, player)
    new = reissue(study, player)
    assert find_participant(study, old.code) is None
    assert find_participant(study, new.code) == player
    assert assignment_of(study, player) == dealt
    assert read_sheet(study) == [new, other]
    strike_code(study, player.name)
    assert [row.code for row in read_sheet(study)] == ["", other.code]
