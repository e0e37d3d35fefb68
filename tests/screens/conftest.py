import pytest

from tests.browser.stand_in import StandIn
from web_tasks.sites import WEBARENA_SITES, variables


@pytest.fixture(autouse=True)
def no_real_sites(monkeypatch):
    for variable in ("WA_FULL_RESET", *(name for site in WEBARENA_SITES for name in variables(site))):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def desktop(display, browser_program):
    return display


@pytest.fixture
def gitlab(monkeypatch, no_real_sites):
    site = StandIn("gitlab")
    monkeypatch.setenv("WA_GITLAB", site.url)
    yield site
    site.stop()
