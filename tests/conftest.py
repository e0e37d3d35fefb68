import asyncio
import gc
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.async_api import async_playwright

from sessions import Study
from tests.support.programs import light_browser, missing
from web_tasks.browser.launch import installed_browser, lean_flags
from web_tasks.sites.addresses import WEBARENA_SITES, variables

pytest_plugins = [
    "tests.support.fixtures.chromium",
    "tests.support.fixtures.commands",
    "tests.support.fixtures.copies",
    "tests.support.fixtures.hosting",
    "tests.support.fixtures.inspect",
    "tests.support.fixtures.models",
    "tests.support.fixtures.results",
    "tests.support.fixtures.serve",
    "tests.support.fixtures.sites",
    "tests.support.fixtures.web",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Collecting the tests imports a great deal and leaves little garbage.
gc.disable()

SLOWEST_FIRST = (
    "test_six_people",
    "end_to_end",
    "test_one_link",
    "test_breaks",
    "test_miniwob",
    "test_faults",
    "test_seat",
    "web/proving",
    "/inspect/",
    "web/agent",
    "web/by_link",
    "web/screens",
    "web/attempt",
    "test_policies",
    "cfo/screens",
)


def pytest_collection_modifyitems(items):
    """So that no worker is left with a long file while the others have finished."""
    items.sort(key=lambda item: [word not in item.nodeid.partition("::")[0] for word in SLOWEST_FIRST])


def pytest_collection_finish():
    gc.freeze()
    gc.set_threshold(5_000)
    gc.enable()


def pytest_sessionfinish():
    """Searching a worker's whole memory for garbage would delay its exit by ten seconds."""
    gc.freeze()


@pytest.fixture(autouse=True)
def own_user_folders(tmp_path_factory, monkeypatch):
    """No test touches the user's default study or logs, or sees their key."""
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("XDG_DATA_HOME", str(folder / "data"))
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "state"))
    for name in ("HUMANBASE_STUDY", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def no_real_sites(monkeypatch):
    for variable in ("WA_FULL_RESET", *(name for site in WEBARENA_SITES for name in variables(site))):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "market").is_dir():
        pytest.skip("the reference data is not beside this checkout")
    return folder


@pytest.fixture
def study(tmp_path):
    with Study.create(tmp_path / "study") as made:
        yield made


@pytest.fixture(scope="session")
def virtual_screen():
    for program in ("Xvfb", "xdotool"):
        if shutil.which(program) is None:
            missing(program)
    reader, writer = os.pipe()
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", str(writer), "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"],
        pass_fds=[writer],
        stderr=subprocess.DEVNULL,
    )
    os.close(writer)
    with os.fdopen(reader) as announced:
        number = announced.readline().strip()
    assert number, "Xvfb did not start"
    yield f":{number}"
    server.terminate()
    server.wait()


@pytest.fixture
def display(virtual_screen, monkeypatch):
    monkeypatch.setenv("DISPLAY", virtual_screen)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    return virtual_screen


@pytest.fixture(scope="session")
def browser_program():
    # Playwright's blocking interface must stay out of the thread that runs the async tests.
    with ThreadPoolExecutor() as elsewhere:
        program = elsewhere.submit(installed_browser).result()
    return program or missing("A browser")


@pytest.fixture(scope="session")
def launch_options(browser_program):
    """For a browser of the tests' own, without the features that cost time for every window."""

    async def flags():
        async with async_playwright() as playwright:
            return await lean_flags(playwright)

    with ThreadPoolExecutor() as elsewhere:
        lean = elsewhere.submit(asyncio.run, flags()).result()
    return {"executable_path": light_browser() or browser_program, "args": [*lean, "--disable-gpu"]}
