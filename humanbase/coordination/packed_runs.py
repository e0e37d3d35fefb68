"""Merge with the benchmarks' help: a pack's runs are checked and graded again before they are taken."""

from functools import partial
from pathlib import Path

from humanbase.benchmark.interface import MissingBenchmark, find_benchmark
from humanbase.benchmark.run_data import ReplayError
from humanbase.coordination.pay.erasing import keep_earnings
from humanbase.coordination.verify import check_history
from humanbase.errors import is_explained
from sessions import Run, Study
from sessions.copies.merge import MergeReport, merge
from sessions.copies.pack import Unsupervised
from sessions.copies.returned_pack import RunFinding
from sessions.people.rulings import GradeRuling


def merge_with_checks(
    home: Study, path: Path, *, other_study: bool = False, trust: bool = False
) -> list[MergeReport]:
    keep_earnings(home)
    reports = merge(home, path, other_study=other_study, trust=trust, check=partial(_check_run, home))
    for name in (name for report in reports if report.pack for name in report.people):
        player = home.players.named(name)
        for run in home.runs.find(player_id=player.id) if player else ():
            if run.status != "open" and Unsupervised.latest(home, run.id):
                find_benchmark(run.benchmark).add_reference_runs(home, run)
    return reports


def _check_run(home: Study, pack: Study, run: Run) -> list[RunFinding]:
    """Raises if the run is not what its events, or its benchmark's rules, say that it must be."""
    benchmark, events = find_benchmark(run.benchmark), pack.runs.events(run.id)
    try:
        check_history(run, events)
        benchmark.provenance.of(run)
        benchmark.verify_packed(home, pack, run, events)
        claimed, graded = benchmark.verdict(run), benchmark.grade_again(home, pack, run)
    except Exception as error:
        if not (is_explained(error) or isinstance(error, ValueError | LookupError)):
            raise
        raise ReplayError(str(error)) from error
    findings = []
    if graded and graded != claimed:
        # If the evidence cannot be graded here, a person must look at it.
        grade = "needs_review" if graded == "error" else graded
        here = "its evidence cannot be graded here" if graded == "error" else f"here it is graded {graded}"
        remark = f"the pack says {claimed}, but {here}"
        outcome = (
            "It waits in `humanbase study review`" if grade == "needs_review" else f"It counts as {grade}"
        )
        ruling = GradeRuling(grade, f"{remark.capitalize()}.", "the merge")
        findings.append(RunFinding(f"{remark}. {outcome}.", ruling))
    known = run.purpose not in ("scored", "pilot") or isinstance(benchmark, MissingBenchmark)
    known = known or home.database.has("conditions", hash=run.conditions)
    if not known and run.conditions != benchmark.conditions(home).hash:
        label = pack.runs.conditions(run.conditions).label
        findings.append(
            RunFinding(f"its conditions ({label}) are not the study's present ones, so it is compared apart.")
        )
    return findings
