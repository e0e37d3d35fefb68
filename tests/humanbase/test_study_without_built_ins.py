"""A study that uses neither built-in benchmark shows nothing of them."""

import re
import tomllib

import pytest

from humanbase.analysis.background import traits
from humanbase.coordination.new_study import Answers, make_study
from humanbase.participants.journey import Journey
from humanbase.tui.home import home
from sessions.people.consent import consent_text
from sessions.people.protocol_changes import protocol_changes
from tests.support import ROOT
from tests.support.console import at_console
from tests.support.driver import driving
from tests.support.model_server import ModelServer
from tests.support.participants import advance, invited, set_protocol
from tests.support.plug_ins import plugged_in

THEIRS = re.compile(
    r"(?i)\bcfo|arena|financ|accounting|\bseeds?\b|month|dollar|surviv|\bweb\b|scenario|suite|screenshot"
)


@pytest.fixture(autouse=True)
def quiz(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples" / "quiz")
    from humanbase_quiz import Quiz

    with plugged_in("quiz", Quiz):
        yield


def seen_before(study, person):
    return Journey(study, person).questions("background")[-1].text


async def test_nothing_of_them_is_shown_from_the_home_screen_to_the_console(study):
    set_protocol(study, 'benchmarks = ["quiz"]')
    invited(study, 2)
    async with driving(study, home) as driver:
        await driver.reach("home", "Invited to a study?")
        shown = [driver.sees]
    assert "practise" not in shown[0]
    async with at_console(study) as me:
        for view in me.app.screen.views:
            await me.opens(view.id)
            await me.is_free()
            shown.append(me.driver.sees)
    assert THEIRS.findall(" ".join(shown)) == []


def test_nothing_of_them_is_asked_printed_or_exported(study, cli):
    set_protocol(study, 'benchmarks = ["quiz"]')
    for person in invited(study, 2):
        advance(study, person, "runs")
    with ModelServer(lambda request: "Au") as server:
        shown = [cli("run", "quiz", "--model", "stand-in", "--base-url", server.url, "--json").stdout]
    for command in ("study status", "study verify", "compare", "doctor", "export", "export --format dataset"):
        done = cli(*command.split())
        shown += [done.stdout, done.stderr]
    written = [*study.folder.glob("*.md"), *study.folder.glob("export/*"), *study.folder.glob("dataset/*/*")]
    shown += [
        f"{path.name} {path.read_text('utf-8')}"
        for path in (*written, study.folder / "dataset" / "README.md")
    ]
    assert "Have you come across this benchmark before?" in " ".join(shown)
    assert THEIRS.findall(" ".join(shown).replace(str(study.folder), "")) == []
    assert (study.folder / "dataset" / "data" / "answers.jsonl").stat().st_size


def test_naming_its_first_outcome_later_is_no_change(study):
    set_protocol(study, 'benchmarks = ["quiz"]')
    invited(study)
    set_protocol(study, 'benchmarks = ["quiz"]\nprimary_outcome = "accuracy"')
    assert protocol_changes(study) == []
    set_protocol(study, 'benchmarks = ["quiz"]\nprimary_outcome = "win_share"')
    assert protocol_changes(study, advice=False) == ["primary_outcome changed from accuracy to win_share."]


def test_the_console_makes_it_without_their_tables(tmp_path):
    with make_study(tmp_path / "new", Answers(benchmarks={"quiz": {}})) as study:
        protocol = (study.folder / "study.toml").read_text(encoding="utf-8")
        assert THEIRS.findall(protocol + consent_text(study).text) == []
        assert tomllib.loads(protocol)["benchmarks"] == ["quiz"]


def test_a_consent_text_that_was_answered_or_edited_stays(study):
    (first,) = invited(study, benchmarks=["quiz"])
    advance(study, first, "runs")
    agreed = consent_text(study)
    set_protocol(study, 'benchmarks = ["quiz"]')
    invited(study)
    assert consent_text(study) == agreed
    assert not any("consent" in change for change in protocol_changes(study))
    (study.folder / "consent.md").write_text("Our own words.", encoding="utf-8")
    invited(study, benchmarks=["web"])
    assert consent_text(study).text == "Our own words."


def test_the_starter_says_what_web_tasks_record_once_anyone_is_given_them(study):
    set_protocol(study, 'benchmarks = ["quiz"]')
    invited(study)
    assert "web tasks" not in consent_text(study).text
    invited(study, benchmarks=["web"])
    assert "web tasks" in consent_text(study).text


def test_people_are_asked_about_their_own_benchmarks_and_their_answers_pool(study):
    people = [invited(study, benchmarks=names)[0] for names in (["web"], ["cfo", "web"])]
    assert [seen_before(study, one).split("benchmark ")[1] for one in people] == [
        "(WebArena) before?",
        "(EnterpriseArena or WebArena) before?",
    ]
    for person in people:
        advance(study, person, "runs")
    assert [len(trait.values) for trait in traits(study) if trait.name == "seen_before"] == [2]
