"""From the list of runs to a replay, and back."""

from collections.abc import Sequence

from humanbase.replay.cfo_story import Story
from humanbase.replay.labels import Listed
from humanbase.replay.stories import read_stories
from humanbase.replay.web_story import WebStory
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.replay.cfo_page import ReplayPage
from humanbase.tui.replay.picker import PickerPage
from humanbase.tui.replay.web_page import TimelinePage


async def replay(app: HumanbaseApp, stories: Sequence[Story | WebStory]) -> None:
    if runs := [story for story in stories if isinstance(story, Story)]:
        await app.push_screen_wait(ReplayPage(runs))
    else:
        await app.push_screen_wait(TimelinePage([story for story in stories if isinstance(story, WebStory)]))


async def choose_and_replay(app: HumanbaseApp, listed: Sequence[Listed]) -> None:
    async def show(run_ids: list[str]) -> None:
        await replay(app, read_stories(app.study, run_ids))

    await app.push_screen_wait(PickerPage(listed, show))
