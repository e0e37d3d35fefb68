import json
import re
import tomllib
from pathlib import Path

import pytest

from humanbase.cfo.settings import CfoSettings
from humanbase.coordination.design_changes import changes
from humanbase.coordination.invite import invite
from humanbase.participants.files import packed_protocol, protocol_files
from humanbase.web.settings import JudgeSettings, SiteSettings, WebSettings
from sessions import StudyError
from sessions.people.assignment import assignment_of
from sessions.protocol.enrolment_settings import BonusRule, EndingSettings, Enrolment
from sessions.protocol.protocol import Declarations, Protocol, read_protocol
from sessions.protocol.questions import Question, Questionnaires
from tests.support import ROOT
from tests.support.participants import add_attempt, advance, invited, set_protocol, take_step

MANUAL = ROOT / "docs" / "protocol.md"


def refusal(study, text):
    set_protocol(study, text)
    with pytest.raises(StudyError) as caught:
        invite(study, count=1)
    assert study.players.all() == []
    return str(caught.value)


def test_the_starter_protocol_states_the_defaults(study):
    starter = study.protocol
    set_protocol(study, "")
    assert study.protocol == starter
    assert (study.protocol.cfo.scenario, study.protocol.web.suite) == ("standard", "practice")


def test_the_starters_commented_settings_work_too(study):
    text = (study.folder / "study.toml").read_text(encoding="utf-8")
    set_protocol(study, re.sub(r"^# (\[|\w+ = )", r"\1", text, flags=re.MULTILINE))
    assert study.protocol.hourly_pay == 60
    assert [question.id for question in study.protocol.questions.background] == ["licensed"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ('title = "x"\n\n[cfo]\nseedz = 3', 4, "no key cfo.seedz (did you mean seeds?)"),
        ('# seeds\n[cfo]\nseeds = [\n1,\n"two",\n]', 3, "cfo.seeds must be whole numbers"),
        ('[cfo]\nseeds = "1-99999999"', 2, "at most 10,000"),
        ("[cfo]\nseeds = []", 2, "at least one"),
        ('[cfo]\ntutorial = true\n[web]\ntutorial = "no"', 4, "web.tutorial must be true or false"),
        (
            'primary_outcome = "wins"',
            1,
            "'survival', 'score', 'net_score', 'owners_value', 'months_survived' or 'success'",
        ),
        (
            'title = """a\nhourly_pay = 1\n"""\nhourly_pay = -1',
            4,
            "hourly_pay must be greater than or equal to 0",
        ),
        ("hourly_pay = nan", 1, "finite"),
        ('\nbenchmarks = ["chess"]\n[chess]\ngames = 2', 2, "'chess' is not installed; install its package"),
        ('benchmarks = ["cfo", "wbe"]', 1, "or name one of cfo, inspect, web"),
        ("\n[cfo]\nruns_per_person = 9", 2, "as many seeds as runs_per_person"),
        ("web.tasks = [1, 2]", 1, "tasks_per_person (6) no higher than its 2 tasks"),
        ('[sites.gitlab]\npassword = "hunter2"', 2, "did you mean password_env?"),
        ("[participant_sites.P-1.gitlab]\nadress = 1", 2, "the keys there are copies, url"),
        (
            '[[questions.exit]]\nid = "a"\ntext = "b"\n[[questions.exit]]\nid = "c"',
            4,
            "exit[2].text is missing",
        ),
        ('[[questions.check]]\nid = "a"\ntext = "b"', 1, "the right ones under accept"),
        ('[cfo]\nscenario = "standrad"', 2, "standard"),
        ('[web]\n\nsuite = "nope.json"', 3, "webarena-verified"),
        ("[web]\nsample = 5000", 2, "qualify"),
        ("[web]\ntasks = [9999]\ntasks_per_person = 1", 2, "no task 9999"),
        ('[web]\nonly_sites = ["gitlab"]', 2, "it has practice"),
        ('consent = "gone.md"', 1, "no file"),
        ('title =\xa0"Mine"', 1, "no-break space"),
        ("title = “Mine”", 1, "straight quotation marks"),
        ('title = "a"\ntitle = "b"\n', 2, "given twice"),
        ('consent = "C:\\Users\\consent.md"', 1, "/ in place of"),
    ],
)
def test_a_mistake_names_its_line_and_what_is_allowed(study, text, line, words):
    message = refusal(study, text)
    assert re.search(rf"line {line}\b", message), message
    assert words in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a = " + "[" * 5000, "nested too deeply"),
        ("a" + ".a" * 5000 + " = 1", "dots; shorten it"),
        ("#" * 300_000, "over the limit"),
        ("hourly_pay = " + "9" * 5000, "too many digits"),
    ],
    ids=["brackets", "dots", "size", "digits"],
)
def test_limits(study, text, cause):
    assert cause in refusal(study, text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_protocol_saved_on_windows(tmp_path, encoding):
    (tmp_path / "p.toml").write_bytes('title = "Zoë’s €"\r\n[cfo]\r\nseeds = "3, 7-8"\r\n'.encode(encoding))
    protocol = read_protocol(tmp_path / "p.toml")
    assert (protocol.title, protocol.cfo.seeds) == ("Zoë’s €", [3, 7, 8])


def test_sites_and_their_secrets_stay_out_of_the_record(study):
    set_protocol(
        study,
        '[sites.gitlab]\nreset_command = "reset --token sesame"\nreset_url = "http://h/?key=sesame"\n'
        '[participant_sites.P-SESAME.gitlab]\nurl = "http://h"\n'
        '[web.judge]\nmodel = "m"\nbase_url = "http://me:sesame@h"\n',
    )
    invited(study)
    (stored,) = study.records.latest_by_key("protocol").values()
    assert stored.data["web"]["judge"]["model"] == "m"
    assert "sesame" not in json.dumps(stored.data).lower()


def test_going_from_twenty_seeds_to_four_makes_a_version_and_changes_nothing_stored(study):
    set_protocol(study, 'benchmarks = ["cfo"]\n[cfo]\nseeds = "101-120"')
    early, waiting = invited(study, 2)
    advance(study, early, "exit")
    (run,), dealt = study.runs.find(player_id=early.id), assignment_of(study, waiting)
    assert changes(study) == []

    set_protocol(study, 'benchmarks = ["cfo"]\n[cfo]\nseeds = "1-4"')
    (late,) = invited(study)
    advance(study, late, "exit")
    advance(study, waiting, "exit")

    assert study.runs.get(run.id) == run
    assert assignment_of(study, waiting) == dealt
    assert [one.item for one in study.runs.find(player_id=waiting.id)] == dealt.parts[0].items
    (later,) = study.runs.find(player_id=late.id)
    assert int(later.item) <= 4
    assert later.protocol_version != run.protocol_version
    assert len(study.records.latest("protocol", run.protocol_version).data["cfo"]["seeds"]) == 20
    (change,) = changes(study)
    assert "20 in all] to [1, 2, 3, 4]" in change
    assert "still pool" in change


def test_changing_what_only_pilots_met_is_no_change_to_data(study):
    advance(study, invited(study, pilot=True)[0], "exit")
    set_protocol(study, 'cfo.scenario = "blind"')
    assert changes(study) == []


def test_another_scenario_no_longer_pools(study):
    set_protocol(study, 'benchmarks = ["cfo"]')
    take_step(advance(study, invited(study)[0], "runs"))
    set_protocol(study, 'benchmarks = ["cfo"]\ncfo.scenario = "blind"')
    said, counted = changes(study)
    assert said.startswith("cfo.scenario changed from standard to blind")
    assert "1 run by people under standard scenario" in counted


def own_tasks(study, intent):
    check = {"eval_types": ["string_match"], "reference_answers": {"exact_match": "4"}}
    task = {
        "task_id": 1,
        "sites": ["mine"],
        "intent": intent,
        "start_url": "http://127.0.0.1:9/",
        "eval": check,
    }
    (study.folder / "mine.json").write_text(json.dumps([task]), encoding="utf-8")
    set_protocol(study, 'benchmarks = ["web"]\n[web]\nsuite = "mine.json"\ntasks = [1]\ntasks_per_person = 1')


def test_an_edited_task_file_no_longer_pools(study):
    own_tasks(study, "How many?")
    add_attempt(study, invited(study)[0], "1")
    assert changes(study) == []
    add_attempt(study, invited(study)[0], "1", status="technical_fault")
    own_tasks(study, "How much?")
    assert changes(study)[0].startswith("1 run by people")
    assert "will not pool" in changes(study)[0]


def test_a_pack_carries_the_files_that_people_were_assigned_from(study):
    own_tasks(study, "How many?")
    invited(study)
    set_protocol(study, "")
    assert protocol_files(study) == [Path("study.toml"), Path("consent.md"), Path("mine.json")]


def test_a_packed_protocol_has_nobody_elses_sites(study):
    me, other = invited(study, 2)
    tables = [f'[participant_sites.{one.name}.gitlab]\nurl = "http://{one.id}"\n' for one in (other, me)]
    set_protocol(study, "".join(tables) + "[cfo]\nseeds = [\n5,\n]\n")
    assert tomllib.loads(packed_protocol(study, me)) == {
        "participant_sites": {me.name: {"gitlab": {"url": f"http://{me.id}"}}},
        "cfo": {"seeds": [5]},
    }
    set_protocol(study, f'participant_sites.{other.name}.gitlab.url = "http://h"')
    with pytest.raises(StudyError, match="heading of its own"):
        packed_protocol(study, me)


def test_the_manual_has_every_key_and_its_examples_load(tmp_path):
    manual = "".join(page.read_text(encoding="utf-8") for page in (MANUAL, MANUAL.with_name("enrolment.md")))
    tables = (
        *(Enrolment, EndingSettings, BonusRule),
        Protocol,
        CfoSettings,
        WebSettings,
        JudgeSettings,
        SiteSettings,
        Declarations,
        Questionnaires,
        Question,
    )
    keys = [*(key for table in tables for key in table.model_fields), *WebSettings.private_tables]
    assert [key for key in keys if not re.search(rf"`\[?{key}\b", manual)] == []
    examples = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    assert examples
    for example in examples:
        (tmp_path / "study.toml").write_text(example, encoding="utf-8")
        read_protocol(tmp_path / "study.toml")
