"""A person's web tasks from the instructions to the last rating."""

from collections.abc import Sequence

from humanbase.tui.app import HumanbaseApp
from humanbase.tui.presses import PressGuard
from humanbase.tui.screens import Screens
from humanbase.web.assigned import open_assigned_tasks
from humanbase.web.attempt import WebSession
from humanbase.web.drill import has_passed_drill
from humanbase.web.items import practice_tasks
from humanbase.web.judge import configured_judge
from humanbase.web.progress import remaining_tasks
from humanbase.web.screens.between import Backdrop
from humanbase.web.screens.drill import drill
from humanbase.web.screens.instructions import InstructionsPage
from humanbase.web.screens.sitting import Sitting
from humanbase.web.settings import WebSettings
from sessions import Player
from sessions.assignment import Part
from sessions.people import assigned_purpose
from sessions.runs import Purpose
from web_tasks.browser.windows import Layout
from web_tasks.suites import Suite, load_suite
from web_tasks.tasks import Edition, Task


class WebScreens(Screens):
    async def play(self, app: HumanbaseApp, player: Player, part: Part) -> bool:
        assigned = open_assigned_tasks(app.study, player, part)
        purpose, show_grades = assigned_purpose(player), WebSettings.of(app.study).show_grades
        return await do_tasks(
            app, player, assigned.suite, assigned.tasks, purpose, show_grades, assigned.time_limit
        )

    async def tutorial(self, app: HumanbaseApp, player: Player) -> bool:
        tasks = practice_tasks(app.study)[:1]
        return not tasks or await do_tasks(app, player, load_suite("practice"), tasks)

    async def practise(self, app: HumanbaseApp, offer: str) -> None:
        from humanbase.web.screens.practice import practise

        await practise(app)


async def do_tasks(
    app: HumanbaseApp,
    player: Player,
    suite: Suite,
    tasks: Sequence[Task],
    purpose: Purpose = "practice",
    show_grades: bool = True,
    time_limit: float | None = None,
    *,
    again: bool = False,
) -> bool:
    """Start at the first task not yet done, and say whether none is left. `time_limit` is seconds a task.

    With no display, browser or site address it raises `WebTaskError` before anything is shown.
    With `again`, a list that the player has finished starts over.
    """
    study = app.study
    session = WebSession(study, judge=configured_judge(study))
    try:
        await session.recover(player)
        remaining = remaining_tasks(study, player, suite, tasks, purpose, again=again)
        if not remaining:
            return True
        session.check_sites(player, suite, remaining)
        await session.start()
        session.prepare(suite)
        layout = await app.push_screen_wait(
            InstructionsPage(suite.edition, len(remaining), len(tasks), time_limit, _layout(app, player))
        )
        if layout is None:
            return False
        session.browser.layout = layout
        needs_drill = suite.edition is Edition.VERIFIED and not has_passed_drill(study, player)
        if needs_drill and not await drill(app, player):
            return False
        backdrop = Backdrop()
        await app.push_screen(backdrop)
        sitting = Sitting(
            app, session, backdrop, player, suite, tasks, remaining, purpose, show_grades, time_limit
        )
        app.press_guard = PressGuard(app, sitting.touch)
        await sitting.work_through()
        await app.pop_screen()
        return not remaining
    finally:
        app.press_guard = None
        await session.close(finish_resets=False)


def _layout(app: HumanbaseApp, player: Player) -> Layout:
    """Where the player last had the browser. At first, a wide terminal leaves no room beside it."""
    earlier = app.study.runs.find(player_id=player.id, benchmark="web")
    last = earlier[-1].provenance.get("window") if earlier else None
    return "beside" if last == "beside" or (last is None and app.size.width <= 80) else "companion"
