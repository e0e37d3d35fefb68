"""The script that does nothing, which passes some tasks. It is played on every item that others have played.

What is still to be played follows from the record, so a stop at any moment loses nothing.
"""

import asyncio
import atexit
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path

from humanbase.errors import explain, is_explained
from humanbase.inspect.conditions import NAME, InspectConditions, TaskChangedError
from humanbase.inspect.environment import STOP
from humanbase.inspect.roles import role_models
from humanbase.models.events import Completion
from humanbase.models.jobs import Job
from humanbase.models.spending import Budget, Usage
from humanbase.turns.environment import RoleRequest
from humanbase.turns.role_models import RoleModels
from humanbase.turns.roles import ROLE_CALL, RoleCall
from humanbase.turns.run import TurnRun
from sessions import Player, Run, Study
from sessions.record.values import fingerprint

DO_NOTHING = "do-nothing"
CATCH_UP = f"`humanbase run inspect --policy {DO_NOTHING} --matching-people`"
LOCK = "inspect-reference"
_LOOK_SECONDS, _RETRY_SECONDS, _FINISH_SECONDS = 1, 600, 5
_OWED = """SELECT conditions, item, purpose FROM runs JOIN players ON players.id = player_id
    WHERE benchmark = ? AND EXISTS (SELECT 1 FROM events WHERE run_id = runs.id AND kind = 'opened')
    GROUP BY conditions, item, purpose
    HAVING max(players.kind != 'policy')
        AND NOT max(players.kind = 'policy' AND status IN ('finished', 'timed_out', 'gave_up'))
    ORDER BY max(started_at) DESC"""


def script(study: Study) -> Player:
    return study.players.ensure("policy", DO_NOTHING)


def owed(study: Study) -> list[Job]:
    """The latest first."""
    rows = study.database.rows(_OWED, (NAME,))
    conditions = {key: study.runs.conditions(key) for key in {row["conditions"] for row in rows}}
    return [Job(conditions[key], item, purpose) for key, item, purpose in rows]


async def do_nothing(study: Study, job: Job, spent: Usage, budget: Budget | None = None) -> Run:
    """It ends the sample at its first turn, and the scorer grades that. After an error the run stays open."""
    player, setting = script(study), InspectConditions.of(job.conditions)
    if done := job.done(study, player):
        return done
    setting.same_task(study, job.item)
    models = RoleModels(role_models(study, setting.roles), budget, spent)
    opening = _opening_calls(study, job)

    async def call_role(request: RoleRequest) -> Completion:
        # Another player's run has paid for the same first words.
        if known := opening.get(fingerprint(asdict(request))):
            return Completion(
                reply=known.reply, served_by=known.served_by, input_tokens=0, output_tokens=0, cost=0
            )
        return await models.ask(request)

    run = TurnRun.open(study, player, job.item, job.conditions, job.purpose)
    try:
        await run.start(call_role)
        await run.send({"command": STOP}, unlisted=True)
        if run.status == "open":
            run.give_up("The scorer cannot read an empty answer.")
    finally:
        run.close()
        await models.close()
    return study.runs.get(run.id)


async def catch_up(study: Study, jobs: Sequence[Job], say: Callable[[str], None]) -> None:
    """A problem is only told, since whoever calls this has done their own work."""
    spent = Usage()
    try:
        for job in jobs:
            # Its item can never be played as it was.
            with suppress(TaskChangedError):
                await do_nothing(study, job, spent)
    except Exception as error:
        if not is_explained(error):
            raise
        say(f"The {DO_NOTHING} reference is not complete. {error} To carry on, run {CATCH_UP}.")
    if spent.calls:
        say(f"The {DO_NOTHING} reference spent, on other roles: {spent}.")


def catch_up_now(study: Study, jobs: Sequence[Job], say: Callable[[str], None] | None = None) -> None:
    if jobs:
        with study.lock(LOCK):
            asyncio.run(catch_up(study, jobs, say or partial(print, file=sys.stderr)))


@contextmanager
def played_meanwhile(folder: Path, say: Callable[[str], None]) -> Iterator[None]:
    """On a thread of its own, which takes up each item as soon as someone has opened it.

    Nobody waits for it, except that the process gives it a moment before it ends.
    """
    leaving = threading.Event()
    thread = threading.Thread(target=_watch, args=(folder, say, leaving), name="reference", daemon=True)
    thread.start()
    try:
        yield
    finally:
        leaving.set()
        atexit.register(thread.join, _FINISH_SECONDS)


def _watch(folder: Path, say: Callable[[str], None], leaving: threading.Event) -> None:
    tried_at: dict[object, float] = {}
    is_last = False
    with Study(folder) as watched:
        while not is_last:
            is_last = leaving.wait(_LOOK_SECONDS)
            now = time.monotonic()
            try:
                due = [
                    job for job in owed(watched) if now - tried_at.get(job.work, -math.inf) > _RETRY_SECONDS
                ]
                tried_at |= {job.work: now for job in due}
                if due:
                    # Opened afresh, so that it follows the protocol.
                    with Study(folder) as study:
                        catch_up_now(study, due, say)
            except Exception as error:
                say(f"The {DO_NOTHING} reference has to wait. {explain(error)}")
                is_last = leaving.wait(_RETRY_SECONDS)


def _opening_calls(study: Study, job: Job) -> dict[str, RoleCall]:
    """Those made before anyone's first command, by request. They hold no word of a player."""
    for run in study.runs.find(conditions=job.conditions.hash, item=job.item):
        calls = (RoleCall.read(event.data) for event in study.runs.events(run.id, ROLE_CALL))
        if found := {call.request: call for call in calls if call.step == 0}:
            return found
    return {}
