"""What the operator sees of a batch: results on standard output, and progress on standard error."""

import json
import sys
from collections.abc import Hashable
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from humanbase.analysis.standing import Rulings
from humanbase.formats import counted
from humanbase.reports.rows import run_row
from sessions import Run, Study
from sim_core.units import money

_TROUBLES = {
    "malformed_replies": ("malformed reply", "malformed replies"),
    "refused_commands": ("refused command", "refused commands"),
    "forced_passes": ("month passed for want of a usable reply", "months passed for want of a usable reply"),
}


class BatchProgress:
    def __init__(self, study: Study, *, as_json: bool = False) -> None:
        self._study = study
        self._as_json = as_json
        self._rulings = Rulings.of(study)
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("left"),
            console=self._console,
            transient=True,
            refresh_per_second=2,
            speed_estimate_period=3600,
            # Results that are piped must not be drawn above the bar instead.
            redirect_stdout=sys.stdout.isatty(),
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("Starting", total=None)
        self._shares: dict[Hashable, float] = {}
        self._total = self._played = self._skipped = 0

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()
        skipped = f"; {self._skipped} skipped as already done" if self._skipped else ""
        if self._total:
            self.say(f"Finished {self._played} of {counted(self._total, 'run')}{skipped}.")
        elif self._skipped:
            self.say(f"Nothing left to play{skipped}.")

    def expect(self, runs: int) -> None:
        self._total = runs
        self._bar.update(self._task, total=runs, description=f"0 of {counted(runs, 'run')}")

    def advance(self, job: Hashable, share: float) -> None:
        """`share` of this job is done, from 0 to 1."""
        self._bar.advance(self._task, share - self._shares.get(job, 0))
        self._shares[job] = share

    def skipped(self, run: Run) -> None:
        self._skipped += 1
        self._show(run)

    def finished(self, job: Hashable, run: Run) -> None:
        self.advance(job, 1)
        self._played += 1
        self._show(run)
        count = f"{self._played} of {counted(self._total, 'run')}"
        self._bar.update(self._task, description=count)
        left = self._bar.tasks[0].time_remaining
        # A log has no bar, and needs no line where the end is moments away.
        if self._bar.disable and left and left > 10:
            self.say(f"{count}, about {timedelta(seconds=round(left))} left.")

    def say(self, text: str) -> None:
        self._console.print(text, soft_wrap=True)

    def _show(self, run: Run) -> None:
        row = run_row(run, self._study.players.get(run.player_id), self._rulings)
        print(json.dumps(row) if self._as_json else _line(run, row["grade"]), flush=True)


def _line(run: Run, grade: str | None) -> str:
    result = run.result
    if run.benchmark == "web":
        words = str(grade) if run.status == "finished" else f"{grade}, {run.status}"
        told = f"task {run.item}: {words.replace('_', ' ')} after {counted(result.get('steps', 0), 'step')}"
    elif result["survived"]:
        told = f"seed {run.item}: survived, score {money(result['score'])}, net {money(result['net_score'])}"
    else:
        told = f"seed {run.item}: bankrupt in month {result['months_played']}"
    troubles = [f"{n} {nouns[n != 1]}" for key, nouns in _TROUBLES.items() if (n := result.get(key))]
    return f"{run.id}  {'; '.join([told, *troubles])}"
