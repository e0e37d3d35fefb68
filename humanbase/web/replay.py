"""A web attempt as a timeline, with a model's reasoning beside each of its steps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from humanbase.models.events import thoughts
from humanbase.reports.replay import Replay, describe_runs
from humanbase.web.attempt import Moment, artifacts, timeline
from humanbase.web.attempt.events import DRAFT, STEP
from sessions import Run, Study


@dataclass(frozen=True)
class WebStory:
    run: Run
    who: str
    setting: str
    ending: str
    moments: list[Moment]
    files: list[Path]


def read_web_story(study: Study, run: Run) -> WebStory:
    steps = iter(study.runs.events(run.id, STEP))
    moments: list[Moment] = []
    for kind, alike in groupby(timeline(study, run.id), key=lambda moment: moment.kind):
        for moment in list(alike)[:1] if kind == DRAFT else alike:
            if kind == STEP:
                moments += [replace(moment, kind="reasoning", text=text) for text in thoughts(next(steps))]
            moments.append(moment)
    kept = artifacts(study, run.id)
    files = [path for path in (kept.screenshot, kept.trace) if path.is_file()]
    (listed,) = describe_runs(study, [run])
    return WebStory(run, listed.who, listed.item, listed.ending, moments, files)


class WebReplay(Replay):
    def lines(self, study: Study, run: Run) -> Iterator[str]:
        story = read_web_story(study, run)
        yield from (f"{moment.seconds:7.1f} s  {moment.kind:<10}  {moment.text}" for moment in story.moments)
        yield from map(str, story.files)
