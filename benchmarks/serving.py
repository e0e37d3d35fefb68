"""Twenty scripted participants at the served desk at once, while a model run and exports go on."""

import asyncio
import contextlib
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks.faults.playing import check_nothing_lost
from humanbase.participants.invite import invite
from sessions import Study
from tests.agents.model_server import ModelServer
from tests.end_to_end import steps
from tests.end_to_end.serving import SocketTerminal, served

PEOPLE = 20
MONTHS = 25
THINKING_SECONDS = 2.0
PROTOCOL = """
benchmarks = ["cfo"]
cfo = { seeds = "1-10", tutorial = false }
questions = { background = [], check = [] }
"""


def take_part(link: str, all_seated: threading.Barrier) -> list[float]:
    """The seconds that each month took to appear."""
    waits = []
    with asyncio.Runner() as loop, contextlib.closing(SocketTerminal(loop, link)) as terminal:
        terminal.click("I agree", then="chief financial officer")
        terminal.click("Continue", then="From here on it counts")
        terminal.click("Continue", then="Start month 1")
        steps.start(terminal)
        all_seated.wait(300)
        for month in range(1, MONTHS + 1):
            terminal.settle(THINKING_SECONDS)
            began = time.perf_counter()
            steps.end_month(terminal, "cp"[month % 2])
            waits.append(time.perf_counter() - began)
            assert steps.month(terminal) == month + 1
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


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, ModelServer(delay=0.05) as model:
        log = Path(scratch, "serve.log")
        Study.create(scratch).close()
        Path(scratch, "study.toml").write_text(PROTOCOL, encoding="utf-8")
        with Study(scratch) as study, served(study, log) as (server, address):
            links = [f"{address}/p/{one.code}" for one in invite(study, count=PEOPLE).invited]
            all_seated, done = threading.Barrier(PEOPLE + 1), threading.Event()
            with ThreadPoolExecutor(PEOPLE + 2) as pool:
                visits = [pool.submit(take_part, link, all_seated) for link in links]
                all_seated.wait(300)
                tabs = [app.memory_info().rss / 1e6 for app in psutil.Process(server.pid).children()]
                run = ["run", "cfo", "--model", "stand-in", "--base-url", model.url, "--seeds", "{}"]
                export = ["export", "--format", "csv", "--out", f"{scratch}/export-{{}}"]
                chores = [pool.submit(repeat_until, done, study, command) for command in (run, export)]
                try:
                    waits = [wait for visit in visits for wait in visit.result()]
                finally:
                    done.set()
            people = [player for player in study.players.all() if player.kind == "human"]
            runs = [run for player in people for run in study.runs.find(player_id=player.id)]
            assert [len(study.runs.events(run.id, "command")) for run in runs] == [MONTHS] * PEOPLE
        check_nothing_lost(Path(scratch), [])
        assert "Error" not in log.read_text(encoding="utf-8"), log.read_text(encoding="utf-8")
    print(
        f"{len(tabs)} served at once; model runs {chores[0].result()}; exports {chores[1].result()}.\n"
        f"All {len(waits)} months are stored, with no error. A tab took {max(tabs):.0f} MB at most.\n"
        f"Seconds a month: median {statistics.median(waits):.2f}, "
        f"p95 {statistics.quantiles(waits, n=20)[-1]:.2f}."
    )


if __name__ == "__main__":
    main()
