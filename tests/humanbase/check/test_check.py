"""`check_benchmark` names each mistake of an author's, with its remedy."""

import itertools
import json
import sys
from dataclasses import replace
from random import Random

import pytest

from humanbase import (
    BenchmarkError,
    BenchmarkSettings,
    Environment,
    Metric,
    RefusedError,
    Reply,
    Result,
    RoleRequest,
    Training,
    TurnBenchmark,
    check_benchmark,
)
from humanbase.check import examine
from humanbase.check.schemas import random_command
from sessions import Conditions, Pool
from tests.support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:The class cannot be imported")

AMOUNT = {"type": "integer", "minimum": 1, "maximum": 4}
ADD = {"description": "Add.", "type": "object", "properties": {"amount": AMOUNT}, "required": ["amount"]}
TURNS = Metric("turns", "turns", "took {}", "amount", lower_is_better=True, worst=30)
ticks = itertools.count()


class Turns(Result):
    turns: int | None = None


class Adding(Environment):
    commands = {"add": ADD}  # noqa: RUF012
    total = turns = 0

    def start(self):
        return Reply(observation="Reach 30.")

    def step(self, command):
        if command["amount"] == 2:
            raise RefusedError("Not 2.")
        self.total, self.turns = self.total + command["amount"], self.turns + 1
        return Reply(observation=self.total)

    def result(self):
        return Turns(turns=self.turns) if self.total >= 30 else None


class Sums(TurnBenchmark):
    title = short_title = "sums"
    result, outcomes, game = Turns, (TURNS,), Adding

    def pool(self, study):
        return Pool(self.name, "sums", ["a"], 1, 1)

    def conditions(self, study):
        return Conditions.of(self.name, "to 30", {})

    def training(self):
        return Training("Sums", "Add up.")

    def environment(self, study, item, conditions, ask):
        game = self.game()
        game.ask = ask
        return game


class Shuffling(Adding):
    def start(self):
        return Reply(observation=list(set("abcdefghijklmnopqrstuvwxyz")))


class InSetOrder(Sums):
    game = Shuffling


def problems(study, benchmark):
    with pytest.raises(BenchmarkError) as caught:
        check_benchmark(benchmark, study)
    return caught.value.problems


def sums(**changes):
    return type("Changed", (Sums,), changes)


def counts_refusals(self, command):
    self.total += command["amount"] == 2
    return Adding.step(self, command)


def asks(self, command):
    self.ask(RoleRequest("judge", []))
    return Adding.step(self, command)


def with_argument(name, schema):
    return {"commands": {"add": ADD | {"properties": {"amount": AMOUNT, name: schema}}}}


def test_a_sound_environment_is_played_to_its_end_and_each_copy_is_closed(study):
    made, closed = [], []
    game = type(
        "Game", (Adding,), {"__init__": lambda one: made.append(one), "close": lambda one: closed.append(one)}
    )
    findings = examine(sums(game=game), study, [{"command": "add", "amount": 4}] * 8)
    assert "Item a ended after 8 steps and 0 refusals, and repeats exactly." in [one.text for one in findings]
    assert ([one for one in findings if one.level == "FAIL"], closed) == ([], made)
    assert len(made) > 2


def test_it_warns_if_no_result_was_reached(study):
    with pytest.warns(UserWarning, match="had not ended after"):
        check_benchmark(sums(game=type("Endless", (Adding,), {"result": lambda _: None})), study)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"start": lambda self: Reply(observation=next(ticks))}, "Its start differs"),
        ({"step": lambda self, _: Reply(observation=next(ticks))}, "The same commands bring other replies"),
        ({"step": counts_refusals}, "A refused command changes what comes later"),
        ({"step": lambda self, command: command["amout"]}, "KeyError: 'amout' (test_check.py, line"),
        ({"step": lambda self, _: {"ok": True}}, "`step` gave dict; return a Reply"),
        ({"step": asks}, "the role 'judge', which has no model"),
        ({"result": lambda self: Result()}, "`result` gave Result; return a Turns"),
        ({"result": lambda self: Turns()}, "has no turns, so it would not count"),
        ({"result": lambda self: Turns(turns=31)}, "worse than the 30 for giving up"),
        ({"close": lambda self: 1 / 0}, "ZeroDivisionError"),
        ({"commands": {}}, "a player is stuck"),
        ({"commands": {"add up": ADD}}, "No model can call 'add up'"),
        ({"commands": {"add": ADD | {"description": ""}}}, 'give it a "description"'),
        ({"commands": {"add": ADD | {"required": ["amount", "to"]}}}, "a form would have no field"),
        ({"text_command": "add"}, "whose one argument is `text`"),
        (with_argument("command", {}), "an argument named `command`"),
        (with_argument("to", {"type": "int"}), "no valid JSON schema"),
        (with_argument("to", {"$ref": "#/$defs/place"}), "which is not in its schema"),
    ],
)
def test_a_mistake_in_an_environment_is_named(study, changes, words):
    (problem,) = problems(study, sums(game=type("Game", (Adding,), changes)))
    assert words in problem


def test_every_mistake_in_the_declarations_is_named_at_once(study):
    class NoDefault(BenchmarkSettings):
        level: int

    class Clashing(Turns):
        cost: float

    broken = sums(
        title="",
        settings=NoDefault,
        result=Clashing,
        outcomes=(replace(TURNS, name="moves"),),
        screens="no_such_module:Screens",
        model_loop="humanbase:ModelLoop",
        review="humanbase:Result",
        training=lambda self: "Add up.",
        pool=lambda self, study: Pool(self.name, "sums", ["a", "a"], 3, 1),
        conditions=lambda self, study: Conditions.of(self.name, "", {"at": {1: next(ticks)}}),
    )
    expected = [
        "no `title`",
        "give a default to level",
        "stores its own `cost` over yours",
        "give a default to cost",
        "a field that Clashing lacks",
        "cannot be imported",
        "write its method `play`",
        "no subclass of Review",
        "return a Training",
        "the item 'a' twice",
        "3 of 2 items",
        "make every key a str",
        "differ from one call to the next",
    ]
    for words, problem in zip(expected, problems(study, broken), strict=True):
        assert words in problem


def test_random_commands_reach_every_number_of_a_small_range():
    commands = {"add": ADD | {"properties": {"amount": AMOUNT | {"maximum": 10}}}}
    random = Random(0)
    assert {random_command(commands, [], random)["amount"] for _ in range(300)} == set(range(1, 11))


def test_what_is_no_whole_benchmark_is_named(study):
    assert "write conditions, environment, pool, training" in problems(study, TurnBenchmark)[0]
    assert "no subclass of Benchmark" in problems(study, Turns)[0]
    assert "entry-point group" in problems(study, "nothing")[0]


@pytest.mark.subprocess
def test_the_command_finds_an_order_that_holds_only_within_one_process(cli, tmp_path):
    (file := tmp_path / "solution.jsonl").write_text(f"{json.dumps({'command': 'add', 'amount': 4})}\n" * 8)
    printed = cli("check-benchmark", f"{__name__}:InSetOrder", "--commands", file, expect=1).stdout
    assert "ended after 8 steps" in printed
    assert [line for line in printed.splitlines() if "FAIL" in line and "sort any set" in line]


@pytest.mark.subprocess
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", ["cfo", "web", "humanbase_quiz:Quiz", "humanbase_ferry:Ferry"])
def test_our_own_benchmarks_pass(name, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, *map(str, (ROOT / "examples").iterdir())])
    assert check_benchmark(name) is None
