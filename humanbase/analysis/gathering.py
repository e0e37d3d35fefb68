"""Sort a study's runs into those that may pool: one group, under one fingerprint."""

from collections.abc import Collection, Iterable

from humanbase.analysis.cohorts import KIND_LABELS, Cohort, GradedRun
from humanbase.analysis.measures import measures_of
from humanbase.analysis.standing import Rulings
from humanbase.benchmark.interface import Benchmark, MissingBenchmark, find_benchmark
from humanbase.benchmark.outcomes import result_of
from humanbase.benchmark.run_data import Result
from sessions import Run, Study
from sessions.record.players import PEOPLE
from sessions.record.runs import Purpose


def gather(
    study: Study,
    every_run: Iterable[Run],
    rulings: Rulings,
    purposes: Collection[Purpose],
    *,
    exclusions: bool,
    without: Collection[str],
) -> list[Cohort]:
    """People come first, then models, outside programs and scripts."""
    players = {player.id: player for player in study.players.all()}
    cohorts: dict[tuple[str, str], Cohort] = {}
    scripted: set[tuple[str, str, str]] = set()
    spent: dict[str | None, float] = {}
    for run in every_run:
        earlier = spent.get(run.retry_of, 0.0)
        if run.status == "technical_fault":
            spent[run.id] = earlier + (0 if Result.of(run).cut_short_by_us else run.times.active)
        player, benchmark = players[run.player_id], find_benchmark(run.benchmark)
        if isinstance(benchmark, MissingBenchmark) or player.id in without:
            continue
        name = PEOPLE if player.kind == "human" else player.name
        if (name, conditions := rulings.pooled_under(run)) not in cohorts:
            measures = measures_of(benchmark, rulings.outcomes(run))
            cohorts[name, conditions] = Cohort(name, player.kind, benchmark, conditions, measures)
        cohort = cohorts[name, conditions]
        standing = rulings.standing(run, purposes, exclusions=exclusions)
        if standing == "counted" and player.kind == "policy":
            # A script plays an item the same way every time, so a second record of it is no new evidence.
            if (player.id, run.conditions, run.item) in scripted:
                continue
            scripted.add((player.id, run.conditions, run.item))
        if standing == "counted":
            cohort.runs.append(_graded(study, run, benchmark, rulings, earlier))
            continue
        cohort.set_aside.append((run, standing))
        if standing == "repeat" and rulings.ending(run) == "counted":
            cohort.repeats.append(_graded(study, run, benchmark, rulings))
    return sorted(cohorts.values(), key=lambda cohort: (list(KIND_LABELS).index(cohort.kind), cohort.name))


def _graded(study: Study, run: Run, benchmark: Benchmark, rulings: Rulings, earlier: float = 0) -> GradedRun:
    result, provenance = result_of(study, run), benchmark.provenance.of(run)
    passed = rulings.grade(run) == "pass"
    return GradedRun(run, result, provenance, passed, benchmark.cluster(run), earlier, rulings.stopped(run))
