"""Ends an attempt from what is on record alone, so that a later process can do it as well as the first."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from humanbase.errors import explain
from humanbase.web.attempt.earlier_tries import EarlierTries
from humanbase.web.attempt.events import (
    STATUSES,
    ActivityEvent,
    AnswerEvent,
    AttemptOutcome,
    EvidenceEvent,
    StartEvent,
    artifacts,
)
from humanbase.web.attempt.history import count_activity, count_conduct
from humanbase.web.attempt.missing_pages import missing_pages
from humanbase.web.attempt.run import WebRun
from humanbase.web.attempt.side_effects import measure_side_effects
from humanbase.web.result import Check, Ending, WebProvenance, WebResult
from humanbase.web.suites import recorded_task
from sessions import Run, Study
from sessions.files.private import make_all_private
from sessions.files.text import write_whole
from sessions.record.leases import Leases
from sessions.record.values import Json, fingerprint, new_id
from web_tasks import Evidence, Kind, Task
from web_tasks.browser.har import seal
from web_tasks.grading import CheckResult, Grade, Judge, Verdict, grade, grader_of
from web_tasks.suites.answers import StructuredAnswer, read_answer

APP_CLOSED = "The app was closed during the task."
SKIPPED_IN_TOUR = "Skipped in the tour"
STOPPED_BY_US = "The study's software stopped during the task."
_NO_CREDIT = CheckResult(
    check="starting state",
    verdict=Verdict.NEEDS_REVIEW,
    reason="The site passed this task's check before the attempt began, so passing it earns no credit.",
)


@dataclass(frozen=True)
class Conclusion:
    study: Study
    run: WebRun
    task: Task
    extra_result: Json = field(default_factory=dict)

    def without_answer(self, ending: Ending, reason: str, *, by_us: bool = False) -> AttemptOutcome:
        """`by_us` says that an interruption was our doing, as a fault always is."""
        seal(self.study.artifacts(self.run.id), write_whole)
        if ending not in ("gave_up", "timed_out"):
            return self._finish(ending, reason, None, by_us=by_us)
        if doubts := _doubts(self.study, self.run.id, timed_out=ending == "timed_out"):
            return self._finish(ending, reason, Verdict.NEEDS_REVIEW, WebResult(checks=_as_stored(doubts)))
        return self._finish(ending, reason, Verdict.FAIL)

    def before_the_start(self) -> AttemptOutcome:
        """The player left while the task was opening. A visitor to the tour does not come back to it."""
        if self.run.purpose == "demo":
            return self.without_answer("gave_up", SKIPPED_IN_TOUR)
        return self.without_answer("interrupted", "It was stopped before the task began.")

    def with_answer(self, judge: Judge | None) -> AttemptOutcome:
        """Grade the committed answer, once, against the stored trace and evidence. It blocks."""
        run_id = self.run.id
        answer = read_answer(self.task.edition, AnswerEvent.latest(self.study, run_id).answer)
        observed = EvidenceEvent.latest(self.study, run_id)
        found = grade_from_record(self.study, run_id, self.task, judge)
        graded = WebResult(
            answer=answer.submitted(),
            called_impossible=answer.calls_impossible,
            failed_on_form=found.form_only,
            failed_on_address=found.address_only,
            judged_by=found.judge or found.grader,
            checks=_as_stored(found.checks),
        )
        if found.verdict is not Verdict.PASS:
            if not observed.evidence and (
                self.task.kind is not Kind.RETRIEVE or found.verdict is Verdict.ERROR
            ):
                reason = "The browser was lost before the final page could be read."
                return self._finish("interrupted", reason, None, graded, by_us=True)
            if observed.site_down:
                return self._finish("fault", observed.site_down, Verdict.ERROR, graded)
        if found.verdict is Verdict.ERROR:
            return self._finish(
                "fault", "The answer is saved, but it could not be graded.", Verdict.ERROR, graded
            )
        return self._finish("submitted", "", found.verdict, graded, found.model_dump(mode="json"))

    def _finish(
        self,
        ending: Ending,
        reason: str,
        verdict: Verdict | None,
        graded: WebResult | None = None,
        details: Json | None = None,
        *,
        by_us: bool = False,
    ) -> AttemptOutcome:
        run = self.study.runs.get(self.run.id)
        start, observed = StartEvent.latest(self.study, run.id), EvidenceEvent.latest(self.study, run.id)
        events = self.study.runs.events(run.id)
        more = count_conduct(events, WebProvenance.of(run).sites.values()).stored()
        more |= measure_side_effects(self.study, run.id, self.task).stored()
        if run.retry_of:
            more |= WebResult(earlier_seconds=round(self.run.earlier.active, 3)).stored()
        if observed.evidence and observed.evidence.reward is not None:
            more |= WebResult(reward=observed.evidence.reward).stored()
        result = WebResult(
            grade=verdict.value if verdict else None,
            ending=ending,
            reason=reason or None,
            possibly_affected=start.possibly_affected or observed.possibly_affected,
            already_satisfied=start.already_satisfied,
        )
        counts = count_activity(events)
        stored = self.extra_result | task_facts(self.task).stored() | counts.stored() | more | result.stored()
        make_all_private(self.study.artifacts(self.run.id))
        stored |= graded.stored() if graded else {}
        self.run.conclude(STATUSES[ending], stored, details, by_us=by_us or ending == "fault")
        return AttemptOutcome(self.run.id, ending, result.grade, reason)


def grade_from_record(
    study: Study, run_id: str, task: Task, judge: Judge | None, instead: tuple[Evidence, bool] | None = None
) -> Grade:
    """Grade the stored answer against the stored trace and evidence. It adds nothing to the record.

    For a corrected task, `instead` has the evidence and whether the task passed before the start.
    """
    answer = read_answer(task.edition, AnswerEvent.latest(study, run_id).answer)
    stored = EvidenceEvent.latest(study, run_id).evidence, StartEvent.latest(study, run_id).already_satisfied
    (evidence, satisfied), files = instead or stored, artifacts(study, run_id)
    trace = seal(files.folder, write_whole)
    if isinstance(answer, StructuredAnswer):
        write_whole(files.response, json.dumps(answer.submitted(), indent=2).encode())
    try:
        found = grade(task, answer, evidence, trace, WebProvenance.of(study.runs.get(run_id)).sites, judge)
    except Exception as error:
        crash = CheckResult(check="grader", verdict=Verdict.ERROR, reason=explain(error))
        return Grade(verdict=Verdict.ERROR, checks=(crash,), grader=grader_of(task))
    if found.verdict is Verdict.PASS and satisfied:
        return found.model_copy(update={"verdict": _NO_CREDIT.verdict, "checks": (*found.checks, _NO_CREDIT)})
    if found.verdict is Verdict.FAIL and (
        doubts := _doubts(study, run_id) + missing_pages(study, run_id, task, evidence)
    ):
        return found.model_copy(update={"verdict": Verdict.NEEDS_REVIEW, "checks": (*found.checks, *doubts)})
    return found


def _doubts(study: Study, run_id: str, *, timed_out: bool = False) -> list[CheckResult]:
    """A site's faults and the breaks before this try, any of which may be why the player failed."""
    found = [
        ("site", ActivityEvent.read(event.data).text) for event in study.runs.events(run_id, "site_fault")
    ]
    found += [("break", why) for why in EarlierTries.before(study, run_id).doubts(timed_out=timed_out)]
    return [CheckResult(check=check, verdict=Verdict.NEEDS_REVIEW, reason=why) for check, why in found]


def _as_stored(checks: Iterable[CheckResult]) -> list[Check]:
    return [Check.read(check.model_dump(mode="json")) for check in checks]


def task_facts(task: Task) -> WebResult:
    return WebResult(
        sites=list(task.sites), kind=task.kind.value, template=task.template, achievable=task.achievable
    )


def attempt_lease(player_id: str, conditions: str, item: str) -> str:
    """Held while the attempt's process lives, which is how an open run is known to be abandoned."""
    return f"attempt {fingerprint([player_id, conditions, item])}"


def recover(study: Study, leases: Leases, player_id: str, judge: Judge | None) -> list[AttemptOutcome]:
    outcomes = []
    for run in study.runs.find(player_id=player_id, benchmark="web", status="open"):
        holder = new_id()
        if not leases.take(holder, attempt_lease(run.player_id, run.conditions, run.item)):
            continue
        try:
            if study.runs.get(run.id).status == "open":
                outcomes.append(_conclude_abandoned(study, run, judge))
        finally:
            leases.release(holder)
    return outcomes


def _conclude_abandoned(study: Study, run: Run, judge: Judge | None) -> AttemptOutcome:
    """Grade the answer if one was committed. Otherwise the page is gone, and the attempt was interrupted."""
    conclusion = Conclusion(study, WebRun(study, run.id), recorded_task(study, run))
    if study.runs.last_event(run.id, AnswerEvent.kind):
        return conclusion.with_answer(judge)
    if WebProvenance.of(run).window == "hosted":
        return conclusion.without_answer("interrupted", STOPPED_BY_US, by_us=True)
    return conclusion.without_answer("interrupted", APP_CLOSED)
