"""Ends an attempt from what is on record alone, so that a later process can do it as well as the first."""

import json
from dataclasses import dataclass, field

from humanbase.errors import explain
from humanbase.web.attempt.history import tally
from humanbase.web.attempt.outcomes import ANSWER, EVIDENCE, START, STATUSES, Ending, Outcome, artifacts
from sessions import Study
from sessions.files import write_whole
from sessions.recorder import Recorder
from sessions.values import Json
from web_tasks.answers import Answer, StructuredAnswer, read_answer
from web_tasks.browser.journal import seal
from web_tasks.grading import CheckResult, Evidence, Grade, Judge, Verdict, grade, grader_version
from web_tasks.tasks import Kind, Task

_NO_CREDIT = CheckResult(
    check="starting state",
    verdict=Verdict.NEEDS_REVIEW,
    reason="The site passed this task's check before the attempt began, so passing it earns no credit.",
)


@dataclass(frozen=True)
class Conclusion:
    study: Study
    recorder: Recorder
    task: Task
    extra_result: Json = field(default_factory=dict)

    def without_answer(self, ending: Ending, reason: str) -> Outcome:
        seal(self.study.artifacts(self.recorder.run_id), write_whole)
        failed = ending in ("gave_up", "timed_out")
        return self._finish(ending, reason, {"grade": Verdict.FAIL.value if failed else None})

    def with_answer(self, judge: Judge | None) -> Outcome:
        """Grade the committed answer, once, against the stored trace and evidence. It blocks."""
        answer = read_answer(self.task.edition, self._last(ANSWER)["answer"])
        observed = self._last(EVIDENCE)
        found = self._grade(answer, observed, judge)
        result = {
            "grade": found.verdict.value,
            "answer": answer.submitted(),
            "called_impossible": answer.calls_impossible,
            "failed_on_form": found.form_only,
            "judged_by": found.judge or found.grader,
            "checks": [check.model_dump(mode="json") for check in found.checks],
        }
        if found.verdict is not Verdict.PASS:
            if not observed and (self.task.kind is not Kind.RETRIEVE or found.verdict is Verdict.ERROR):
                reason = "The browser was lost before the final page could be read."
                return self._finish("interrupted", reason, {**result, "grade": None})
            if down := observed.get("site_down"):
                return self._finish("fault", down, {**result, "grade": Verdict.ERROR.value})
        if found.verdict is Verdict.ERROR:
            return self._finish("fault", "The answer is saved, but it could not be graded.", result)
        return self._finish("submitted", "", result, found.model_dump(mode="json"))

    def _grade(self, answer: Answer, observed: Json, judge: Judge | None) -> Grade:
        run = self.study.runs.get(self.recorder.run_id)
        files = artifacts(self.study, run.id)
        trace = seal(files.folder, write_whole)
        if isinstance(answer, StructuredAnswer):
            write_whole(files.response, json.dumps(answer.submitted(), indent=2).encode())
        evidence = Evidence.model_validate(observed["evidence"]) if observed else None
        try:
            found = grade(self.task, answer, evidence, trace, run.provenance["sites"], judge)
        except Exception as error:
            crash = CheckResult(check="grader", verdict=Verdict.ERROR, reason=explain(error))
            return Grade(verdict=Verdict.ERROR, checks=(crash,), grader=grader_version(self.task.edition))
        if found.verdict is Verdict.PASS and self._last(START).get("already_satisfied"):
            return found.model_copy(
                update={"verdict": _NO_CREDIT.verdict, "checks": (*found.checks, _NO_CREDIT)}
            )
        return found

    def _last(self, kind: str) -> Json:
        event = self.study.runs.last_event(self.recorder.run_id, kind)
        return event.data if event else {}

    def _finish(self, ending: Ending, reason: str, graded: Json, details: Json | None = None) -> Outcome:
        events = self.study.runs.events(self.recorder.run_id)
        result = {
            **self.extra_result,
            "ending": ending,
            "reason": reason or None,
            "sites": list(self.task.sites),
            "kind": self.task.kind.value,
            "template": self.task.template,
            "achievable": self.task.achievable,
            "possibly_affected": any(event.data.get("possibly_affected") for event in events),
            "already_satisfied": self._last(START).get("already_satisfied", False),
            **tally(events),
            **graded,
        }
        self.recorder.finish(STATUSES[ending], result, details)
        return Outcome(self.recorder.run_id, ending, graded["grade"], reason)
