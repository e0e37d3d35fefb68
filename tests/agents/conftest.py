import pytest
from click.testing import CliRunner

from humanbase.cli import cli as humanbase
from humanbase.errors import is_explained
from humanbase.models import client
from tests.agents.model_server import ModelServer


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture(autouse=True)
def brief_back_off(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.001)


@pytest.fixture
def invoke(study):
    """Run a command in this process, which spares each test the imports. `.error` is the sentence shown."""

    def run(*arguments, expect=0, stdin=None):
        done = CliRunner().invoke(
            humanbase, ["--study", str(study.folder), *map(str, arguments)], input=stdin
        )
        if not isinstance(done.exception, SystemExit | None) and not is_explained(done.exception):
            raise done.exception
        done.error = str(done.exception)
        assert done.exit_code == expect, done.output + done.error
        return done

    return run


@pytest.fixture
def run_model(invoke, server):
    """The stand-in plays the twelve months of `practice`."""

    def run(*arguments, seeds="1", expect=0):
        where = ("--model", "stand-in", "--base-url", server.url)
        return invoke(
            "run", "cfo", *where, "--scenario", "practice", "--seeds", seeds, *arguments, expect=expect
        )

    return run
