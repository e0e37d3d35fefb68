import shutil

import pytest

from sessions import Study
from sessions.pack import pack
from tests.sessions.recording import participant


@pytest.fixture
def packed(study, tmp_path):
    person, run = participant(study, "first-secret")
    participant(study, "second-secret")
    pack(study, person, tmp_path / "laptop", 'title = "Packed"')
    with Study(tmp_path / "laptop") as laptop:
        yield laptop, person, run


@pytest.fixture
def full_copy(study, tmp_path):
    """Makes the coordinator's own copy, as a file manager would."""
    made = []

    def copy():
        folder = shutil.copytree(study.folder, tmp_path / f"copy-{len(made)}")
        made.append(Study(folder))
        return made[-1]

    yield copy
    for one in made:
        one.close()
