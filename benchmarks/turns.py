"""How long a person at a link waits for a turn and for an item of tau2 retail, and the memory they take.

The server, sandbox and Inspect are real. A script has the page's socket, and the customer answers at once.
Each command is also sent to a bare Inspect, and our share of a turn is the difference.
`python -m benchmarks.turns 30` sets the length of the first conversation.
"""

import asyncio
import gzip
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import aiohttp
import psutil

from benchmarks.desk import p95
from benchmarks.serving import Desk
from humanbase.coordination.invite import invite
from humanbase.inspect import reference
from humanbase.inspect.workers import stop_workers
from sessions import Study
from sessions.people.codes import require_participant
from tests.support.inspect_environment import PYTHON
from tests.support.model_server import ModelServer
from tests.support.participants import advance, set_protocol
from tests.support.person import until
from tests.support.serving import served, socket_query

TURNS = 120
# So many turns at each end of the conversation are set side by side.
AT_AN_END = 40
ITEMS = 6
PAUSE_SECONDS = 0.1
ALT_T, ALT_W = "\x1bt", "\x1bw"
PROTOCOL = """
benchmarks = ["inspect"]
[inspect]
task = "inspect_evals/tau2_retail"
python = "{python}"
items = {items}
items_per_person = {count}
tutorial = false
roles.user = {{ model = "stand-in", base_url = "{url}" }}
"""


class Turn(NamedTuple):
    whole: float
    bare: float

    @property
    def ours(self) -> float:
        return self.whole - self.bare


def customer(request: dict) -> str:
    said = request["messages"][-1]["content"]
    return "###STOP###" if said == "Goodbye" else said.upper()[:100]


def commands() -> Iterator[tuple[dict[str, str], str]]:
    """A message and an order in turn, each with a word that only its reply has."""
    path = next(
        PYTHON.parents[1].glob("lib/*/site-packages/inspect_evals/tau2/data/domains/retail/db.json.gz")
    )
    orders = json.loads(gzip.decompress(path.read_bytes()))["orders"]
    owners = {order["user_id"]: order_id for order_id, order in orders.items()}
    for number, (owner, order_id) in enumerate(owners.items()):
        yield {"command": "say", "text": f"Is it parcel{number}x?"}, f"PARCEL{number}X"
        yield {"command": "get_order_details", "order_id": order_id}, owner


class BareInspect(subprocess.Popen):
    def __init__(self, item: str, folder: Path) -> None:
        super().__init__(
            [PYTHON, "-P", Path(__file__).with_name("bare_inspect.py"), item],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=folder,
            env={"HOME": str(folder), "TMPDIR": str(folder)},
        )

    def wait_for_turn(self) -> float:
        assert self.stdout.readline() == "turn\n"
        return time.perf_counter()

    async def seconds_for(self, command: dict[str, str]) -> float:
        def exchange() -> float:
            began = time.perf_counter()
            print(json.dumps(command), file=self.stdin, flush=True)
            return self.wait_for_turn() - began

        return await asyncio.to_thread(exchange)


async def timed(desk: Desk, key: str, then: str) -> float:
    await asyncio.sleep(PAUSE_SECONDS)
    began = time.perf_counter()
    await desk.press(key, then)
    return time.perf_counter() - began


async def send(desk: Desk, command: dict[str, str], then: str) -> float:
    """The seconds from the Enter that sends it until the reply is drawn."""
    if command["command"] == "say":
        await desk.press(ALT_W + command["text"], then=command["text"].split()[-1])
    else:
        await desk.press(f"{ALT_T}get order\r", then="Use tool")
        await desk.press(command["order_id"], then=command["order_id"])
    await desk.press("\t", then="presses the button")
    return await timed(desk, "\r", then)


async def converse(desk: Desk, bare: BareInspect, length: int) -> list[Turn]:
    await asyncio.to_thread(bare.wait_for_turn)
    turns = []
    for _, (command, word) in zip(range(length), commands(), strict=False):
        whole = await send(desk, command, then=word)
        await asyncio.sleep(PAUSE_SECONDS)
        turns.append(Turn(whole, await bare.seconds_for(command)))
    return turns


def megabytes(server: int) -> float:
    """Of the person's process and all below it. What processes share is divided among them."""
    below = psutil.Process(server).children()
    (person,) = (each for each in below if "humanbase.serve.participant" in each.cmdline())
    return sum(each.memory_full_info().pss for each in (person, *person.children(recursive=True))) / 1e6


async def sit_down(client: aiohttp.ClientSession, link: str) -> tuple[Desk, float]:
    """Also the seconds from the last form's Continue until the instructions are drawn."""
    page = socket_query(await (await client.get(link)).text())
    began = time.perf_counter()
    reply = await client.post(link, data={"page": page["page"], "button": "next"})
    query = socket_query(await reply.text()) | {"width": 151, "height": 32}
    desk = Desk(await client.ws_connect(f"{link}/ws", params=query))
    await desk.shows("Your instructions")
    return desk, time.perf_counter() - began


async def start(desk: Desk, study: Study, keys: str) -> None:
    """While a person reads, the server plays the do-nothing reference."""
    await until(lambda: not reference.owed(study))
    await asyncio.sleep(1)
    await desk.press(keys, then="Your message")


async def measure(study: Study, link: str, server: int, length: int) -> list[tuple[str, float, float | None]]:
    async with aiohttp.ClientSession() as client:
        desk, first = await sit_down(client, link)
        await start(desk, study, "\t\r")
        with BareInspect(study.runs.find()[0].item, study.folder.parent) as bare:
            turns = await converse(desk, bare, length)
            memory = megabytes(server)
        scoring, nexts = [], []
        for _ in range(ITEMS - 1):
            scoring.append(await send(desk, {"command": "say", "text": "Goodbye"}, then="is over"))
            await desk.press("\t", then="Continue")
            nexts.append(await timed(desk, "\r", then="is ready"))
            await start(desk, study, "\r")
    figures = []
    count = min(AT_AN_END, length // 2)
    for begin in (0, length - count):
        some, name = turns[begin : begin + count], f"turns {begin + 1} to {begin + count}"
        for share, part, target in (("our share", "ours", 50), ("the whole", "whole", None)):
            times = [getattr(turn, part) * 1000 for turn in some]
            label = f"{share} of {name}, p95 in ms (median {statistics.median(times):.0f})"
            figures.append((label, p95(times), target))
    return [
        *figures,
        (f"the next item, slowest in s (median {statistics.median(nexts):.2f})", max(nexts), 2),
        ("from the last message until the item is scored, median in s", statistics.median(scoring), None),
        ("the first item, in s", first, None),
        (f"a person's memory after turn {length}, in MB", memory, None),
    ]


def main(length: int) -> int:
    with (
        tempfile.TemporaryDirectory() as scratch,
        ModelServer(customer) as customers,
        Study.create(Path(scratch, "study")) as study,
    ):
        os.environ["XDG_CACHE_HOME"] = str(Path(scratch, "cache"))
        items = list(range(ITEMS))
        set_protocol(study, PROTOCOL.format(python=PYTHON, items=items, count=ITEMS, url=customers.url))
        code = invite(study, count=1).invited[0].code
        advance(study, require_participant(study, code), "runs")
        stop_workers()
        with served(study, Path(scratch, "log")) as (server, address):
            figures = asyncio.run(measure(study, f"{address}/p/{code}", server.pid, length))
    missed = [label for label, value, target in figures if target and value > target]
    for label, value, target in figures:
        verdict = f", target {target:g}: {'MISSED' if label in missed else 'met'}" if target else ""
        print(f"{label}: {value:.2f}{verdict}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else TURNS))
