"""What has changed in the study's design since data was collected."""

from humanbase.benchmark.interface import Benchmark, installed_benchmarks
from humanbase.formats import counted
from humanbase.reports.benchmark_report import report_of
from humanbase.reports.caveats import what_differs
from sessions import Study
from sessions.people.person import participants
from sessions.people.protocol_changes import protocol_changes


def changes(study: Study) -> list[str]:
    return protocol_changes(study) + [
        line for each in installed_benchmarks(study) for line in _no_longer_pooled(study, each)
    ]


def _no_longer_pooled(study: Study, benchmark: Benchmark) -> list[str]:
    """An edited scenario, task file or market changes the conditions without a word of the protocol."""
    runs = [
        run
        for player in participants(study)
        for run in study.runs.find(player_id=player.id, benchmark=benchmark.name, purpose="scored")
        if run.status != "technical_fault"
    ]
    if not runs:
        return []
    today = benchmark.conditions(study)
    apart = [under for under in map(benchmark.pooling(study, today), runs) if under != today.hash]
    names = report_of(benchmark).condition_names
    return [
        f"{counted(apart.count(earlier.hash), 'run')} by people under {earlier.label} ({earlier.hash}) "
        f"will not pool with runs under today's {today.label} ({today.hash}). "
        f"What differs today: {what_differs(today, earlier, names)}. {benchmark.pooling_advice}".rstrip()
        for earlier in map(study.runs.conditions, sorted(set(apart)))
    ]
