"""A colleague's link: the study's progress in numbers, and the blind review queue."""

import asyncio
from collections import Counter
from collections.abc import Callable
from urllib.parse import quote

from aiohttp import web

from humanbase.benchmark.review import review_of
from humanbase.coordination import decisions, flags
from humanbase.coordination.status import study_status
from humanbase.errors import explain
from humanbase.reports.replay_page import replay_page
from humanbase.serve.gate import Gate
from humanbase.serve.html import render_template
from humanbase.serve.site import html_response, read_form
from sessions import Run, Study, StudyError
from sessions.people.reviews import Reviewer, opinions
from sessions.people.rulings import MAX_REASON_LENGTH, GradeRuling
from sessions.record.runs import item_order

_VERDICTS = {"pass": "Pass", "fail": "Fail", "error": "Site's fault"}
_STATES = {"not_started": "Not started", "taking_part": "Taking part", "complete": "Finished"}
_NOT_SAVED = "That answer no longer needs your review, so this verdict was not saved."


class Colleagues:
    def __init__(self, study: Study, gate: Gate, say: Callable[[str], None]) -> None:
        self._folder, self._gate, self._say = study.folder, gate, say

    async def show(self, request: web.Request) -> web.Response:
        name, wanted = self._admit(request), request.query.get("answer")

        def page(reviewer: Reviewer) -> web.Response:
            queue = _queue(reviewer)
            if wanted is None:
                return _overview(reviewer, queue, "Your verdict is saved." * ("saved" in request.query))
            if run := next((run for run in queue if run.id == wanted), None):
                return _case(reviewer, run)
            return _overview(reviewer, queue, "That answer does not need your review.", 404)

        return await self._as_reviewer(name, page)

    async def rule(self, request: web.Request) -> web.Response:
        name = self._admit(request)
        run_id, verdict, reason = await read_form(request)
        if verdict not in _VERDICTS:
            raise web.HTTPBadRequest(text="Your verdict could not be read. Open your link again.")

        def save(reviewer: Reviewer) -> web.Response:
            run = next((run for run in _queue(reviewer) if run.id == run_id), None)
            try:
                is_saved = run is not None and _rule_if_needed(reviewer, run, verdict, reason)
            except StudyError as error:
                assert run
                return _case(reviewer, run, reason, str(error))
            if not (is_saved or _repeats_own_verdict(reviewer, run_id, verdict)):
                return _overview(reviewer, _queue(reviewer), _NOT_SAVED, 409)
            link = quote(request.match_info["code"], safe="")
            return web.Response(status=303, headers={"Location": f"{link}?saved"})

        return await self._as_reviewer(name, save)

    def _admit(self, request: web.Request) -> str:
        return self._gate.admit_colleague(request, request.match_info["code"])

    async def _as_reviewer(self, name: str, work: Callable[[Reviewer], web.Response]) -> web.Response:
        """The study is opened afresh, so that an edit to `reviewers` holds at once."""

        def opened() -> web.Response:
            with Study(self._folder) as study:
                return work(Reviewer(study, name))

        try:
            return await asyncio.to_thread(opened)
        except Exception as error:
            self._say(f"A colleague's page failed: {explain(error)}")
            raise web.HTTPServiceUnavailable(text="This page cannot be shown right now.") from None


def _queue(reviewer: Reviewer) -> list[Run]:
    """By item and then by random id, so that the order says nothing about who answered."""
    study = reviewer.study
    run_ids = reviewer.queue({run.id for run in flags.awaiting_review(study)})
    return sorted(map(study.runs.get, run_ids), key=lambda run: (run.benchmark, item_order(run.item), run.id))


def _rule_if_needed(reviewer: Reviewer, run: Run, verdict: str, reason: str) -> bool:
    """A colleague never overrules someone who was a moment quicker."""
    study = reviewer.study
    with study.database.write():
        is_needed = run.id in reviewer.queue({run.id} if flags.awaits_review(study, run) else set())
        if is_needed:
            decisions.grade(reviewer, run, verdict, reason)
    return is_needed


def _repeats_own_verdict(reviewer: Reviewer, run_id: str, verdict: str) -> bool:
    """As a double click does."""
    study = reviewer.study
    given = [(one.by, one.grade) for one in opinions(study).get(run_id, [])]
    given += [(one.by, one.grade) for one in GradeRuling.history(study, run_id)]
    return (reviewer.name, verdict) in given


def _overview(reviewer: Reviewer, queue: list[Run], message: str, status: int = 200) -> web.Response:
    now = study_status(reviewer.study)
    states = Counter(_STATES.get(person.state, "Ended early") for person in now.people)
    progress = {label: f"{states[label]:,}" for label in (*_STATES.values(), "Ended early")}
    progress["Waiting for room"] = f"{len(now.queue):,}"
    if now.places:
        progress["Places taken"] = f"{now.places.taken:,} of {now.places.total:,}"
    done = sum(person.items_done for person in now.people)
    progress["Items done"] = f"{done:,} of {sum(person.items_assigned for person in now.people):,}"
    answers = {run.id: decisions.item_words(run) for run in queue}
    return _page(reviewer, "colleague.html", status, progress=progress, answers=answers, message=message)


def _case(reviewer: Reviewer, run: Run, reason: str = "", problem: str = "") -> web.Response:
    study = reviewer.study
    return _page(
        reviewer,
        "review.html",
        400 if problem else 200,
        run_id=run.id,
        sections=review_of(run).sections(study, run, reviewer),
        filmstrip=replay_page(study, [run], blind=True),
        verdicts=_VERDICTS,
        needs_reason=not flags.awaits_review(study, run),
        longest_reason=MAX_REASON_LENGTH,
        reason=reason,
        problem=problem,
    )


def _page(reviewer: Reviewer, template: str, status: int, **facts: object) -> web.Response:
    text = render_template(template, title=reviewer.study.protocol.title, name=reviewer.name, **facts)
    return html_response(text.encode(errors="replace").decode(), status)
