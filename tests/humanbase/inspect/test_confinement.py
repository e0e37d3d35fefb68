import ast
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from humanbase.benchmark.attendance import attendance
from humanbase.inspect import confinement, workers
from humanbase.inspect.description import describe
from humanbase.inspect.task import InspectFaultError, TaskSpec, UnfitTaskError
from humanbase.serve import participant
from sessions import StudyError
from tests.support import ROOT
from tests.support.inspect_playing import playing, words

TASK = '''
import os, pathlib, socket, subprocess, sys
from inspect_ai import Task, task
from inspect_ai.dataset import csv_dataset
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool

cached = pathlib.Path(os.environ["HF_HOME"], "words.txt")
if not os.environ.get("HF_HUB_OFFLINE"):
    cached.parent.mkdir(exist_ok=True)
    cached.write_text("downloaded")
cached.with_suffix(".lock").touch()
for name in ("study.db", ".env"):
    if os.path.exists(name):
        open(name).close()

@tool
def python():
    async def execute(code: str):
        """Work out an expression.

        Args:
            code: The expression.
        """
        import helper
        try:
            return repr(eval(code))
        except (OSError, MemoryError) as error:
            return repr(type(error).__name__)
    return execute

@task
def open_ended():
    return Task(csv_dataset("data.csv"), solver=[use_tools(python()), generate()], scorer=includes())
'''
PRIVATE = ("study.db", "identities.db", "study.toml", "notes.txt", ".env")
PLAYER = """
import sys
from pathlib import Path
from humanbase.inspect.task import TaskSpec
from tests.support.inspect_playing import playing

spec = TaskSpec("task.py", Path(sys.argv[1]), sys.argv[2], sandboxed=sys.argv[3] == "True")
with playing(spec, "1") as game:
    child = "subprocess.run('setsid sleep 600 &', shell=True) and os.environ['HOME']"
    print(game.step({"command": "python", "code": child}).result, flush=True)
    game.step({"command": "python", "code": "subprocess.Popen(['sleep', '601']) and sum(iter(int, 1))"})
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for name in PRIVATE:
        (folder / name).write_text("DOTENV_KEY=private\n")
    (folder / "task.py").write_text(TASK)
    (folder / "helper.py").write_text("LATER = 'later.txt'\n")
    (folder / "data.csv").write_text("input,target\nSay hello.,hello\n")
    for name in ("later.txt", "named.txt"):
        (folder / name).write_text(name)
    yield folder
    workers.stop_workers()


@pytest.fixture
def spec(folder, inspect_python, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "private")
    monkeypatch.setenv("OUR_OWN_SETTING", "private")
    return TaskSpec("task.py", folder, inspect_python, files=["named.txt"])


@pytest.fixture
def by_link(monkeypatch):
    monkeypatch.setattr(attendance, "is_by_link", True)
    yield
    if workers._guard.cache_info().currsize:
        workers._guard().stop()
        workers._guard.cache_clear()


def value(game, code):
    return ast.literal_eval(game.step({"command": "python", "code": code}).result)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_task_gets_no_key_and_leaves_nothing_behind(spec, folder, inspect_cache):
    before = set(folder.rglob("*"))
    assert [Path(file).name for file in describe(spec).files] == ["data.csv", "helper.py", "task.py"]
    with playing(spec, "1") as game:
        variables = value(game, "dict(os.environ)")
        words(game, "hello, said nobody")
    assert "private" not in variables.values()
    home = Path(variables["HOME"])
    until(lambda: not home.exists())
    assert set(folder.rglob("*")) == before
    kept = [path for top in (inspect_cache, home.parent) for path in top.rglob("*") if path.is_file()]
    assert kept
    assert not [path for path in kept if b"said nobody" in path.read_bytes()]


def test_by_link_a_task_sees_only_its_own_files(spec, folder, by_link):
    with socket.create_server(("127.0.0.1", 0)) as server, playing(spec, "1") as game:
        assert sorted(value(game, "os.listdir()")) == ["data.csv", "helper.py", "named.txt", "task.py"]
        for path in (*(folder / name for name in PRIVATE), ROOT / "README.md"):
            assert value(game, f"open({str(path)!r}).read()") == "FileNotFoundError"
        assert value(game, f"socket.create_connection({server.getsockname()})") == "ConnectionRefusedError"
        assert value(game, "open('data.csv', 'w')") == "OSError"
        assert value(game, "cached.read_text()") == "downloaded"
        assert value(game, "len(bytearray(2 * 10**9))") == "MemoryError"
        assert "private" not in value(game, "list(os.environ.values())")
        words(game, "hello")
        assert game.result().values == {"includes": "C"}


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("open(helper.LATER)", "later.txt, which its sandbox hides"),
        ("sys.audit('socket.getaddrinfo', '127.0.0.' + '2')", "needs the network"),
    ],
)
def test_what_fails_only_in_the_sandbox_is_a_fault(spec, by_link, code, cause):
    with playing(spec, "1") as game, pytest.raises(UnfitTaskError, match=cause):
        value(game, code)


@pytest.mark.parametrize("name", [".", "..", "study.db", "~"])
def test_the_study_cannot_be_named_as_a_tasks_file(spec, name):
    with pytest.raises(UnfitTaskError, match="would see the study"):
        workers.worker_for(replace(spec, files=[name], sandboxed=True))


def test_nothing_is_played_by_link_without_a_sandbox(spec, by_link, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(confinement, "_sandbox_problem", confinement._sandbox_problem.__wrapped__)
    with pytest.raises(InspectFaultError, match="bubblewrap is not installed"), playing(spec, "1"):
        pass


def test_the_process_behind_a_link_knows_it_before_it_opens_the_study(monkeypatch, tmp_path):
    monkeypatch.setattr(attendance, "is_by_link", False)
    with pytest.raises(StudyError):
        participant.main(str(tmp_path), "p", "runs", "inspect")
    assert attendance.is_by_link


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def sleepers(processes):
    with suppress(psutil.NoSuchProcess):
        return sum(process.name() == "sleep" for process in processes)
    return 0


@pytest.mark.parametrize("sandboxed", [False, True])
def test_a_busy_task_and_its_children_end_when_we_are_killed(spec, sandboxed):
    command = [sys.executable, "-c", PLAYER, spec.folder, spec.python, str(sandboxed)]
    with subprocess.Popen(command, cwd=ROOT, env=os.environ, stdout=subprocess.PIPE, text=True) as player:
        try:
            home = Path(ast.literal_eval(player.stdout.readline()))
            until(lambda: sleepers(psutil.Process(player.pid).children(recursive=True)) == 2)
            started = psutil.Process(player.pid).children(recursive=True)
        finally:
            player.kill()
    until(lambda: not any(map(is_alive, started)) and not home.parent.exists())
