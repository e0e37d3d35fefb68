"""What `humanbase stdio` and `humanbase mcp` do for an item of any benchmark that is played in turns."""

from dataclasses import replace

import click

from humanbase.benchmark.interface import MissingBenchmark, benchmarks_in_use, find_benchmark
from humanbase.errors import UserError
from humanbase.formats import listed
from humanbase.models.loop import ModelLoop
from humanbase.options.common import study_option
from humanbase.options.outside import player_option, serve_program
from humanbase.options.study import open_study, outside_trials_option, purpose_option
from humanbase.turns.benchmark import TurnBenchmark
from sessions import Study
from sessions.record.runs import Purpose


@click.command()
@player_option
@click.option("--benchmark", "name", metavar="NAME", help="Default: the study's one that is played in turns.")
@click.option("--item", required=True, metavar="ID", help="The item to play or resume.")
@outside_trials_option
@purpose_option
@study_option
def command(player: str, name: str | None, item: str, trials: int, purpose: Purpose) -> None:
    """With --player and --item, it plays an item of any benchmark that is played in turns."""
    study = open_study()
    benchmark = _only_one(study) if name is None else _named(name)
    (job,) = benchmark.extension(benchmark.model_loop, ModelLoop).jobs(study, [item], purpose)
    serve_program(study, player, replace(job, trial=trials))


def _named(name: str) -> TurnBenchmark:
    benchmark = find_benchmark(name)
    if isinstance(benchmark, MissingBenchmark):
        raise UserError(benchmark.notice)
    if not isinstance(benchmark, TurnBenchmark):
        raise UserError(f"The benchmark {name} is not played in turns, so it takes no --item; see --help.")
    return benchmark


def _only_one(study: Study) -> TurnBenchmark:
    found = [each for each in benchmarks_in_use(study) if isinstance(each, TurnBenchmark)]
    if len(found) != 1:
        has = listed([each.name for each in found]) if found else "none"
        raise UserError(f"Of benchmarks that are played in turns, this study has {has}; give --benchmark.")
    return found[0]
