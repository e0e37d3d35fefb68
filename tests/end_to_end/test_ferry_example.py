"""examples/ferry is only an environment, and gets all else. Scripts play every part."""

import ast
import json

import pytest

import humanbase
import sessions
from humanbase.benchmark.interface import find_benchmark
from humanbase.tui.screens import screens_of
from humanbase.tui.turns.pages import EndPage
from tests.support import ROOT
from tests.support.driver import driving
from tests.support.model_server import ModelServer, command
from tests.support.participants import advance, invited, set_protocol
from tests.support.plug_ins import plugged_in
from tests.support.turn_person import TurnPerson

EXAMPLE = ROOT / "examples" / "ferry"
GOODS = ["apples", "bricks", "flour", "wool"]
HALVES = [[{"goods": goods, "crates": 3} for goods in half] for half in (GOODS[:2], GOODS[2:])]


@pytest.fixture
def ferry(study, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    from humanbase_ferry import Ferry

    with plugged_in("ferry", Ferry):
        set_protocol(study, 'benchmarks = ["ferry"]\nferry.capacity_kg = 360')
        yield study


@pytest.fixture
async def item(ferry):
    """A person has taken this shipment across in two crossings."""
    (player,) = invited(ferry)
    part, screens = advance(ferry, player, "runs").parts[0], screens_of(find_benchmark("ferry"))
    async with driving(ferry, lambda app: screens.play(app, player, part), "keys", (100, 40)) as driver:
        person = TurnPerson(driver)
        await person.begin()
        for load in HALVES:
            await person.use_tool("sail", load=load)
        await driver.reach(EndPage)
    return part.items[0]


@pytest.mark.slow
def test_a_person_a_model_and_a_program_are_compared(item, cli):
    loads = iter(GOODS)
    with ModelServer(lambda _: command("sail", load=[{"goods": next(loads), "crates": 3}])) as server:
        done = cli("run", "ferry", "--model", "stand-in", "--base-url", server.url, "--items", item)
    assert "fuel: 18 litres" in done.stdout + done.stderr

    sent = [
        command("sail", load=load) for load in ([*HALVES[0]] * 2, HALVES[0], *([row] for row in HALVES[1]))
    ]
    lines = "".join(f"{json.dumps(one)}\n" for one in sent)
    _, refused, *_, last = map(
        json.loads, cli("stdio", "--player", "bot", "--item", item, stdin=lines).stdout.splitlines()
    )
    assert "not that many crates" in refused["error"]
    assert last["outcome"]["ending"] == "finished"

    assert "Runs of Ferry replayed:" in cli("study", "verify").stdout
    compared = json.loads(cli("compare", "--json").stdout)
    assert {one["group"]: one["fuel"] for one in compared["groups"]} == {
        "people": 9,
        "stand-in": 18,
        "bot": 13.5,
    }
    assert (
        "1 person burnt 9 litres and bot (unsupervised) 13.5 litres" in compared["conditions"][0]["headline"]
    )


def test_it_uses_public_names_only():
    tree = ast.parse((EXAMPLE / "humanbase_ferry" / "__init__.py").read_text(encoding="utf-8"))
    imports = {node.module: node.names for node in tree.body if isinstance(node, ast.ImportFrom)}
    assert not [name for name in imports if "." in name]
    for package in (humanbase, sessions):
        assert {alias.name for alias in imports[package.__name__]} <= set(package.__all__)
