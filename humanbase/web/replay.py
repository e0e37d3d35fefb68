"""A web attempt as a timeline, with a model's reasoning beside each of its steps."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from humanbase.models.events import thoughts
from humanbase.reports.replay import Film, Replay, describe_runs
from humanbase.web.attempt import Moment, artifacts, timeline
from humanbase.web.attempt.events import DRAFT, STEP, StepEvent
from humanbase.web.attempt.steps import read_steps
from sessions import Run, Study

_ENDINGS = ("answer", "give_up", "end")


@dataclass(frozen=True)
class WebStory:
    run: Run
    who: str
    setting: str
    ending: str
    moments: list[Moment]
    files: list[Path]


def read_web_story(study: Study, run: Run) -> WebStory:
    replies, taken = iter(study.runs.events(run.id, STEP)), read_steps(study, run.id)
    moments: list[Moment] = []
    for kind, alike in groupby(timeline(study, run.id), key=lambda moment: moment.kind):
        for moment in list(alike)[:1] if kind == DRAFT else alike:
            said_better = kind in ("click", "typing")
            if kind == STEP:
                reply = next(replies)
                moments += [replace(moment, kind="reasoning", text=text) for text in thoughts(reply)]
                # A reply without a command made no step, and says why.
                said_better = isinstance(StepEvent.read(reply.data).action, dict)
            if not (taken and said_better):
                moments.append(moment)
    steps = [
        Moment(one.seconds, STEP, one.step.describe(), one.step.tab)
        for one in taken
        if one.step.action not in _ENDINGS
    ]
    moments = list(heapq.merge(moments, steps, key=lambda moment: moment.seconds))
    kept = artifacts(study, run.id)
    files = [path for path in (kept.screenshot, kept.trace) if path.is_file()]
    (listed,) = describe_runs(study, [run])
    return WebStory(run, listed.who, listed.item, listed.ending, moments, files)


class WebReplay(Replay):
    def lines(self, study: Study, run: Run) -> Iterator[str]:
        story = read_web_story(study, run)
        yield from (f"{moment.seconds:7.1f} s  {moment.kind:<10}  {moment.text}" for moment in story.moments)
        yield from map(str, story.files)

    def film(self, study: Study, run: Run) -> Film:
        from humanbase.web.filmstrip import filmstrip

        return filmstrip(study, run, read_web_story(study, run).moments)
