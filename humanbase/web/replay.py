"""A web attempt as a timeline, with a model's reasoning beside each of its steps."""

from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from humanbase.analysis.standing import Rulings
from humanbase.models.events import thoughts
from humanbase.reports.replay import ending, what, who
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
    return WebStory(
        run,
        who(study.players.get(run.player_id)),
        f"{study.runs.conditions(run.conditions).label} {what(run)}",
        ending(run, Rulings.of(study).grade(run)),
        moments,
        [path for path in (kept.screenshot, kept.trace) if path.is_file()],
    )
