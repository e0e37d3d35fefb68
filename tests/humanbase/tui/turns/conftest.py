from contextlib import asynccontextmanager

import pytest

from humanbase.benchmark.interface import find_benchmark
from humanbase.participants.journey import Journey
from humanbase.tui.screens import screens_of
from tests.humanbase.turns.conftest import guest, study  # noqa: F401
from tests.support import cafe
from tests.support.driver import driving
from tests.support.participants import invited
from tests.support.turn_person import TurnPerson


@pytest.fixture
def player(study):  # noqa: F811
    return invited(study)[0]


@pytest.fixture
def at_work(study, player):  # noqa: F811
    """Opens the player's next item, and unless told otherwise starts it."""

    @asynccontextmanager
    async def open_screen(by="keys", size=(80, 24), begin=True):
        screens, part = screens_of(find_benchmark("cafe")), Journey(study, player).parts[0]
        async with driving(study, lambda app: screens.play(app, player, part), by, size) as driver:
            person = TurnPerson(driver)
            if begin:
                await person.begin()
            yield person, driver

    return open_screen


@pytest.fixture
def instead(monkeypatch):
    """Gives the cafe another environment, of these attributes and methods."""

    def replace(**parts):
        for name, part in parts.items():
            monkeypatch.setattr(cafe.Table, name, part)

    return replace
