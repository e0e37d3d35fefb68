"""Which CFO runs a machine is to play."""

from collections.abc import Sequence
from dataclasses import dataclass

from humanbase.cfo.policies import play_policy
from humanbase.cfo.record import Setting
from humanbase.cfo.scenarios import cfo_conditions, study_scenario
from humanbase.errors import UserError
from humanbase.interrupts import interrupt_held
from humanbase.models.matching import people_items
from humanbase.models.progress import BatchProgress
from sessions import Player, Run, Study
from sessions.runs import Purpose, Status
from sim_core.policies import get_policy


@dataclass(frozen=True, eq=False)
class CfoJob:
    setting: Setting
    seed: int
    purpose: Purpose

    def __str__(self) -> str:
        return f"seed {self.seed}"

    def find_run(self, study: Study, player: Player, status: Status) -> Run | None:
        runs = study.runs.find(
            player_id=player.id,
            item=str(self.seed),
            conditions=self.setting.stored.hash,
            purpose=self.purpose,
            status=status,
        )
        return runs[0] if runs else None


def jobs_for_seeds(
    study: Study, scenario: str | None, seeds: Sequence[int], purpose: Purpose
) -> list[CfoJob]:
    setting = Setting.of(cfo_conditions(study, scenario))
    return [CfoJob(setting, seed, purpose) for seed in seeds]


def jobs_matching_people(study: Study, scenario: str | None, purpose: Purpose) -> list[CfoJob]:
    """The conditions come from the record, so a scenario or market that has changed since does not matter."""
    name = study_scenario(study, scenario).name if scenario else None
    jobs = []
    for conditions, seeds in people_items(
        study, "cfo", purpose, lambda stored: name in (None, stored.data["scenario"]["name"])
    ):
        setting = Setting.of(conditions.data)
        jobs += [CfoJob(setting, seed, purpose) for seed in seeds]
    return jobs


def jobs_left(study: Study, player: Player, jobs: Sequence[CfoJob], progress: BatchProgress) -> list[CfoJob]:
    """Report the runs that the player has finished already, and return the rest."""
    left = []
    for job in jobs:
        if run := job.find_run(study, player, "finished"):
            progress.skipped(run)
        else:
            left.append(job)
    progress.expect(len(left))
    return left


def run_policy(study: Study, name: str, jobs: Sequence[CfoJob], progress: BatchProgress) -> None:
    player = study.players.ensure("policy", get_policy(name).name)
    try:
        for job in jobs_left(study, player, jobs, progress):
            with interrupt_held():
                run = play_policy(study, name, job.seed, job.setting, job.purpose)
            progress.finished(job, run)
    except KeyboardInterrupt:
        raise UserError("Interrupted. Run the same command again to play the remaining seeds.") from None
