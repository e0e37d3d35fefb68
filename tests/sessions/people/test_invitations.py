import contextlib
import csv
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from humanbase.coordination.invite import invite
from sessions import StudyError
from sessions.files.tables import TableOptions
from sessions.people.assignment import assignment_of
from sessions.people.codes import completion_code, find_participant, require_participant
from sessions.people.identities import identities
from sessions.people.invitation_sheet import read_sheet
from sessions.people.invitations import reissue
from sessions.people.person import KeptColumns, is_pilot, participants
from sessions.people.roster import Invitee, read_roster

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
    assert read_roster(roster(text, encoding)).people == PEOPLE


def test_a_workbook_with_a_title(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Our experts"], [], ["Name", "Email"], *([one.name, one.email] for one in PEOPLE)):
        book.active.append(row)
    book.save(tmp_path / "roster.xlsx")
    assert read_roster(tmp_path / "roster.xlsx").people == PEOPLE


@pytest.mark.parametrize("title", ["Participant", "Name"])
def test_a_title_that_reads_like_a_heading_is_passed_over(roster, title):
    assert read_roster(roster(f"{title},\nName,Email\n---,---\nAnn,a@x.org")).people == [
        Invitee("Ann", "a@x.org")
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ann,a@x.org\n", "no header row"),
        ("name,email\n", "lists nobody"),
        ("name,email\nAnn,a@x.org\nBo,bo at x\n", "Line 3 .* e-mail address"),
        ("name,email\nAnn,a@x.org\nBo,A@x.org\n", "Lines 2 and 3"),
        ("name\nAnn\nann\n", "Lines 2 and 3"),
        ("name,benchmark\nAnn,chess\n", "one or more of cfo, web, inspect"),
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


def test_names_addresses_and_codes_are_only_in_the_store_and_on_the_sheet(study, roster):
    (one,) = invite(study, roster=roster("name,email\nQuentin Quux,quux@example.org")).invited
    for secret in ("Quentin", "quux@", one.code, one.code.replace("-", "")):
        holders = {
            path.name
            for path in study.folder.rglob("*")
            if path.is_file() and secret.encode() in path.read_bytes()
        }
        assert holders <= {"invitations.csv", "identities.db"}
    assert [(row.name, row.code) for row in read_sheet(study)] == [(one.name, one.code)]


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
    first, _ = read_sheet(study)
    assert (first.code, first.name) == (one.code, "Zoë")
    with path.open(encoding="cp1252", newline="") as file:
        assert [row["paid"] for row in csv.DictReader(file, delimiter=";")] == ["in May", ""]


def test_a_sheet_that_is_open_elsewhere_holds_nothing_up(study, monkeypatch, caplog, cli):
    def locked(*_):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", locked)
        invited = invite(study, count=2).invited
    assert "close it in your spreadsheet" in caplog.text
    assert list(identities(study).values()) == invited
    assert list(study.folder.glob("*invitations*")) == []
    cli("serve", "--links")
    assert [row.code for row in read_sheet(study)] == [one.code for one in invited]


def test_google_forms_has_addresses_under_username(roster):
    form = "Timestamp,Username,Your name\n2031/01/05 9:00:01 AM GMT,ann@example.org,Ann Lee"
    assert read_roster(roster(form)).people == [Invitee("Ann Lee", "ann@example.org")]
    assert read_roster(roster("Timestamp,Username\n1,a@x.org")).people == [Invitee("", "a@x.org")]
    assert read_roster(roster("Name,Username\nAnn Lee,alee")).people == [Invitee("Ann Lee")]
    with pytest.raises(StudyError, match="has 'c at x' for an e-mail address"):
        read_roster(roster("Name,Username\nAnn,a@x.org\nBo,b@x.org\nCy,c at x"))
    with pytest.raises(StudyError, match="cannot be kept"):
        read_roster(roster("Email,Username\na@x.org,b@x.org"), keep=["Username"])


def test_those_who_revoked_their_consent_are_left_out_and_named(study, roster, cli):
    ids = [f"7e{number:022x}" for number in range(3)]
    header = "Submission id,Participant id,Status,Country,Age\n"
    rows = [
        f"s1,{ids[0]},APPROVED,DATA_EXPIRED,41\n",
        f"s2,{ids[1]},RETURNED,CONSENT_REVOKED,CONSENT_REVOKED\n",
        f"s3,{ids[2]},TIMED-OUT,CONSENT_REVOKED,CONSENT_REVOKED\n",
    ]
    said = cli("study", "invite", roster(header + "".join(rows)), "--keep", "Age", "--keep", "Country").stderr
    assert f"revoked their consent: {ids[1]}, {ids[2]}." in said
    assert [one.name for one in identities(study).values()] == ids[:1]
    assert [kept.values for kept in KeptColumns.all(study).values()] == [{"age": "41", "country": ""}]
    with pytest.raises(StudyError, match=r"Everyone in .* has revoked"):
        read_roster(roster(header + rows[1]))


def test_a_reissued_code_replaces_the_old_one_and_redraws_nothing(study):
    old, other = invite(study, count=2).invited
    player = find_participant(study, old.code)
    dealt = assignment_of(study, player)
    new = reissue(study, player)
    assert find_participant(study, old.code) is None
    assert find_participant(study, new.code) == player
    assert assignment_of(study, player) == dealt
    assert [row.code for row in read_sheet(study)] == [new.code, other.code]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "Name,Surname,Email\nJohanna,Johann,a@x.org\nWei Lin,Lin,b@x.org\nLi,Li,c@x.org",
            "Johanna Johann|Wei Lin|Li Li",
        ),
        ("Name,First name,Email\nAnders,Ander,a@x.org", "Ander Anders"),
        ("Participant,Name,Email\n7,Ann Lee,a@x.org", "Ann Lee"),
        ("Participant,Email\nAnn Lee,a@x.org", "Ann Lee"),
        (
            "Time,Your e-mail for the voucher,What is your name?,Company name,May we email you?"
            "\n1,a@x.org,Ann Lee,Acme,No",
            "Ann Lee",
        ),
        ("Email,Name,Why?,Why?\na@x.org,Ann Lee,one,two", "Ann Lee"),
        (
            "StartDate,RecipientEmail,Q1,Q2\nStart Date,Recipient Email,Your full name,Email"
            '\n"{""ImportId"":""s""}",,,\n1,,Ann Lee,a@x.org',
            "Ann Lee",
        ),
        (
            "StartDate,Name,Email\nStart Date,What is your name?,Where can we write?\n1,Ann Lee,a@x.org",
            "Ann Lee",
        ),
    ],
    ids=range(8),
)
def test_the_exports_of_forms_and_odd_headings_give_each_person_once(roster, text, names):
    people = read_roster(roster(text)).people
    assert "|".join(one.name for one in people) == names
    assert people[0].email == "a@x.org"


def test_a_platforms_id_is_enough_and_formatting_far_to_the_right_does_not_matter(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Submission id", "ID", "Participant id"], ["64aa01", 1, "5f0001"]):
        book.active.append(row)
    book.active.cell(1, 1024).number_format = "0.0"
    book.save(tmp_path / "roster.xlsx")
    found = read_roster(tmp_path / "roster.xlsx")
    assert (found.people, found.columns) == ([Invitee("5f0001")], {"id": ["Participant id"]})


def test_columns_that_could_be_one_of_two_are_named_and_an_option_settles_it(roster):
    path = roster("Nom,Work email,Personal email\nAnn,a@x.org,ann@y.org\nBo,,b@y.org")
    with pytest.raises(StudyError, match=r"'Work email' or in 'Personal email'.*--column email="):
        read_roster(path)
    options = TableOptions(columns={"email": "personal email", "name": "Nom"})
    assert read_roster(path, options).people == [Invitee("Ann", "ann@y.org"), Invitee("Bo", "b@y.org")]
    for columns, words in (({"email": "Mail"}, "no column 'Mail'"), ({"age": "Nom"}, "cannot set 'age'")):
        with pytest.raises(StudyError, match=words):
            read_roster(path, TableOptions(columns=columns))


def test_invite_shows_what_it_read_and_names_in_another_code_page_can_be_put_right(
    cli, cli_process, study, roster
):
    path = roster("Name;Team\nPaweł Żuk;Łódź\nMichał Bąk;Kraków", "cp1250")
    said = cli_process("study", "invite", path).stderr
    assert all(words in said for words in ("cp1252", "--encoding", "name from 'Name'", "Micha³"))
    codes = [row.code for row in read_sheet(study)]
    said = cli("study", "invite", path, "--encoding", "windows-1250", "--keep", "Team").stderr
    assert ("Michał Bąk" in said, "cp1252" in said) == (True, False)
    assert [(row.name, row.code) for row in read_sheet(study)] == list(
        zip(["Paweł Żuk", "Michał Bąk"], codes, strict=True)
    )
    assert sorted(kept.values["team"] for kept in KeptColumns.all(study).values()) == ["Kraków", "Łódź"]


def test_a_roster_in_a_code_page_of_two_bytes_and_a_column_that_may_not_be_kept(roster, caplog):
    path = roster("Name,E-mail\n佐藤花子,a@x.org", "cp932")
    with contextlib.suppress(StudyError):
        read_roster(path)
        assert "--encoding" in caplog.text
    assert read_roster(path, TableOptions("cp932")).people == [Invitee("佐藤花子", "a@x.org")]
    with pytest.raises(StudyError, match="not utf-8 text"):
        read_roster(path, TableOptions("utf-8"))
    with pytest.raises(StudyError, match="cannot be kept"):
        read_roster(path, TableOptions("cp932"), keep=["E-mail"])


def test_what_the_coordinator_adds_to_the_sheet_stays_as_it_was_typed(study):
    (one,) = invite(study, count=1).invited
    path = study.folder / "invitations.csv"
    typed = (
        "Spring panel;;;;;;\r\n#;Pseudonym;Code;Name;;Paid (€);Paid ($)\r\n"
        f"007;{one.pseudonym};{{}};Michał;my note;=2*6;-3\r\n;;;Total;;=SUM(F3);\r\n"
    )
    path.write_bytes(typed.format(one.code).encode("cp1250"))
    new = reissue(study, find_participant(study, one.code))
    assert path.read_bytes() == typed.format(new.code).encode("cp1250")
