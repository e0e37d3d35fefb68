import pytest
import pytest_asyncio

from tests.conftest import missing
from tests.hosting.rig import KEY, Rig
from web_tasks.hosting.programs import missing_packages


@pytest.fixture(scope="session", autouse=True)
def hosting_programs():
    if packages := missing_packages():
        missing(" and ".join(packages))


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def rig(browser_program):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CANARY_KEY", KEY)
        async with Rig.start() as started:
            yield started
