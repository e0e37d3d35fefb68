"""Keeps `scripts/test --quick` quick: a test that starts a process must have the `subprocess` marker."""

import os
import sys
from pathlib import Path

import pytest

# A test that uses one of these, directly or through another fixture, is marked without saying so.
FIXTURES_THAT_START_PROCESSES = {"browser_program", "cli_process", "inspect_python", "virtual_screen"}
# Libraries run these once, to learn about the machine.
_PROBES = {"fc-list", "file", "ldconfig", "lsb_release", "uname"}

_started = []


def _notice(event, arguments):
    if event in ("subprocess.Popen", "os.posix_spawn"):
        _started.append(Path(os.fsdecode(arguments[0])).name)
    elif event in ("os.fork", "os.forkpty", "os.system"):
        _started.append(event)


def pytest_configure(config):
    config.addinivalue_line("markers", "subprocess: starts a browser or another process, so is not quick")
    config.addinivalue_line("markers", "slow: takes over five seconds without starting a process")
    sys.addaudithook(_notice)


def pytest_itemcollected(item):
    if FIXTURES_THAT_START_PROCESSES.intersection(item.fixturenames):
        item.add_marker("subprocess")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    _started.clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    programs = sorted(set(_started) - _PROBES)
    if programs and not item.get_closest_marker("subprocess"):
        pytest.fail(
            f"This test started {', '.join(programs)}. Mark it with @pytest.mark.subprocess, "
            "so that `scripts/test --quick` leaves it out.",
            pytrace=False,
        )
    return result
