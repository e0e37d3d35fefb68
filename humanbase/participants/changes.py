"""What has changed since people's data was collected, in the protocol or in the files that it names."""

from humanbase.cfo.record import Setting
from humanbase.cfo.scenarios import cfo_conditions
from humanbase.web.suites import find_suite, suite_conditions
from sessions import Study
from sessions.people import participants
from sessions.protocol_changes import protocol_changes
from sessions.runs import Benchmark, Conditions
from sim_core.units import counted


def changes(study: Study) -> list[str]:
    return [*protocol_changes(study), *_no_longer_pooled(study, "cfo"), *_no_longer_pooled(study, "web")]


def _no_longer_pooled(study: Study, benchmark: Benchmark) -> list[str]:
    """An edited scenario, task file or market changes the conditions without a word of the protocol."""
    runs = [
        run
        for player in participants(study)
        for run in study.runs.find(player_id=player.id, benchmark=benchmark, purpose="scored")
    ]
    if not runs:
        return []
    today = _conditions_today(study, benchmark)
    apart = [run.conditions for run in runs if run.conditions != today.hash]
    return [
        f"{counted(apart.count(earlier), 'run')} by people under {study.runs.conditions(earlier).label} "
        f"({earlier}) will not pool with runs under today's {today.label} ({today.hash})."
        for earlier in sorted(set(apart))
    ]


def _conditions_today(study: Study, benchmark: Benchmark) -> Conditions:
    if benchmark == "cfo":
        return Setting.of(cfo_conditions(study, None)).stored
    return suite_conditions(find_suite(study, None))
