import pytest

from sessions import Study
from tests.support.cafe import cafe_installed, cafe_protocol
from tests.support.model_server import ModelServer


@pytest.fixture
def guest():
    with ModelServer(lambda request: "Tea, please.") as server:
        yield server


@pytest.fixture
def study(tmp_path, guest):
    """A study of the cafe."""
    Study.create(tmp_path / "study").close()
    (tmp_path / "study" / "study.toml").write_text(cafe_protocol(guest.url))
    with cafe_installed(tmp_path / "site"), Study(tmp_path / "study") as made:
        yield made
