"""Every released format still opens whole. The fixtures are never edited or made again."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from humanbase.runs.cfo import CfoRun
from sessions import Study
from sessions.schema import MIGRATIONS

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1))
def release(request):
    return FIXTURES / f"format-{request.param}"


@pytest.fixture
def study(release, tmp_path):
    with Study(shutil.copytree(release / "study", tmp_path / "study")) as opened:
        yield opened


def rows(content):
    return [json.loads(line) for line in content.splitlines()]


def test_it_verifies_and_exports_what_it_did_when_it_was_released(release, cli, tmp_path):
    cli("study", "verify")
    cli("export", "--format", "jsonl", "--out", tmp_path / "export")
    with zipfile.ZipFile(release / "export.zip") as released:
        tables = {name: rows(released.read(name)) for name in released.namelist() if "dictionary" not in name}
    assert {row["player_kind"] for row in tables["runs.jsonl"]} == {"human", "model", "policy", "external"}
    for name, then in tables.items():
        now = rows((tmp_path / "export" / name).read_bytes())
        # A later release may add columns.
        assert [{column: row[column] for column in then[0]} for row in now] == then, name


def test_its_open_runs_play_on_and_its_results_can_be_read(study, cli, tmp_path):
    unfinished = study.runs.find(benchmark="cfo", status="open")
    assert unfinished
    for stored in unfinished:
        run = CfoRun(study, stored.id)
        while run.status == "open":
            assert run.send({"command": "book_closing"}).ok
    cli("study", "verify")
    cli("report", "--out", tmp_path / "report.html")
    assert "stand-in" in (tmp_path / "report.html").read_text(encoding="utf-8")
