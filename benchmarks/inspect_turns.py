"""What a person at a link waits for on tau2's retail tasks, and the memory that their task takes.

A turn is timed from the command until its reply is saved, less the time of the scripted customer's server.
It includes the work of Inspect and of the task's tools. Any other domain may be given as an argument.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from humanbase.benchmark.attendance import attendance
from humanbase.benchmark.interface import find_benchmark
from humanbase.inspect.workers import stop_workers
from humanbase.turns.role_models import RoleModels
from humanbase.turns.run import TurnRun
from sessions import Study
from tests.support.inspect_environment import PYTHON
from tests.support.inspect_tau2 import customer, reference_commands
from tests.support.model_server import ModelServer

TURN_TARGET_SECONDS, NEXT_TARGET_SECONDS = 0.05, 2.0
ITEMS = 9
PROTOCOL = """benchmarks = ["inspect"]
[inspect]
task = "inspect_evals/tau2_{domain}"
python = "{python}"
[inspect.roles.user]
model = "scripted"
base_url = "{url}"
"""


@dataclass
class Figures:
    starts: list[float] = field(default_factory=list)
    turns: list[float] = field(default_factory=list)
    endings: list[float] = field(default_factory=list)
    memory: int = 0


async def play(study: Study, domain: str) -> Figures:
    benchmark, player, figures = (
        find_benchmark("inspect"),
        study.players.ensure("external", "script"),
        Figures(),
    )
    conditions, items = benchmark.conditions(study), benchmark.pool(study).items[:ITEMS]
    models, in_roles = RoleModels(benchmark.role_models(study, conditions)), []

    async def ask(request):
        began = time.perf_counter()
        answer = await models.ask(request)
        in_roles.append(time.perf_counter() - began)
        return answer

    async def timed(work) -> float:
        in_roles.clear()
        began = time.perf_counter()
        await work
        return time.perf_counter() - began - sum(in_roles)

    stop_workers()
    attendance.is_by_link = True
    for item in items:
        run = TurnRun(study, TurnRun.open(study, player, item, conditions, "scored").id)
        figures.starts.append(await timed(run.start(ask)))
        run.start_clock()
        *commands, goodbye = [
            {"command": "say", "text": "How can I help?"},
            *reference_commands(domain, item),
        ]
        figures.turns += [await timed(run.send(command)) for command in commands]
        processes = psutil.Process().children(recursive=True)
        figures.memory = max(figures.memory, sum(process.memory_full_info().pss for process in processes))
        figures.endings.append(await timed(run.send(goodbye)))
        assert run.status == "finished"
        run.close()
    await models.close()
    return figures


def main(domain: str = "retail") -> int:
    with ModelServer(customer) as server, tempfile.TemporaryDirectory() as folder:
        Study.create(folder).close()
        protocol = PROTOCOL.format(domain=domain, python=PYTHON, url=server.url)
        Path(folder, "study.toml").write_text(protocol, encoding="utf-8")
        with Study(folder) as study:
            figures = asyncio.run(play(study, domain))
    turn = statistics.median(figures.turns)
    wait = max(ending + start for ending, start in zip(figures.endings, figures.starts[1:], strict=False))
    print(f"a turn, median: {turn * 1000:.0f} ms (target {TURN_TARGET_SECONDS * 1000:g} ms)")
    print(f"the slowest turn, in which the task reads its database: {max(figures.turns) * 1000:.0f} ms")
    print(f"the first item, with loading Inspect: {figures.starts[0]:.2f} s")
    print(f"starting a later item, slowest: {max(figures.starts[1:]):.2f} s")
    print(f"the same with scoring the item before it: {wait:.2f} s (target {NEXT_TARGET_SECONDS:g} s)")
    print(f"memory of one person's task, at most: {figures.memory / 10**6:.0f} MB")
    return int(turn > TURN_TARGET_SECONDS or wait > NEXT_TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
