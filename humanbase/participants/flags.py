"""What the coordinator should look into. A flag never changes a result."""

from collections import Counter

from humanbase.benchmark import awaiting_review, find_benchmark
from humanbase.formats import counted
from humanbase.participants.exposure import exposure_rows
from sessions import Player, Run, Study
from sessions.answers import tries_at
from sessions.coverage import assigned_runs
from sessions.questions import AIDS, OUTSIDE_HELP
from sessions.rulings import excluded_ids, unruled_faults

LONG_IDLE_SECONDS = 600


class Flags:
    def __init__(self, study: Study) -> None:
        self._study = study
        self.faults = {run.id for run in unruled_faults(study)}
        self.unreviewed = {run.id for run in awaiting_review(study)}
        self._excluded = excluded_ids(study)
        self._exposed = {row.player for row in exposure_rows(study)}

    def of_person(self, player: Player) -> list[str]:
        aids = tries_at(self._study, player, "exit", AIDS)[-1:]
        in_runs = Counter(flag for run in assigned_runs(self._study, player) for flag in self.of_run(run))
        return [
            *(["excluded"] if player.id in self._excluded else []),
            *(f"{flag} ({counted(count, 'run')})" for flag, count in in_runs.items()),
            *(["earlier exposure"] if player.name in self._exposed else []),
            *(["outside help"] if any(aid.data["answer"] in OUTSIDE_HELP for aid in aids) else []),
        ]

    def of_run(self, run: Run) -> list[str]:
        if run.id in self._excluded:
            return ["excluded"]
        raised = {
            "reported fault": run.id in self.faults,
            "awaiting review": run.id in self.unreviewed,
            "implausibly fast": _is_too_fast(self._study, run),
            "long idle": run.times.idle >= LONG_IDLE_SECONDS,
        }
        return [flag for flag, holds in raised.items() if holds]


def _is_too_fast(study: Study, run: Run) -> bool:
    ended_by_player = run.status in ("finished", "gave_up")
    return ended_by_player and run.times.active < find_benchmark(run.benchmark).fastest_plausible(study, run)
