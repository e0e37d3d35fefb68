"""A benchmark that is only an environment: take twelve crates over a river on as little fuel as you can."""

from collections import Counter
from random import Random
from typing import Any

from pydantic import Field

from humanbase import (
    AskRole,
    BenchmarkSettings,
    Environment,
    Metric,
    RefusedError,
    Reply,
    Result,
    Training,
    TurnBenchmark,
)
from sessions import Conditions, Pool, Study

GOODS = ["apples", "bricks", "flour", "wool"]
CRATES_OF_EACH = 3
LITRES_A_CROSSING = 4.5
# With one crate on each crossing.
MOST_LITRES = len(GOODS) * CRATES_OF_EACH * LITRES_A_CROSSING

SAIL = {
    "description": "Cross the river with a load, and come back empty.",
    "type": "object",
    "properties": {
        "load": {
            "description": "One row for each kind of goods on board.",
            "type": "array",
            "minItems": 1,
            "items": {
                "type": "object",
                "properties": {"goods": {"enum": GOODS}, "crates": {"type": "integer", "minimum": 1}},
                "required": ["goods", "crates"],
            },
        }
    },
    "required": ["load"],
}
WEIGH = SAIL | {"description": "See what a load weighs. This burns no fuel."}


class FerrySettings(BenchmarkSettings):
    """The [ferry] table of study.toml."""

    capacity_kg: int = Field(default=100, ge=60)
    shipments: int = Field(default=8, ge=2)


class FerryResult(Result):
    fuel: float | None = Field(default=None, description="litres burnt to take every crate across.")


class Crossing(Environment):
    def __init__(self, item: str, capacity: int) -> None:
        # All luck comes from the item, so that every player meets the same crates.
        random = Random(item)
        self.weights = {goods: random.randint(15, 60) for goods in GOODS}
        self.waiting = Counter(dict.fromkeys(GOODS, CRATES_OF_EACH))
        self.capacity, self.fuel = capacity, 0.0
        self.commands = {"sail": SAIL, "weigh": WEIGH}
        self.briefing = (
            f"Take every crate across the river. The ferry carries at most **{capacity} kg**, and each "
            f"crossing burns {LITRES_A_CROSSING} litres of fuel. Burn as little as you can."
        )

    def start(self) -> Reply:
        return Reply(observation=self.view())

    def step(self, command: dict[str, Any]) -> Reply:
        load: Counter[str] = Counter()
        for row in command["load"]:
            load[row["goods"]] += int(row["crates"])
        if lacking := load - self.waiting:
            raise RefusedError(f"There are not that many crates of {' or '.join(lacking)} left.")
        weight = sum(self.weights[goods] * crates for goods, crates in load.items())
        if command["command"] == "weigh":
            return Reply(result=f"That load weighs {weight} kg.")
        if weight > self.capacity:
            raise RefusedError(f"That load weighs {weight} kg, and the ferry carries {self.capacity} kg.")
        self.waiting -= load
        self.fuel += LITRES_A_CROSSING
        return Reply(result=f"You took {weight} kg across.", observation=self.view())

    def result(self) -> FerryResult | None:
        return None if self.waiting else FerryResult(fuel=self.fuel)

    def view(self) -> dict[str, Any]:
        waiting = [
            {"goods": goods, "crates": crates, "kg_each": self.weights[goods]}
            for goods, crates in self.waiting.items()
        ]
        return {"waiting": waiting, "litres_burnt": self.fuel}


class Ferry(TurnBenchmark):
    title = "Ferry"
    short_title = "ferry"
    item_name = run_name = "shipment"
    settings = FerrySettings
    result = FerryResult
    outcomes = (
        Metric(
            "fuel", "fuel", "burnt {} on average", "amount", "litres", lower_is_better=True, worst=MOST_LITRES
        ),
    )

    def pool(self, study: Study) -> Pool:
        items = [str(number + 1) for number in range(FerrySettings.of(study).shipments)]
        return Pool(self.name, "random shipments", items, per_person=2, people_per_item=1)

    def conditions(self, study: Study) -> Conditions:
        capacity = FerrySettings.of(study).capacity_kg
        # Raise `rules` whenever you change the game, so that old and new runs never pool.
        return Conditions.of(self.name, f"{capacity} kg", {"rules": 1, "capacity_kg": capacity})

    def training(self) -> Training:
        return Training("Loading a ferry", "You decide which crates a small ferry takes on each crossing.")

    def environment(self, study: Study, item: str, conditions: Conditions, ask: AskRole) -> Environment:
        return Crossing(item, conditions.data["capacity_kg"])
