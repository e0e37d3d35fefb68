"""What `humanbase stdio` and `humanbase mcp` do for a seed of the CFO simulation."""

from dataclasses import replace

import click

from humanbase.cfo.agent.batch import cfo_jobs
from humanbase.cfo.commands.options import scenario_option
from humanbase.options.common import study_option
from humanbase.options.numbers import SEED
from humanbase.options.outside import player_option, serve_program
from humanbase.options.study import open_study, outside_trials_option, purpose_option
from sessions.record.runs import Purpose


@click.command()
@player_option
@click.option("--seed", required=True, type=SEED, metavar="N", help="The CFO seed to play or resume.")
@scenario_option
@outside_trials_option
@purpose_option
@study_option
def command(player: str, seed: int, scenario: str | None, trials: int, purpose: Purpose) -> None:
    """With --player and --seed, it plays the CFO simulation. An open run with the same two resumes."""
    study = open_study()
    (job,) = cfo_jobs(study, scenario, [seed], purpose)
    serve_program(study, player, replace(job, trial=trials))
