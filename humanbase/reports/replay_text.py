"""The list of runs, and a run's story, as plain text for a pipe or a file."""

from collections.abc import Iterator, Sequence

from humanbase.cfo.replay import Story, read_story
from humanbase.errors import UserError
from humanbase.formats import printable
from humanbase.reports.replay import HEADINGS, Listed, what
from humanbase.web.replay import WebStory, read_web_story
from sessions import Study
from sim_core.units import date_label, money


def listing_lines(listed: Sequence[Listed]) -> Iterator[str]:
    rows = [HEADINGS, *(entry.cells for entry in listed)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield printable("  ".join(map(str.ljust, row, widths)).rstrip())


def story_lines(story: Story | WebStory) -> Iterator[str]:
    return map(printable, _cfo_lines(story) if isinstance(story, Story) else _web_lines(story))


def _cfo_lines(story: Story) -> Iterator[str]:
    yield f"Run {story.run.id}: {story.who}; {story.setting}, {what(story.run)}; {story.ending}"
    cash, label = story.cash, "true cash" if story.truth else "known cash"
    for number, month in enumerate(story.months, start=1):
        balance = f": {label} {money(cash[number])}" if number in cash else ""
        yield f"Month {number} ({date_label(number)}){balance}"
        for entry in month.entries:
            mark = "  | " if entry.kind == "reasoning" else "  "
            yield from (mark + line for line in entry.text.splitlines())


def _web_lines(story: WebStory) -> Iterator[str]:
    yield f"Run {story.run.id}: {story.who}; {story.setting}; {story.ending}"
    for moment in story.moments:
        yield f"{moment.seconds:7.1f} s  {moment.kind:<10}  {moment.text}"
    yield from map(str, story.files)


def read_stories(study: Study, run_ids: Sequence[str]) -> list[Story] | list[WebStory]:
    runs = [study.runs.get(run_id) for run_id in run_ids]
    if len({run.benchmark for run in runs}) > 1:
        raise UserError("One is a CFO run and the other a web attempt; name two of a kind, or only one.")
    if runs[0].benchmark == "cfo":
        return [read_story(study, run) for run in runs]
    return [read_web_story(study, run) for run in runs]
