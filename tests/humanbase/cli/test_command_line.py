import importlib
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from humanbase.cli.groups import DeferredGroup
from humanbase.errors import explain
from humanbase.options.numbers import NumberRanges
from scripts.command_line_page import PAGE, contexts, page
from tests.support import ROOT

MANUAL = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
HEAVY = {
    "anthropic",
    "matplotlib",
    "openai",
    "playwright",
    "pydantic_ai",
    "scipy",
    "textual",
    "webarena_verified",
}
INTERACTIVE = ("console", "play", "review")
USES_A_HEAVY_LIBRARY = ("browse", "check-benchmark", "demo", "doctor", "report", "run web", "study power")


def test_every_command_and_option_has_help():
    for context in contexts():
        options = [one for one in context.command.params if isinstance(one, click.Option)]
        assert context.command.help, context.command_path
        assert [option.name for option in options if not option.help] == [], context.command_path


def test_the_manuals_page_is_what_the_commands_say():
    assert PAGE.read_text(encoding="utf-8") == page(), "run python scripts/command_line_page.py"


@pytest.mark.parametrize("document", MANUAL, ids=lambda path: path.name)
def test_the_manual_names_only_real_commands_options_and_files(document):
    text = document.read_text(encoding="utf-8")
    commands = {context.command_path: context.command for context in contexts()}
    for call in re.findall(r"(?:^|`)(?:humanbase|scripts/run) ((?:[^`\n|>#\\]|\\\n)+)", text, re.MULTILINE):
        # An outside benchmark's command takes the model options that `run web` takes.
        words = re.sub(r"--study \S+", "", call.replace("run ferry", "run web")).split()
        if not words or not words[0].isalpha() or (words[0] not in commands["humanbase"].list_commands(None)):
            continue
        name = max(
            (name for name in commands if f"humanbase {' '.join(words)} ".startswith(f"{name} ")), key=len
        )
        known = {
            "--help",
            *(flag for one in commands[name].params for flag in [*one.opts, *one.secondary_opts]),
        }
        assert set(re.findall(r"(?<!\S)--[a-z-]+", " ".join(words))) <= known, call
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", text):
        target = document.parent / name if name else document
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"


def anchors_of(document):
    headings = re.findall(r"^#+ (.+)", document.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_a_group_lists_each_command_with_its_own_first_sentence():
    deferred = [
        context
        for context in contexts()
        if context.parent and isinstance(context.parent.command, DeferredGroup)
    ]
    assert len(deferred) > 30
    for context in deferred:
        _, line = context.parent.command.listed[context.info_name]
        assert line == context.command.get_short_help_str(limit=200), context.command_path


def loaded_by(statements):
    """The libraries that a new process has loaded after these statements."""
    script = f"import sys; {statements}; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(done.stderr.split())


@pytest.mark.subprocess
def test_a_groups_help_loads_no_command():
    calls = "[cli.main([*group, '--help'], standalone_mode=False) for group in ([], ['run'], ['study'])]"
    loaded = loaded_by(f"from humanbase.cli import cli; {calls}")
    assert not loaded & {"pydantic", "rich", "sqlite3", "textual"}


@pytest.mark.subprocess
@pytest.mark.parametrize("interactive", [False, True])
def test_a_command_loads_no_heavy_library_that_it_does_not_use(interactive):
    modules = {
        (context.command.callback or context.command).__module__
        for context in contexts()
        if context.command_path.removeprefix("humanbase ") not in USES_A_HEAVY_LIBRARY
        and (interactive or context.info_name not in INTERACTIVE)
    }
    loaded = loaded_by(f"import {', '.join(modules)}")
    assert loaded & HEAVY == ({"textual"} if interactive else set())


@pytest.mark.parametrize("arguments", [[], ["play"], ["browse"], ["demo"], ["study", "review"]], ids=str)
def test_an_interactive_command_with_no_terminal_says_so(cli, arguments):
    assert "no terminal" in cli(*arguments, expect=1).stderr


def test_a_code_in_place_of_a_command_is_shown_the_way(cli):
    assert "looks like a study code" in cli("CCCC-DDDD-FFFF", expect=2).stderr


def test_a_corrupt_record_gets_one_sentence_and_is_left_alone(study, cli):
    study.close()
    (study.folder / "study.db").write_bytes(b"garbage" * 1000)
    (line,) = cli("compare", expect=1).stderr.splitlines()
    assert re.search(r"study\.db is damaged.*restore", line)
    assert (study.folder / "study.db").read_bytes() == b"garbage" * 1000


def test_an_unexpected_error_leaves_a_log_without_the_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    message = explain(KeyError("while using sk-very-secret"))
    log = Path(re.search(r"details are in (.+)\.$", message)[1]).read_text(encoding="utf-8")
    assert "KeyError" in log
    assert "sk-very-secret" not in log + message


def test_numbers_are_read_in_order_without_repeats():
    assert NumberRanges().convert("7, 1-3,2", None, None) == [7, 1, 2, 3]


@pytest.mark.parametrize("text", ["", "-5", "5-1", "one", "1.5", "1-99999999999"])
def test_unusable_numbers_are_a_wrong_call(text):
    with pytest.raises(click.BadParameter):
        NumberRanges().convert(text, None, None)


@pytest.mark.parametrize("package", ["sessions", "sim_core", "web_tasks"])
def test_the_manual_lists_exactly_the_public_names(package):
    manual = (ROOT / "docs" / "data-format.md").read_text(encoding="utf-8")
    listed = re.search(rf"^\| `{package}` \|(.+)", manual, re.MULTILINE)[1]
    assert re.findall(r"\w+", listed) == importlib.import_module(package).__all__
