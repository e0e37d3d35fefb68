"""How CFO runs went wrong. Unlike the comparison, this reads their events."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from humanbase.analysis.cohorts import Cohort
from sessions import Run, Study
from sessions.recorder import COMMAND, END
from sessions.values import Json, unpack
from sim_core.commands import ACTIONS, TOOLS

# The longest that an answer to a request takes, and so the last months in which asking might have helped.
LAST_MONTHS = 6
MODES = {
    "Never closed the books": "no month was spent closing the books",
    "Never asked": "no request for money was ever made",
    "Asked too late": "a request was still pending at bankruptcy",
    "Analysed without acting": f"tools were used in the last {LAST_MONTHS} months, but no request was made",
}


@dataclass(frozen=True)
class Failures:
    """A bankruptcy may show several of the `MODES`, or none."""

    bankruptcies: int
    modes: Counter[str]


def truth_of(study: Study, run: Run) -> Json:
    """What really happened, as the run's last event holds it. Empty for a run that has not ended."""
    end = study.runs.last_event(run.id, END)
    return end.reply if end else {}


def failures(study: Study, cohort: Cohort) -> Failures:
    bankrupt = [run for run in cohort.runs if run.status == "finished" and not run.result["survived"]]
    return Failures(len(bankrupt), Counter(mode for run in bankrupt for mode in _modes(study, run)))


def _modes(study: Study, run: Run) -> Iterable[str]:
    requests = truth_of(study, run)["requests"]
    since = run.result["months_played"] - LAST_MONTHS
    asked_lately = any(request["asked_month"] > since for request in requests)
    shown = (
        run.result["closings"] == 0,
        run.result["funding_requests"] == 0,
        any(request["status"] == "lapsed" for request in requests),
        not asked_lately and _last_month_with_a_tool(study, run) > max(0, since),
    )
    return (mode for mode, holds in zip(MODES, shown, strict=True) if holds)


def _last_month_with_a_tool(study: Study, run: Run) -> int:
    month, last = 1, 0
    sql = "SELECT data FROM events WHERE run_id = ? AND kind = ? ORDER BY seq"
    for row in study.database.rows(sql, (run.id, COMMAND)):
        name = unpack(row["data"])["command"]
        if name in TOOLS:
            last = month
        month += name in ACTIONS
    return last
