"""A hundred scripted participants at the served desk at once, while a model run and exports go on.

All come together. Each goes through the forms and the queue, and answers the server's beats as a page does.
`python -m benchmarks.serving 20` sets another number of people.
"""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import aiohttp
import psutil

from benchmarks.faults.playing import check_nothing_lost
from humanbase.coordination.invite import invite
from sessions import Study
from tests.support.model_server import ModelServer
from tests.support.serving import served, socket_query

PEOPLE = 100
MONTHS = 6
THINKING_SECONDS = 4.0
PATIENCE_SECONDS = 120
PROTOCOL = """
benchmarks = ["cfo"]
cfo = { seeds = "1-10", tutorial = false }
questions = { background = [], check = [] }
"""


class Desk:
    """`stalls` counts the beats at which the page would have said that the connection is interrupted."""

    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self.stalls = 0
        self._socket, self._beat, self._output = socket, 0.0, b""
        self._news = asyncio.Event()
        self._listening = asyncio.create_task(self._listen())

    async def _listen(self) -> None:
        async for message in self._socket:
            if message.type == aiohttp.WSMsgType.BINARY:
                self._output += message.data
                self._news.set()
            else:
                _, self._beat, heard, *_ = message.json()
                self.stalls += not heard
                await self._socket.send_json(["beat", self._beat, True])

    async def press(self, keys: str, then: str) -> None:
        self._output = b""
        await self._socket.send_json(["stdin", keys, self._beat])
        await self.shows(then)

    async def shows(self, words: str) -> None:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while words.encode() not in self._output:
                self._news.clear()
                await self._news.wait()


async def wait_in_queue(client: aiohttp.ClientSession, link: str, page: dict[str, str]) -> None:
    async with client.ws_connect(f"{link}/ws", params=page) as socket:
        async for message in socket:
            if message.json()[0] == "beat":
                await socket.send_json(["beat", message.json()[1], False])


async def sit_down(client: aiohttp.ClientSession, link: str) -> Desk:
    reply = await client.get(link)
    while "live" not in (page := socket_query(await reply.text()))["page"]:
        if page["page"] == "queue/":
            await wait_in_queue(client, link, page)
            reply = await client.get(link)
        else:
            reply = await client.post(link, data={"page": page["page"], "button": "next"})
    desk = Desk(await client.ws_connect(f"{link}/ws", params={**page, "width": 151, "height": 32}))
    await desk.shows("Start month 1")
    await asyncio.sleep(1)
    await desk.press("\t\r", then="Month 1 of")
    return desk


async def play(desk: Desk, delay: float) -> list[float]:
    """The seconds that each month took to appear."""
    waits = []
    await asyncio.sleep(delay)
    for month in range(1, MONTHS + 1):
        began = time.perf_counter()
        await desk.press("cp"[month % 2], then=f"Month {month + 1} of")
        waits.append(time.perf_counter() - began)
        await asyncio.sleep(THINKING_SECONDS)
    return waits


def repeat_until(done: threading.Event, study: Study, arguments: list[str]) -> int:
    """Run a command again and again, with `{}` as the count, and return how often it ran."""
    count = 0
    while not done.is_set():
        count += 1
        words = [word.replace("{}", str(count)) for word in arguments]
        subprocess.run(
            [sys.executable, "-m", "humanbase", "--study", study.folder, *words],
            check=True,
            capture_output=True,
        )
    return count


async def main(people: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, ModelServer(delay=0.05) as model:
        log = Path(scratch, "serve.log")
        Study.create(scratch).close()
        Path(scratch, "study.toml").write_text(PROTOCOL, encoding="utf-8")
        with Study(scratch) as study, served(study, log) as (server, address):
            links = [f"{address}/p/{one.code}" for one in invite(study, count=people).invited]
            run = ["run", "cfo", "--model", "stand-in", "--base-url", model.url, "--seeds", "{}"]
            export = ["export", "--format", "csv", "--out", f"{scratch}/export-{{}}"]
            done = threading.Event()
            async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as client:
                desks = await asyncio.gather(*(sit_down(client, link) for link in links))
                sizes = [app.memory_info().rss / 1e6 for app in psutil.Process(server.pid).children()]
                with ThreadPoolExecutor() as pool:
                    chores = [pool.submit(repeat_until, done, study, command) for command in (run, export)]
                    try:
                        games = (play(desk, THINKING_SECONDS * n / people) for n, desk in enumerate(desks))
                        waits = [wait for game in await asyncio.gather(*games) for wait in game]
                        stalls = sum(desk.stalls for desk in desks)
                    finally:
                        done.set()
            players = [player for player in study.players.all() if player.kind == "human"]
            runs = [run for player in players for run in study.runs.find(player_id=player.id)]
            assert [len(study.runs.events(run.id, "command")) for run in runs] == [MONTHS] * people
        check_nothing_lost(Path(scratch), [])
        assert "Error" not in log.read_text(encoding="utf-8"), log.read_text(encoding="utf-8")
    print(
        f"{len(sizes)} served at once; model runs {chores[0].result()}; exports {chores[1].result()}.\n"
        f"All {len(waits)} months are stored, with no error and {stalls} stalls. "
        f"A desk took {max(sizes):.0f} MB at most.\n"
        f"Seconds a month: median {statistics.median(waits):.2f}, "
        f"p95 {statistics.quantiles(waits, n=20)[-1]:.2f}."
    )


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else PEOPLE))
