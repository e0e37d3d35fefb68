"""Exports with files for each run: ledgers for Beancount, and attempts for the official web grader."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from humanbase.cfo.record import Setting, replay
from humanbase.cfo.report.failures import truth_of
from humanbase.run_data import ReplayError
from sessions import Player, Run, Study
from sessions.files import replacing, write_whole
from sessions.recorder import COMMAND
from sim_core.beancount_text import beancount_text
from sim_core.errors import SimulationError
from sim_core.truth import Truth
from web_tasks.browser.journal import TRACE

_RESPONSE = "agent_response.json"


def write_ledgers(study: Study, runs: Iterable[Run], folder: Path, skipped: Counter[str]) -> Iterator[Path]:
    for run in (run for run in runs if run.benchmark == "cfo"):
        try:
            truth = _truth(study, run)
        except (SimulationError, ReplayError):
            skipped["left unfinished, whose books this release cannot replay"] += 1
            continue
        title = f"Run {run.id}: {study.players.get(run.player_id).name}, seed {run.item}"
        yield write_whole(folder / f"{run.id}.beancount", beancount_text(truth, title), durable=False)


def _truth(study: Study, run: Run) -> Truth:
    if stored := truth_of(study, run):
        return Truth.model_validate(stored)
    # Only a run that has ended has its books on record.
    episode = Setting.of(study.runs.conditions(run.conditions).data).rules.episode(int(run.item))
    replay(episode, study.runs.events(run.id, COMMAND))
    return episode.truth()


def write_official(study: Study, runs: Iterable[Run], folder: Path, skipped: Counter[str]) -> Iterator[Path]:
    """A folder for each player, with one inside for each task. A later answer to a task goes to PLAYER.2."""

    @cache
    def is_verified(conditions: str) -> bool:
        return study.runs.conditions(conditions).data.get("edition") == "verified"

    answers: Counter[tuple[str, str]] = Counter()
    for run in (run for run in runs if run.benchmark == "web" and is_verified(run.conditions)):
        artifacts = study.artifacts(run.id)
        if run.status != "finished" or not all((artifacts / name).is_file() for name in (_RESPONSE, TRACE)):
            skipped["without a graded answer and its trace (given up, interrupted or imported)"] += 1
            continue
        name = _folder_name(study.players.get(run.player_id))
        if run.purpose != "scored":
            name += f".{run.purpose}"
        answers[name, run.item] += 1
        nth = answers[name, run.item]
        yield _write_attempt(run, artifacts, folder / (name if nth == 1 else f"{name}.{nth}") / run.item)


def _write_attempt(run: Run, artifacts: Path, target: Path) -> Path:
    for name in (_RESPONSE, TRACE):
        with replacing(target / name) as partial:
            shutil.copyfile(artifacts / name, partial)
    # The official command line reads each attempt's site addresses from this file.
    sites = {name: {"urls": [url]} for name, url in run.provenance["sites"].items()}
    write_whole(
        target / "run_config.json", json.dumps({"environments": sites}, indent=2) + "\n", durable=False
    )
    return target


def _folder_name(player: Player) -> str:
    """A machine's name may hold what no file system allows, or differ from another's only in case."""
    if player.kind == "human":
        return player.name
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', player.name).strip('-')[:60]}-{player.id[1:7]}".lstrip("-")
