import pytest
import pytest_asyncio

from humanbase.web.attempt import WebSession
from sessions import Study
from tests.browser.bench import Bench
from tests.browser.stand_in import StandIn


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def sitting(request, tmp_path_factory, browser_program):
    """One browser for a module, opened with the module's `SESSION` options."""
    options = request.module.SESSION
    with pytest.MonkeyPatch.context() as patch, Study.create(tmp_path_factory.mktemp("study")) as study:
        if not options.get("headless"):
            patch.setenv("DISPLAY", request.getfixturevalue("virtual_screen"))
            patch.delenv("WAYLAND_DISPLAY", raising=False)
        async with WebSession(study, **options) as session:
            yield study, session


@pytest_asyncio.fixture(loop_scope="module")
async def bench(sitting, monkeypatch):
    made = Bench(*sitting, monkeypatch)
    yield made
    await made.close()


@pytest.fixture
def gitlab():
    site = StandIn("gitlab")
    yield site
    site.stop()
