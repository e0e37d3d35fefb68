import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from textual.events import Click
from textual.widgets import Input, TextArea

from humanbase.participants.invite import invite
from humanbase.participants.journey import Journey
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.home import home
from humanbase.tui.participant import participant_app
from humanbase.tui.status import follow_status
from sessions import StudyError
from sessions.answers import answer_rows
from sessions.codes import completion_code
from sessions.hours import hours_rows
from tests.participants.helpers import add_attempt, advance, invited, set_protocol
from tests.participants.walk import Walker, take_part

SHORT_CFO = 'benchmarks = ["cfo"]\n[cfo]\nscenario = "practice"\n'
ONE_WEB_TASK = 'benchmarks = ["web"]\n[web]\ntasks = [4]\ntasks_per_person = 1\n'


@asynccontextmanager
async def walking(app, by="mouse"):
    async with app.run_test(size=(80, 24)) as pilot:
        yield Walker(pilot, by)
    assert app.failure is None


def kinds_stored(study, player):
    return {
        row["kind"]
        for row in study.database.rows("SELECT kind FROM records WHERE player_id = ?", (player.id,))
    }


@pytest.mark.parametrize(("by", "tutorial"), [("mouse", "true"), ("keys", "false")])
async def test_from_a_code_to_a_completion_code(study, by, tutorial):
    set_protocol(study, f"{SHORT_CFO}tutorial = {tutorial}")
    (invitation,) = invite(study, count=1).invited
    person = study.players.named(invitation.pseudonym)
    async with walking(HumanbaseApp(study, home), by) as walker:
        await walker.arrive("home")
        walker.app.screen.query_one(Input).value = invitation.code.lower()
        await walker.leave_by("#start")
        assert await walker.walk() == "complete"
        await walker.reads(completion_code(person))

    practice = ["WelcomePage", "DeskScreen", "OutcomePage"] if tutorial == "true" else []
    assert walker.seen == [
        *("consent", "question", "introduction", *practice, "question", "announcement"),
        *("BriefingPage", "DeskScreen", "OutcomePage", "DebriefPage", "question", "complete"),
    ]
    *tutorials, scored = study.runs.find(player_id=person.id)
    assert [scored.item] == Journey(study, person).parts[0].items
    assert (scored.purpose, scored.status) == ("scored", "finished")
    assert all(
        run.purpose == "practice" and int(run.item) not in study.protocol.cfo.seeds for run in tutorials
    )
    assert [row.form for row in answer_rows(study)] == ["background"] * 5 + ["check"] * 3 + ["exit"] * 3
    assert hours_rows(study)[0].other_seconds > 0


async def test_web_tasks_after_a_practice_task_that_is_not_scored(study, display):
    set_protocol(study, ONE_WEB_TASK)
    (person,) = invited(study)
    advance(study, person, "tutorial")
    assert (await take_part(participant_app(study, person)))[-1] == "complete"
    practice, scored = study.runs.find(player_id=person.id)
    assert (practice.purpose, scored.purpose, scored.result["grade"]) == ("practice", "scored", "pass")
    assert practice.item != scored.item == "4"


async def test_declining_ends_politely_and_stores_nothing_else(study):
    (person,) = invited(study)
    before = kinds_stored(study, person)
    async with walking(participant_app(study, person)) as walker:
        await walker.arrive("consent")
        await walker.use("#decline")
        await walker.arrive("declined")
    assert kinds_stored(study, person) - before == {"consent"}
    assert hours_rows(study)[0].payable_seconds == 0


async def test_a_held_enter_agrees_to_nothing_and_skips_nothing(study):
    (person,) = invited(study)
    async with walking(participant_app(study, person)) as walker:
        await walker.arrive("consent")
        await walker.press(*["enter"] * 5)
        assert "consent" not in kinds_stored(study, person)
        await walker.leave_by("#next")
        await walker.arrive("question")
        page = walker.app.screen
        page.query_one(Input).value = "Treasurer"
        await walker.press(*["enter"] * 5)
        assert [(row.answer, row.tries) for row in answer_rows(study)] == [("Treasurer", 1)]


async def test_a_double_click_skips_no_question(study):
    questions = ", ".join(f'{{id = "{name}", text = "Why?", optional = true}}' for name in "ab")
    set_protocol(study, f"questions.background = [{questions}]")
    (person,) = invited(study)
    advance(study, person, "background")
    async with walking(participant_app(study, person)) as walker:
        await walker.arrive("question")
        await walker.leave_by("#next")
        await walker.arrive("question")
        # The page has changed under the pointer between the two clicks.
        button = walker.app.screen.query_one("#next")
        button.post_message(Click(button, 0, 0, 0, 0, 1, False, False, False, chain=2))
        await walker.pilot.pause()
    assert [row.question for row in answer_rows(study)] == ["a"]


async def test_stopping_comes_back_to_the_same_question_and_back_changes_an_answer(study):
    (person,) = invited(study)
    journey = advance(study, person, "background")
    journey.answer("background", journey.questions("background")[0], "Clerk")
    async with walking(participant_app(study, person), "keys") as walker:
        await walker.arrive("question")
        await walker.press(*"ten", "enter")
        await walker.reads("just a number")
        await walker.press("escape")
        await walker.arrive("stopped")
        await walker.leave_by("#next")
        await walker.arrive("question")
        await walker.reads("2 of 5")
        await walker.leave_by("#back")
        await walker.arrive("question")
        await walker.reads("Clerk")
        await walker.press(*"CFO", "enter")
    assert [row.answer for row in answer_rows(study)] == ["CFO"]


async def test_a_wrong_check_answer_is_explained_and_counted_once(study):
    (person,) = invited(study, benchmarks=["cfo"])
    advance(study, person, "check")
    async with walking(participant_app(study, person)) as walker:
        await walker.arrive("question")
        await walker.choose("An overdraft covers it")
        await walker.use("#next")
        await walker.reads("There is no overdraft")
        await walker.use("#next")
        await walker.walk("announcement")
    assert [row.tries for row in answer_rows(study) if row.form == "check"] == [1, 2, 1]


async def test_text_is_shown_and_stored_as_typed(study):
    odd = "rev [USD] up [/"
    exit_questions = f'{{id = "a", text = "{odd}?", choices = ["{odd}", "{"long " * 30}end"]}}'
    exit_questions += ', {id = "b", text = "More?", optional = true}'
    set_protocol(
        study, f'title = "{odd}"\ncontact = "{odd}"\nquestions.exit = [{exit_questions}]\n{ONE_WEB_TASK}'
    )
    (study.folder / "consent.md").write_text(f"{odd} <your name>", encoding="utf-8")
    (person,) = invited(study)
    async with walking(participant_app(study, person)) as walker:
        await walker.arrive("consent")
        assert walker.sees.count(odd) == 3
        await walker.reads("<your name>")
    advance(study, person, "exit")
    async with walking(participant_app(study, person)) as walker:
        await walker.arrive("question")
        assert walker.sees.count(odd) == 3
        await walker.reads("long end")
        await walker.choose(odd)
        await walker.leave_by("#next")
        await walker.arrive("question")
        walker.app.screen.query_one(TextArea).text = 'Zoë, "€5M"\n=1+1'
        await walker.leave_by("#next")
    assert [row.answer for row in answer_rows(study) if row.form == "exit"] == [odd, 'Zoë, "€5M"\n=1+1']


async def test_served_says_that_web_tasks_need_a_local_install(study):
    (person,) = invited(study, benchmarks=["web"])
    advance(study, person, "tutorial")
    async with walking(participant_app(study, person, served=True)) as walker:
        await walker.arrive("elsewhere")
        assert "local install" in " ".join(walker.sees.replace("┃", " ").split())
        assert [button.id for button in walker.app.screen.query("Button")] == ["stop"]


async def test_a_site_without_an_address_does_not_hold_up_the_cfo_part(study, monkeypatch):
    for name in ("WA_SHOPPING_ADMIN", "SHOPPING_ADMIN"):
        monkeypatch.delenv(name, raising=False)
    set_protocol(study, '[web]\nsuite = "webarena"\ntasks = [0]\ntasks_per_person = 1')
    (person,) = [one for one in invited(study, 2) if Journey(study, one).parts[0].benchmark == "web"]
    advance(study, person, "runs")
    async with walking(participant_app(study, person)) as walker:
        assert await walker.walk() == "problem"
        await walker.reads("No address is set")
        await walker.use("#cfo_first")
        await walker.arrive("introduction")
        await walker.reads("chief financial officer")


def test_an_unknown_code_opens_nothing(study):
    with pytest.raises(StudyError, match="not known"):
        participant_app(study, "CCCC-CCCC-CCCC")


async def test_home_refuses_a_wrong_code_and_practises_on_what_is_not_scored(study):
    invited(study)
    async with walking(HumanbaseApp(study, home)) as walker:
        await walker.arrive("home")
        await walker.press("x", "enter")
        await walker.reads("12 letters and digits")
        await walker.use("#shuffled")
        await walker.arrive("BriefingPage")
        await walker.use("#leave")
        await walker.arrive("home")
    (run,) = study.runs.find()
    assert (run.purpose, study.runs.conditions(run.conditions).label.split()[0]) == ("practice", "shuffled")
    assert int(run.item) not in study.protocol.cfo.seeds


@pytest.mark.subprocess
def test_home_loads_neither_benchmark():
    probe = "import sys, humanbase.tui.home; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout
    assert "textual" in loaded.split()
    assert not {"sim_core", "web_tasks", "playwright", "numpy", "scipy", "openai"} & set(loaded.split())


async def test_the_live_status_follows_the_study_and_outlives_a_broken_protocol(study, monkeypatch):
    monkeypatch.setattr("humanbase.tui.status.REFRESH_SECONDS", 0.05)
    (person,) = invited(study, benchmarks=["web"])
    async with walking(HumanbaseApp(study, follow_status)) as walker:
        await walker.reads(person.name)
        add_attempt(study, person, advance(study, person, "runs").parts[0].items[0])
        await walker.reads("web task 2 of 6")
        set_protocol(study, "titel = 1")
        await walker.reads("titel")
        assert person.name in walker.sees
