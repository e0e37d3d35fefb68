"""No command says whose answer awaits review."""

import re

import pytest

from humanbase.reports.replay import list_runs
from humanbase.tui.run_picker import choose_and_replay
from sessions import Study
from sessions.people.consent import consent_text, record_consent
from sessions.people.reviews import Reviewer
from tests.support.driver import driving
from tests.support.made_up_runs import model, web_run
from tests.support.participants import add_attempt, invited


@pytest.fixture
def waiting(study):
    (one,) = invited(study, 1, benchmarks=["web"])
    return one, add_attempt(study, one, "1", grade="needs_review", answer="about 42")


def test_status_and_results_count_the_answer_without_naming_its_author(study, waiting, cli):
    one, _ = waiting
    assert "1 answer awaiting review" in cli("study", "status").stdout
    for words in (["study", "status"], ["study", "status", one.name], ["compare", "--details"]):
        lines = [line for line in cli(*words).stdout.splitlines() if "review" in line]
        assert [line for line in lines if one.name in line or "(1 run)" in line or " by " in line] == []
    assert "awaiting review" not in cli("study", "status", one.name).stdout
    assert "awaiting review" not in cli("study", "status", "--json").stdout


def test_replay_hides_the_player_until_the_ruling(study, waiting, cli, tmp_path):
    one, run = waiting
    page = tmp_path / "replay.html"

    def shown():
        cli("replay", run.id, "--html", page)
        return [cli("replay").stdout, cli("replay", run.id).stdout, page.read_text(encoding="utf-8")]

    assert [text for text in shown() if one.name in text or "(person)" in text] == []
    assert run.id not in cli("replay").stdout
    Reviewer(study).rule(run, "pass", "", undecided=True)
    assert [one.name in text for text in shown()] == [True] * 3


def test_nobodys_page_names_a_task_or_a_run_until_the_ruling(study, waiting, cli):
    one, run = waiting
    (other,) = invited(study, 1, benchmarks=["web"])
    graded = add_attempt(study, other, "2", grade="pass")

    def shown():
        return "".join(cli("study", "status", person.name).stdout for person in (one, other))

    assert re.findall(rf"{run.id}|{graded.id}|task \d", shown()) == []
    assert graded.id in cli("replay").stdout
    Reviewer(study).rule(run, "pass", "", undecided=True)
    assert [each.id in shown() for each in (run, graded)] == [True, True]


def test_a_flag_and_an_earlier_try_do_not_give_the_author_away(study, cli):
    (one,) = invited(study, 1, benchmarks=["web"])
    lost = web_run(study, one, 1, None, status="technical_fault")
    run = web_run(study, one, 1, "needs_review", retry_of=lost.id, other_sites=["elsewhere"])
    assert one.name not in cli("replay").stdout + cli("replay", lost.id).stdout
    assert "other sites" not in cli("study", "status").stdout
    assert "leaves out 2 runs" in cli("export", "--blind").stderr
    Reviewer(study).rule(run, "pass", "", undecided=True)
    assert "other sites" in cli("study", "status").stdout


@pytest.mark.parametrize("form", ["csv", "jsonl", "dataset"])
def test_an_export_leaves_the_answer_out_and_says_so(study, waiting, cli, tmp_path, form):
    one, run = waiting
    graded = add_attempt(study, one, "2", grade="pass")
    record_consent(study, one, consent_text(study), agreed=True)

    def exported(*more):
        remarks = cli("export", "--format", form, "--out", tmp_path / "out", *more).stderr
        text = "".join(file.read_text(encoding="utf-8") for file in (tmp_path / "out").rglob("*.*"))
        return graded.id in text, run.id in text, "leaves out 1 run" in remarks

    assert exported(*["--blind"] * (form != "dataset")) == (True, False, True)
    assert exported("--no-blind") == (True, True, False)
    Reviewer(study).rule(run, "pass", "", undecided=True)
    assert exported("--blind") == (True, True, False)


def test_the_order_of_the_list_says_nothing_and_a_first_opinion_hides_a_run(study, waiting):
    (study.folder / "study.toml").write_text("reviewers = 2", encoding="utf-8")
    one, run = waiting
    with Study(study.folder) as study:
        others = [web_run(study, player, 2, "needs_review") for player in (model(study), one) * 3]
        passed, doubted = web_run(study, one, 3, "pass"), web_run(study, one, 4, "pass")
        Reviewer(study, "Ana").rule(doubted, "fail", "Too vague.", undecided=False)
        hidden = sorted(each.id for each in (run, doubted, *others))
        assert [(entry.run.id, one.name in entry.who) for entry in list_runs(study)] == [
            *((run_id, False) for run_id in hidden),
            (passed.id, True),
        ]


async def test_the_replay_screens_hide_the_player(study, waiting):
    one, run = waiting
    async with driving(study, lambda app: choose_and_replay(app, list_runs(study))) as driver:
        await driver.reads("hidden until reviewed")
        assert one.name not in driver.text()
        await driver.press("enter")
        await driver.reads(f"Run {run.id}")
        assert one.name not in driver.text()
