import shutil

import pytest
from click.testing import CliRunner

from humanbase.cli import cli as humanbase
from sessions import Study
from tests.released.pins import FIXTURES


@pytest.fixture
def command():
    """Run a command on a study in this process, and give its standard output."""

    def run(study, *arguments, stdin=None):
        words = ["--study", str(study.folder), *map(str, arguments)]
        done = CliRunner().invoke(humanbase, words, input=stdin, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    return run


@pytest.fixture
def first_study(tmp_path):
    """A copy of the study that the first release stored."""
    with Study(shutil.copytree(FIXTURES / "format-1" / "study", tmp_path / "first")) as opened:
        yield opened
