import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zipfile import ZipFile

import pytest

from humanbase.inspect.description import describe
from humanbase.inspect.notes import _data_digest
from humanbase.inspect.python import inspect_python as python_of
from humanbase.inspect.python import made_environment
from humanbase.inspect.task import TaskSpec, UnfitTaskError
from humanbase.inspect.workers import stop_workers
from tests.support.inspect_environment import TASKS

TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessageUser, ContentAudio, ContentImage
from inspect_ai.solver import use_tools
from inspect_ai.tool import web_search

@task
def unfit(seed):
    asked = [[ChatMessageUser(content=f"Question {n}")] for n in range(11)]
    samples = [Sample(messages, choices=[*"abcd"], target="A") for messages in asked]
    media = [ContentImage(image="a.png"), ContentAudio(audio="a.mp3", format="mp3")]
    samples += [Sample([ChatMessageUser(content=[part])], id="twin", sandbox="docker") for part in media]
    dataset = MemoryDataset(samples)
    dataset.shuffle_choices()
    dataset.shuffle(seed)
    return Task(dataset, solver=use_tools(web_search("openai")))
"""


@pytest.fixture(autouse=True)
def no_worker_stays():
    yield
    stop_workers()


def test_a_description_depends_on_neither_a_shuffle_nor_how_the_file_was_saved(inspect_python, tmp_path):
    found = []
    for seed, text in ((1, TASK), (None, "\ufeff# Café\r\n" + TASK.replace(")\n", ")  # A note.\r\n\r\n"))):
        folder = tmp_path / f"task {seed}"
        folder.mkdir()
        (folder / "t.py").write_bytes(text.encode())
        found.append(describe(TaskSpec("t.py@unfit", folder, inspect_python, {"seed": seed})))
    first, second = found
    assert (first.samples, first.code) == (second.samples, second.code)
    numbered = [(str(number + 1), f"Question {number}") for number in range(11)]
    assert [(sample.id, sample.input) for sample in first.samples[:11]] == numbered
    causes = ["container", "no scorer", "the id 'twin'", "pictures", "sound", "provider's servers"]
    assert [cause in refusal for cause, refusal in zip(causes, first.refusals, strict=True)] == [True] * 6


LOCAL_DATA = """
from inspect_ai import Task, task
from inspect_ai.dataset import hf_dataset

@task
def local():
    return Task(hf_dataset("csv", data_files="data.csv", split="train"))
"""


def test_a_local_hugging_face_data_set_is_never_taken_from_the_cache(inspect_python, tmp_path):
    (tmp_path / "t.py").write_text(LOCAL_DATA)
    for question in ("One?", "Another?"):
        (tmp_path / "data.csv").write_text(f"input,target\n{question},Yes\n")
        found = describe(TaskSpec("t.py", tmp_path, inspect_python))
        assert [Path(file).name for file in found.files] == ["data.csv", "t.py"]
        assert found.samples[0].input == question


@pytest.mark.parametrize(
    ("task", "arguments", "cause"),
    [
        ("tau2_retail", {}, r"did you mean inspect_evals/tau2_retail\?"),
        (f"{TASKS}/quiz.py@capitals", {"cont": 1}, "'cont'.*it takes count"),
        ("broken.py", {}, r"ModuleNotFoundError in line 1 of .*broken.py: No module named 'absent'"),
        ("needy.py", {}, "'STYLE'.*none of your environment variables"),
        ("absent.py@name", {}, "no task file"),
    ],
)
def test_a_task_that_does_not_load_says_why(inspect_python, tmp_path, task, arguments, cause):
    (tmp_path / "broken.py").write_text("import absent\n@task\ndef broken(): ...\n")
    (tmp_path / "needy.py").write_text("import os\nos.environ['STYLE']\n")
    with pytest.raises(UnfitTaskError, match=cause):
        describe(TaskSpec(task, tmp_path, inspect_python, arguments))


def test_python_may_be_a_program_or_the_folder_of_an_environment(inspect_python, tmp_path):
    def spec(python):
        return TaskSpec("quiz.py", TASKS, str(python))

    program = Path(inspect_python)
    assert {python_of(spec(place)) for place in (program, *program.parents[:2])} == {program}
    (tmp_path / "false").symlink_to("/bin/false")
    for python, cause in (
        (tmp_path / "absent", "does not exist"),
        (tmp_path, "is not a Python"),
        (tmp_path / "false", "could not start Inspect"),
        (sys.executable, "No module named 'inspect_ai'"),
    ):
        with pytest.raises(UnfitTaskError, match=cause):
            describe(spec(python))


@pytest.mark.subprocess
def test_an_environment_is_made_once_even_after_a_failed_try(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "cache"))
    wheel, folder = tmp_path / "tiny-1-py3-none-any.whl", tmp_path / "environment"
    with pytest.raises(UnfitTaskError, match="uv could not make"):
        made_environment(folder, [str(wheel)])
    capsys.readouterr()
    with ZipFile(wheel, "w") as archive:
        archive.writestr("tiny.py", "")
        archive.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        archive.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("tiny-1.dist-info/RECORD", "")
    with ThreadPoolExecutor() as threads:
        pythons = set(threads.map(made_environment, [folder] * 2, [[str(wheel)]] * 2))
    assert pythons == {folder / "bin" / "python"}
    assert list(folder.glob("lib/*/site-packages/tiny.py"))
    assert capsys.readouterr().err.count("Making an environment with uv") == 1


def test_line_ends_do_not_change_a_tasks_data(tmp_path):
    digests = []
    for content in (b"a\nb\n", b"a\r\nb", b"a\nb\n\n", b"a\n\nb\n"):
        (tmp_path / "data.csv").write_bytes(content)
        digests.append(_data_digest({tmp_path / "data.csv"}))
    assert digests[0] == digests[1] == digests[2] != digests[3]
