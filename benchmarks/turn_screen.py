"""Our share of a turn at the person's screen, early and late in a long item.

The screen runs in a 120×35 pseudo-terminal, on an environment that answers at once. Its tool returns as
much as tau2 retail's largest results. Times run from writing a key to the last byte of the redrawn screen.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.desk import Terminal, p95
from humanbase.benchmark.interface import find_benchmark
from humanbase.participants.journey import Journey
from humanbase.tui.app import run_app
from humanbase.tui.screens import screens_of
from humanbase.turns.environment import Reply, Said
from sessions import Study
from sessions.record.values import Json
from tests.support import cafe
from tests.support.participants import invited

ROUNDS = 55
COMPARED_ROUNDS = 10
QUIET_SECONDS = 0.15


class Shop(cafe.Table):
    commands = {  # noqa: RUF012
        "say": cafe.Table.commands["say"],
        "look_up": {"type": "object", "properties": {"item_id": {"type": "string"}}},
        "order": cafe.Table.commands["order"],
    }
    steps = 0

    def start(self) -> Reply:
        return Reply(messages=[Said(speaker="Guest", text="Hello.")])

    def step(self, command: Json) -> Reply:
        self.steps += 1
        if command["command"] == "say":
            return Reply(
                messages=[Said(speaker="Guest", text=f"Reply-{self.steps} " + "Please go on. " * 20)]
            )
        variant = {"options": {"colour": "blue", "size": "M"}, "available": True, "price": 46.85}
        variants = [{"item_id": str(10**9 + 100 * self.steps + n), **variant} for n in range(20)]
        return Reply(result=json.dumps({"name": f"Reply-{self.steps}", "variants": variants}))


def show_screen(root: Path) -> None:
    cafe.Table = Shop
    Study.create(root / "study").close()
    (root / "study" / "study.toml").write_text('benchmarks = ["cafe"]\nprimary_outcome = "served"\n')
    with cafe.cafe_installed(root / "site"), Study(root / "study") as study:
        (player,) = invited(study)
        part = Journey(study, player).parts[0]
        run_app(study, lambda app: screens_of(find_benchmark("cafe")).play(app, player, part))


def play(root: Path) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {"message": [], "tool": [], "opening a form": [], "typing in it": []}
    with Terminal("-m", "benchmarks.turn_screen", str(root)) as terminal:

        def press(keys: str, then: str) -> float:
            return terminal.press(keys, then, QUIET_SECONDS)

        terminal.seconds_until("Start", quiet=0.5)
        press("\t", "Start")
        press("\r", "Hello.")
        for step in range(1, 2 * ROUNDS, 2):
            press("Yes\t", "Enter presses")
            times["message"].append(press("\r", f"Reply-{step}"))
            press("\x1bt", "open a tool")
            times["opening a form"].append(press("\r", "Use tool"))
            times["typing in it"].append(press("1", "1"))
            press("\t", "Enter presses")
            times["tool"].append(press("\r", f"Reply-{step + 1}"))
            press("\x1bw", "new line")
    return times


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        times = play(Path(folder))
    for name, seconds in times.items():
        parts = seconds[1 : COMPARED_ROUNDS + 1], seconds[-COMPARED_ROUNDS:]
        early, late = (1000 * statistics.median(part) for part in parts)
        print(f"{name}: median {early:.0f} ms around turn 10, and {late:.0f} ms around turn 100")
    slow = 1000 * p95(times["message"] + times["tool"])
    print(f"key to drawn reply, p95 in ms: {slow:.0f}, target 50: {'met' if slow <= 50 else 'MISSED'}")
    return int(slow > 50)


if __name__ == "__main__":
    sys.exit(show_screen(Path(sys.argv[1])) if sys.argv[1:] else main())
