"""The one or two runs that a replay shows."""

from collections.abc import Sequence

from humanbase.errors import UserError
from humanbase.replay.cfo_story import Story, read_story
from humanbase.replay.web_story import WebStory, read_web_story
from sessions import Study


def read_stories(study: Study, run_ids: Sequence[str]) -> list[Story] | list[WebStory]:
    runs = [study.runs.get(run_id) for run_id in run_ids]
    if len({run.benchmark for run in runs}) > 1:
        raise UserError("One is a CFO run and the other a web attempt; name two of a kind, or only one.")
    if runs[0].benchmark == "cfo":
        return [read_story(study, run) for run in runs]
    return [read_web_story(study, run) for run in runs]
