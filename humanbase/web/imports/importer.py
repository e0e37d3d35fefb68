"""Adding outside results to the record: all of a source's, or none."""

from collections import defaultdict
from pathlib import Path

from humanbase.errors import UserError
from humanbase.run_data import Stored
from humanbase.web.attempt.conclusion import task_facts
from humanbase.web.attempt.events import STATUSES
from humanbase.web.imports.folders import EVALUATION, SUMMARY, read_folder
from humanbase.web.imports.report import ImportReport
from humanbase.web.imports.results import Found, OutsideResult, Skipped
from humanbase.web.imports.tables import read_results_table
from humanbase.web.result import WebProvenance, WebResult
from humanbase.web.suites import suite_conditions
from sessions import Study
from sessions.players import Player
from sessions.recorder import Recorder
from sessions.runs import Purpose, Run
from sessions.values import Json
from web_tasks import Suite, Verdict


def import_results(
    study: Study, path: Path, player_name: str, suite: Suite, purpose: Purpose = "scored"
) -> ImportReport:
    """A player has one result for each task and trial. Only a technical fault can be followed by another."""
    found = _read(path)
    report = ImportReport(player_name, suite.name, skipped=[one for one in found if isinstance(one, Skipped)])
    results = []
    for result in (one for one in found if isinstance(one, OutsideResult)):
        _refuse_other_suite(result, suite)
        if why := _misfit(result, suite):
            report.skipped.append(Skipped(result.source, why))
        else:
            results.append(result)
    if results:
        with study.database.write():
            _add_new(study, study.players.ensure("external", player_name), suite, purpose, results, report)
    return report


def _read(path: Path) -> list[Found]:
    if path.name in (SUMMARY, EVALUATION) and path.is_file():
        path = path.parent
    found = list(read_folder(path) if path.is_dir() else read_results_table(path))
    if not found:
        raise UserError(
            f"{path} holds no results; name a folder with {SUMMARY} or {EVALUATION} files below it, "
            "or a table with a row for each task."
        )
    return found


def _refuse_other_suite(result: OutsideResult, suite: Suite) -> None:
    if result.suite and result.suite != (suite.whole or suite).name:
        raise UserError(
            f"These results are from {result.suite} (as {result.source} shows), not {suite.name}, so nothing "
            f"was imported; use --suite {result.suite}, and keep each edition's results apart."
        )


def _misfit(result: OutsideResult, suite: Suite) -> str | None:
    if result.task_id not in suite:
        return f"no such task in {suite.name}"
    revision = suite.task(result.task_id).data.get("revision")
    if result.revision is not None and result.revision != revision:
        return f"run on revision {result.revision} of the task, where people get revision {revision}"
    return None


def _add_new(
    study: Study,
    player: Player,
    suite: Suite,
    purpose: Purpose,
    results: list[OutsideResult],
    report: ImportReport,
) -> None:
    report.player = player.name
    runs: defaultdict[str, list[Run]] = defaultdict(list)
    for run in study.runs.find(player_id=player.id, conditions=suite_conditions(suite).hash, purpose=purpose):
        runs[run.item].append(run)
    imported_before = {run.id for of_task in runs.values() for run in of_task}
    # A crash goes in ahead of the rerun that followed it.
    for result in sorted(results, key=lambda result: (result.task_id, result.verdict is not Verdict.ERROR)):
        earlier = [run for run in runs[str(result.task_id)] if _same_trial(run, result)]
        same = [run for run in earlier if result.verdict in (WebResult.of(run).grade, Verdict.ERROR)]
        if any(run.id in imported_before for run in same):
            report.already_there += 1
        elif same:
            report.skipped.append(Skipped(result.source, "it repeats a task, with no trial to tell it apart"))
        elif any(run.status != "technical_fault" for run in earlier):
            why = "this player has another result for the task; give it another trial or --player"
            report.skipped.append(Skipped(result.source, why))
        else:
            run = _store(study, player, suite, purpose, result, retry_of=earlier[-1].id if earlier else None)
            runs[run.item].append(run)
            report.taken.append(result)


def _same_trial(run: Run, result: OutsideResult) -> bool:
    trial = WebProvenance.of(run).trial
    return trial is None or result.trial is None or trial == result.trial


def _store(
    study: Study, player: Player, suite: Suite, purpose: Purpose, result: OutsideResult, retry_of: str | None
) -> Run:
    provenance = WebProvenance(
        graded_elsewhere=True,
        source=result.format,
        suite=suite.name,
        grader=result.grader,
        trial=result.trial,
        timed=result.seconds is not None,
    )
    item, conditions = str(result.task_id), suite_conditions(suite)
    run = study.start_run(player, item, conditions, purpose, provenance=_known(provenance), retry_of=retry_of)
    # The run's clock shows the time that the agent took, not the time that the import takes.
    elapsed = 0.0
    recorder = Recorder(study.database, run.id, monotonic=lambda: elapsed)
    recorder.switch_clock("running")
    elapsed = result.seconds or 0.0
    summary = _summary(result)
    facts = task_facts(suite.task(result.task_id))
    recorder.finish(STATUSES[summary.ending or "fault"], _known(summary) | facts.stored())
    return study.runs.get(run.id)


def _summary(result: OutsideResult) -> WebResult:
    answer, crashed = result.answer, result.verdict is Verdict.ERROR
    return WebResult(
        ending="fault" if crashed else "timed_out" if result.hit_step_limit else "submitted",
        grade=result.verdict.value,
        reason=result.reason or None,
        reward=result.reward,
        answer=answer.submitted() if answer else None,
        called_impossible=answer.calls_impossible if answer else None,
        steps=result.steps,
        judged_by=result.grader,
    )


def _known(values: Stored) -> Json:
    return {name: value for name, value in values.stored().items() if value is not None}
