"""A study of an Inspect task, with the real Inspect. Scripts stand in for people and models."""

import asyncio
import json
import shutil
from contextlib import asynccontextmanager
from functools import partial

import pytest

from humanbase.benchmark.interface import find_benchmark
from humanbase.benchmark.resources import resources_of
from humanbase.console.app import new_study
from humanbase.coordination.design_changes import changes
from humanbase.coordination.health import check_everything
from humanbase.errors import UserError
from humanbase.inspect import dry_run, notes, reference
from humanbase.inspect.conditions import TaskChangedError
from humanbase.inspect.workers import stop_workers
from humanbase.participants.visit import open_next_item
from humanbase.tui.screens import screens_of
from humanbase.turns.role_models import RoleModels
from humanbase.turns.run import TurnRun
from sessions import Study
from sessions.people.assignment import parts_of
from tests.support.console import Coordinator
from tests.support.driver import driving
from tests.support.inspect_environment import TASKS
from tests.support.model_server import ModelServer, Raw
from tests.support.participants import advance, invited, set_protocol
from tests.support.turn_person import TurnPerson

pytestmark = [pytest.mark.subprocess, pytest.mark.slow]
INSPECT = find_benchmark("inspect")


@pytest.fixture(scope="module", autouse=True)
def _free_the_workers():
    yield
    stop_workers()


@pytest.fixture
def server():
    def script(request):
        return "It says Rayleigh. GRADE: C" if request["model"] == "judge" else "Dear Ana, Paris, please."

    with ModelServer(script) as made:
        yield made


@pytest.fixture
def choose(study, inspect_python):
    def write(task, keys="", python=inspect_python):
        set_protocol(
            study, f'benchmarks = ["inspect"]\n[inspect]\ntask = "{task}"\npython = "{python}"\n{keys}'
        )

    return write


def run_model(cli, server, *options):
    done = cli("run", "inspect", "--model", "script", "--base-url", server.url, "--json", *options)
    return list(map(json.loads, done.stdout.splitlines()))


def groups(cli):
    return {group["group"]: group for group in json.loads(cli("compare", "--json").stdout)["groups"]}


def text_in(folder):
    return "".join(path.read_text(errors="replace") for path in folder.rglob("*.*") if path.is_file())


@asynccontextmanager
async def next_run(study, player):
    run = open_next_item(study, player, parts_of(study, player)[0], TurnRun)
    models = RoleModels(INSPECT.role_models(study, run.setting))
    try:
        await run.start(models.ask)
        yield run
    finally:
        run.close()
        await models.close()


async def answer(study, player, text):
    async with next_run(study, player) as run:
        await run.send({"command": "say", "text": text})


async def test_a_graded_task_from_its_dry_run_to_a_release(study, choose, cli, server, tmp_path, monkeypatch):
    choose(TASKS / "quiz.py@graded")
    assert "[inspect.roles.grader]" in cli("study", "invite", "-n", 1, expect=1).stderr
    judge = f'model = "judge"\nbase_url = "{server.url}"\napi_key_variable = "JUDGE_KEY"'
    choose(
        TASKS / "quiz.py@graded", f"[inspect.roles.grader]\n{judge}\ninput_price = 1.0\noutput_price = 2.0"
    )
    (player,) = invited(study)
    with pytest.raises(UserError, match="JUDGE_KEY is not set"), resources_of(INSPECT).kept_running(study):
        pass
    monkeypatch.setenv("JUDGE_KEY", "the-judges-key")
    assert (resources_of(INSPECT).variables(study)["JUDGE_KEY"], server.requests) == ("the-judges-key", [])

    part = advance(study, player, "runs").parts[0]
    async with driving(study, lambda app: screens_of(INSPECT).play(app, player, part), "keys") as driver:
        person = TurnPerson(driver)
        await person.begin()
        await driver.reads("Why is the sky blue?")
        await person.write("I am Ada, and air scatters blue.")
        await driver.use("#send", "#confirm")
        await driver.reads("is over")
        assert "Rayleigh" not in driver.sees
        await driver.until(lambda: not reference.owed(study))
    found = groups(cli)
    assert [(found[name]["rate"], found[name]["role_cost_usd"]) for name in found] == [(1, 0.00012)] * 2
    assert found["do-nothing"]["passed_items"] == ["sky"]

    cli("report", "--out", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    for words in (
        "was graded, version 0",
        "scorer model_graded_qa",
        "role grader was judge",
        "1 of 1 sample: sky",
    ):
        assert words in page
    for form in ("jsonl", "inspect"):
        cli("export", "--format", form, "--out", tmp_path / form)
    cli("export", "--format", "dataset", "--out", tmp_path / "plain")
    cli("export", "--format", "dataset", "--with", "free-text", "--out", tmp_path / "typed")
    tables, plain, typed = (text_in(tmp_path / name) for name in ("jsonl", "plain", "typed"))
    assert '"confidence"' not in tables
    assert ["Ada" in each for each in (tables, plain, typed)] == [True, False, True]
    assert ["Rayleigh" in each for each in (tables, plain, typed)] == [True, False, False]
    assert not any(secret in tables + typed + page for secret in (server.url, "JUDGE_KEY", "the-judges-key"))
    cli("study", "withdraw", player.name, "--yes")
    assert [study.players.get(run.player_id).name for run in study.runs.find()] == ["do-nothing"]
    assert not any("Ada" in str(study.runs.events(run.id)) for run in study.runs.find())


def test_health_calls_the_roles_only_when_thorough(study, choose, server):
    choose(TASKS / "quiz.py@graded", f'[inspect.roles.grader]\nmodel = "judge"\nbase_url = "{server.url}"')
    server.script = lambda _: Raw(500)
    for thorough, level in ((False, "ok"), (True, "FAIL")):
        levels = {each.subject: each.level for each in check_everything(study, thorough=thorough)}
        assert (levels["task"], levels["role grader"], len(server.requests)) == ("ok", level, thorough)


def test_numbers_stay_numbers_and_results_need_no_inspect(
    study, choose, cli, server, tmp_path, inspect_python
):
    python = tmp_path / "environment"
    python.symlink_to(inspect_python.removesuffix("/bin/python"))

    def letters(keys):
        choose(TASKS / "scores.py", f"items = [1]\narguments.limit = 300\n{keys}", python)

    letters("")
    assert "set scorer to one of includes, style" in cli("inspect", "check", expect=1).stderr
    letters('scorer = "style"')
    assert "set score_key to one of length, polite" in cli("study", "invite", "-n", 1, expect=1).stderr
    letters('scorer = "style"\nscore_key = "length"\nunit = "points"')
    (row,) = run_model(cli, server)
    assert (row["item"], row["grade"], row["reward"]) == ("1", None, 0.24)
    assert row["provenance"]["time_limit_seconds"] == 300
    (player,) = invited(study)
    open_next_item(study, player, parts_of(study, player)[0], TurnRun).give_up("Too hard.")

    python.unlink()
    assert {name: group["reward"] for name, group in groups(cli).items()} == {
        "people": 0,
        "script": 0.24,
        "do-nothing": 0,
    }
    table = cli("compare").stdout
    assert ("0.24" in table, "Success" in table) == (True, False)
    cli("report", "--out", tmp_path / "report.html")
    cli("export", "--format", "dataset", "--out", tmp_path / "release")
    checked = cli("study", "verify")
    assert ("checked: 3" in checked.stdout, "not played again, which needs Inspect" in checked.stderr) == (
        True,
        True,
    )


async def test_the_fingerprint_follows_the_task_and_nothing_else(study, choose, monkeypatch, tmp_path):
    monkeypatch.setattr(dry_run, "dry_run", lambda *_, **__: dry_run.DryRun())
    source = (TASKS / "scores.py").read_text()
    (task := study.folder / "letters.py").write_text(source)

    def fingerprint(keys="", name="letters.py"):
        choose(name, f'scorer = "includes"\n{keys}')
        return INSPECT.conditions(study).hash

    first = fingerprint()
    assert fingerprint("", TASKS / "scores.py") == first
    with monkeypatch.context() as patch:
        patch.setattr(notes, "describe", None)
        assert fingerprint("items = [2]\nunit = 'x'\ntime_limit_minutes = 3") == first
        assert first not in (fingerprint("pass_mark = 0.5"), fingerprint("roles.user.model = 'a'"))
    assert fingerprint("items = [2]") == first
    assert "Dear" not in str(INSPECT.conditions(study))

    (player,) = invited(study)
    async with next_run(study, player) as run:
        assert run.history.opening.reply.messages[0].text == "Write to Bo."
    task.write_text(source.replace('"Bo"', '"Bea"'))
    assert INSPECT.conditions(study).hash != first
    assert "What differs today: the task's code and the task's samples." in changes(study)[-1]
    with pytest.raises(TaskChangedError, match="code and sample 2 changed"):
        async with next_run(study, player):
            pass


def test_a_pack_is_checked_with_the_studys_own_task(study, choose, cli, server, tmp_path):
    shutil.copy(TASKS / "quiz.py", study.folder)
    role = f'[inspect.roles.unused]\nprovider = "vllm"\nmodel = "judge"\nbase_url = "{server.url}"'
    choose("quiz.py@capitals", f"items = [1]\n{role}")
    shown = cli("inspect", "check").stdout + cli("inspect", "samples").stdout
    assert (shown.count("Name the capital of France."), "Paris" in shown, "Peru" in shown) == (
        2,
        False,
        False,
    )
    (player,) = invited(study)
    assert "holds no address or key" in cli("study", "pack", player.name, "--out", tmp_path / "pack").stderr
    packed = (tmp_path / "pack" / "study.toml").read_text()
    assert ("127.0.0.1" in packed, "python" in packed, (tmp_path / "pack" / "quiz.py").exists()) == (
        False,
        False,
        True,
    )
    with Study(tmp_path / "pack") as pack:
        # Played with the loaded task, and then made to name a program of the participant's.
        own = (study.folder / "study.toml").read_text()
        set_protocol(pack, own.replace("quiz.py", str(study.folder / "quiz.py")))
        advance(pack, player, "runs")
        asyncio.run(answer(pack, player, "Paris"))
        (program := pack.folder / "program").write_text(f"#!/bin/sh\ntouch {tmp_path / 'ran'}\n")
        program.chmod(0o755)
        set_protocol(pack, packed.replace("[inspect]", '[inspect]\npython = "program"'))
    cli("study", "merge", tmp_path / "pack")
    assert {name: group["rate"] for name, group in groups(cli).items()} == {"people": 1, "do-nothing": 0}
    assert not (tmp_path / "ran").exists()


async def test_the_consoles_plan_tries_a_task_file_and_says_what_it_lacks(study, tmp_path, inspect_python):
    folder = tmp_path / "new"
    async with driving(study, partial(new_study, folder=folder), "keyboard") as driver:
        me = Coordinator(driver)
        await me.use("#benchmark-0", "#variant-2-4", "#next")
        await me.reads("Type the task's name")
        for key, text in {"task": f"'{TASKS}/quiz.py@graded'", "python": inspect_python}.items():
            driver.app.screen.query_one(f"#blank-2-4-{key}").value = text
        for _ in range(4):
            await me.answers("#next")
        await me.reads("[inspect.roles.grader]")


async def test_the_reference_outlasts_an_outage(study, choose, cli, server):
    choose(TASKS / "quiz.py@graded", f'[inspect.roles.grader]\nmodel = "judge"\nbase_url = "{server.url}"')
    (player,) = invited(study)
    await answer(study, player, "Scattering.")
    working, server.script, told = server.script, lambda _: Raw(400), []
    await reference.catch_up(study, reference.owed(study), told.append)
    assert ("not complete" in told[0], len(reference.owed(study))) == (True, 1)
    assert "Doing nothing has not been tried on 1 sample" in cli("compare").stdout
    server.script = working
    done = await asyncio.to_thread(
        cli, "run", "inspect", "--policy", "do-nothing", "--matching-people", "--json"
    )
    assert (json.loads(done.stdout)["player"], reference.owed(study)) == ("do-nothing", [])
    assert [run.status for run in study.runs.find()] == ["finished"] * 2
