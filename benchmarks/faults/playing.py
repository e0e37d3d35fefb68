"""A scripted sender of commands, and the checks that nothing it was shown is lost."""

import hashlib
import json
import random
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from benchmarks.faults.children import Report
from humanbase.analysis.verify import verify_study
from humanbase.cfo.run import CfoRun, open_cfo_run
from humanbase.cfo.scenarios import cfo_conditions
from sessions import Player, Study
from sessions.recorder import COMMAND

# A run's id, a step and a digest of its reply.
Shown = tuple[str, int, str]


def digest(reply: object) -> str:
    return hashlib.sha256(json.dumps(reply, sort_keys=True).encode()).hexdigest()[:12]


def next_run(study: Study, player: Player, scenario: str = "practice") -> CfoRun:
    """The player's open run, or their first unplayed seed."""
    ended = {run.item for run in study.runs.find(player_id=player.id) if run.status != "open"}
    seed = next(seed for seed in count(1) if str(seed) not in ended)
    run = open_cfo_run(study, player, seed, cfo_conditions(study, scenario), "practice")
    run.start_clock()
    return run


def take_step(run: CfoRun, note: str = "a note") -> Shown:
    step = run.next_step
    commands = [
        {"command": "pass"},
        {"command": "book_closing"},
        {"command": "verify_cash_position"},
        {"command": "save_note", "text": f"{note} at step {step}"},
        *([] if run.desk.pending else [{"command": "fund_raising_request", "type": "equity", "amount": 2e7}]),
    ]
    reply = run.send(random.Random(f"{run.seed}/{step}").choice(commands), step)
    assert reply.ok, reply.error
    return run.id, step, digest(reply.model_dump(mode="json"))


def play(study: Study, player: Player, steps: int, report: Report, note: str = "a note") -> None:
    run = next_run(study, player)
    for _ in range(steps):
        if run.status != "open":
            run = next_run(study, player)
        report(take_step(run, note))
        run.heartbeat()


def check_nothing_lost(folder: Path, shown: Iterable[Shown]) -> None:
    """Every step that was shown is there as it was shown, none was shown twice, and the study verifies."""
    shown = list(shown)
    assert len({(run_id, step) for run_id, step, _ in shown}) == len(shown), "a step was shown twice"
    with Study(folder) as study:
        stored = {
            (run.id, event.step): digest(event.reply)
            for run in study.runs.find()
            for event in study.runs.events(run.id, COMMAND)
        }
        for run_id, step, reply in shown:
            assert stored.get((run_id, step)) == reply, f"step {step} of run {run_id} is lost or changed"
        problems = verify_study(study).problems
    assert not problems, problems
