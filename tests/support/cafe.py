"""A small benchmark in turns: a waiter takes the order of a guest, whom a model plays."""

import sys
from contextlib import contextmanager

from pydantic import Field

from humanbase.benchmark.interface import Metric, Training, find_benchmark
from humanbase.benchmark.run_data import Result
from humanbase.turns.benchmark import TurnBenchmark
from humanbase.turns.environment import Environment, RefusedError, Reply, RoleRequest, Said
from sessions import Conditions, Pool
from sessions.protocol import benchmarks
from sessions.protocol.protocol import ListedModel
from sessions.protocol.settings import BenchmarkSettings

WISHES = {"a": ["tea"], "b": ["soup", "tea"]}
MENU = [{"dish": "tea", "price": 2.5}, {"dish": "soup", "price": 6}, {"dish": "cake", "price": 4}]
_LINE = {
    "type": "object",
    "properties": {"dish": {"type": "string"}, "count": {"type": "integer", "minimum": 1}},
    "required": ["dish", "count"],
}


class CafeSettings(BenchmarkSettings):
    guest: ListedModel | None = None


class CafeResult(Result):
    right: bool = Field(default=False, description="the guest got what they wanted.")

    @property
    def verdict(self):
        return "pass" if self.right else "fail"


class Table(Environment):
    briefing = "# The cafe\n\nAsk the guest what they want, and order it."
    text_command = "say"
    commands = {  # noqa: RUF012
        "say": {
            "description": "Speak to the guest.",
            "type": "object",
            "properties": {"text": {"type": "string"}},
            "required": ["text"],
        },
        "read_menu": {"description": "See the dishes.", "type": "object", "properties": {}},
        "order": {
            "description": "Send the order to the kitchen.",
            "type": "object",
            "properties": {"lines": {"type": "array", "items": _LINE}},
            "required": ["lines"],
        },
    }

    def __init__(self, wishes, ask):
        self.wishes, self.ask, self.ordered = wishes, ask, None
        self.talk = [{"role": "system", "content": f"You secretly want {' and '.join(wishes)}."}]

    def start(self):
        return self.speak("Good morning.")

    def speak(self, text):
        self.talk.append({"role": "user", "content": text})
        answer = self.ask(RoleRequest("guest", list(self.talk))).text
        self.talk.append({"role": "assistant", "content": answer})
        return Reply(messages=[Said(speaker="Guest", text=answer)])

    def step(self, command):
        if command["command"] == "say":
            return self.speak(command["text"])
        if command["command"] == "read_menu":
            return Reply(result=MENU)
        dishes = [line["dish"] for line in command["lines"]]
        if unknown := set(dishes) - {entry["dish"] for entry in MENU}:
            raise RefusedError(f"There is no {unknown.pop()} on the menu.")
        self.ordered = sorted(dishes)
        return Reply(result="The kitchen has the order.")

    def result(self):
        return None if self.ordered is None else CafeResult(right=self.ordered == self.wishes)


class Cafe(TurnBenchmark):
    title = "Cafe"
    short_title = "cafe"
    item_name = run_name = "table"
    settings = CafeSettings
    result = CafeResult
    outcomes = (Metric("served", "served", "served {} of tables rightly"),)

    def pool(self, study):
        return Pool("cafe", "tables", list(WISHES), 2, 1)

    def conditions(self, study):
        return Conditions.of("cafe", "tables", WISHES)

    def training(self):
        return Training("The cafe", "You will take orders.")

    def environment(self, study, item, conditions, ask):
        return Table(conditions.data[item], ask)

    def role_models(self, study, conditions):
        guest = CafeSettings.of(study).guest
        return {"guest": guest} if guest else {}


def cafe_protocol(guest_url):
    return (
        'benchmarks = ["cafe"]\nprimary_outcome = "served"\n'
        f'[cafe.guest]\nmodel = "guest"\nbase_url = "{guest_url}"\ninput_price = 1.0\noutput_price = 2.0\n'
    )


@contextmanager
def cafe_installed(site):
    """Registers it in the folder `site`, which another process needs on its path too."""
    about = site / "cafe-1.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Name: cafe\nVersion: 1\n")
    (about / "entry_points.txt").write_text(f"[humanbase.benchmarks]\ncafe = {__name__}:Cafe\n")
    sys.path.insert(0, str(site))
    benchmarks.installed.cache_clear()
    try:
        yield
    finally:
        sys.path.remove(str(site))
        benchmarks.installed.cache_clear()
        find_benchmark.cache_clear()
