import pytest
from click.testing import CliRunner

from humanbase.cli import cli as program
from sessions import Study
from sessions.answers import record_answer
from sessions.consent import consent_text, record_consent
from sessions.questions import Question
from sessions.rulings import set_excluded
from tests.results.making import M, cfo_run, filled_study, model, person, scenario, web_run

PROTOCOL = """
title = "Known answers"
hourly_pay = 90
[declarations]
population = "Made-up people <b>in a test</b>"
"""


@pytest.fixture
def study(study):
    study.database.rows("PRAGMA synchronous = OFF")
    return study


@pytest.fixture
def command(study):
    """Runs a command in this process, on the test's study unless it names another."""

    def run(*words, expect=0):
        words = [*map(str, words), *([] if "--study" in words else ["--study", str(study.folder)])]
        done = CliRunner().invoke(program, words, catch_exceptions=False)
        assert done.exit_code == expect, done.output
        return done

    return run


@pytest.fixture(scope="session")
def known(tmp_path_factory):
    """A made-up study with one of everything. Tests only read it."""
    folder = tmp_path_factory.mktemp("known")
    (folder / "study.toml").write_text(PROTOCOL, encoding="utf-8")
    (folder / "consent.md").write_text("I agree.", encoding="utf-8")
    with Study.create(folder) as study:
        study.database.rows("PRAGMA synchronous = OFF")
        study.people = [person(study) for _ in range(8)]
        years = Question(id="years", text="How many years?", number=True)
        for number, one in enumerate(study.people):
            record_consent(study, one, consent_text(study), agreed=True)
            record_answer(study, one, "background", years, str(10 + number))
        add_cfo_runs(study, *study.people)
        add_web_runs(study, *study.people[:3])
        yield study


@pytest.fixture(scope="session")
def filled(tmp_path_factory):
    """A made-up web study with dropouts, a ruling and an exclusion. Tests only read it."""
    with Study.create(tmp_path_factory.mktemp("filled")) as study:
        study.database.rows("PRAGMA synchronous = OFF")
        study.counted = filled_study(study)
        yield study


def add_cfo_runs(study, a, b, c, d, bankrupt, quitter, excluded, slow):
    cfo_run(study, a, 1, "tc" * 6 + "f" + "p" * 5, 100 * M)
    cfo_run(study, b, 2, "ff" + "c" * 10, 200 * M)
    cfo_run(study, c, 3, "f" + "p" * 11, 150 * M, pace=20)
    cfo_run(study, d, 4, "fff" + "c" * 9, 120 * M, pace=30)
    cfo_run(study, bankrupt, 5, "cccccctpp")
    cfo_run(study, quitter, 6, "ppp", status="gave_up")
    cfo_run(study, a, 2, score=900 * M)
    cfo_run(study, excluded, 1, score=990 * M)
    set_excluded(study, excluded.name, True, "Used a <script>script</script>")
    cfo_run(study, slow, 2, "pp", status="open")
    cfo_run(study, study.players.guest(), 1, score=10 * M, purpose="practice")
    rival = model(study)
    cfo_run(study, rival, 1, "f" + "p" * 11, 50 * M, malformed_replies=5, forced_passes=1)
    cfo_run(study, rival, 2, "pppf", pending=True)
    cfo_run(study, rival, 3, "tptptptp")
    cfo_run(study, rival, 4, "cpppp")
    cfo_run(study, rival, 5, "tf" + "p" * 9)
    cfo_run(study, rival, 6, "pppp")
    cfo_run(study, rival, 7, score=70 * M)
    cfo_run(study, rival, 1, score=5 * M, conditions=scenario("stingy", calls=2))
    for seed in range(1, 7):
        cfo_run(study, study.players.ensure("policy", "never"), seed, "ppp")


def add_web_runs(study, a, b, c):
    """Passes that hold, on tasks 1 to 6: a 111110, b 111010, c 10110-, the outside agent 100100."""
    limit = {"time_limit_seconds": 600, "grader": "ours 1"}

    def attempt(player, task, grade, **more):
        facts = {
            "called_impossible": False,
            "failed_on_form": False,
            "steps": task,
            "write_requests": task % 2,
        }
        return web_run(study, player, task, grade, seconds=10 * task, provenance=limit, **facts | more)

    for task in (1, 2, 3, 4):
        attempt(a, task, "pass")
    overruled = attempt(a, 5, "fail", failed_on_form=True)
    study.records.add("grade", overruled.id, {"grade": "pass", "reason": "Right, in other words"})
    attempt(a, 6, "fail")
    lost = attempt(b, 1, None, status="technical_fault", ending="interrupted")
    attempt(b, 1, "pass", retry_of=lost.id)
    for task in (2, 3, 5):
        attempt(b, task, "pass")
    attempt(b, 4, "fail", called_impossible=True)
    attempt(b, 6, "fail", status="gave_up")
    for task in (1, 3, 4):
        attempt(c, task, "pass")
    attempt(c, 2, "fail", failed_on_form=True)
    attempt(c, 5, "fail", status="timed_out")
    attempt(c, 6, "needs_review")
    outside = study.players.ensure("external", "outside")
    imported = {"graded_elsewhere": True, "timed": False, "grader": "theirs 2"}
    for task, passed in enumerate("100100", start=1):
        web_run(study, outside, task, "pass" if passed == "1" else "fail", seconds=0, provenance=imported)
