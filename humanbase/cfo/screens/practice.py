"""`play` without a code: a guest's practice run. The engine is imported once the briefing can be read."""

import asyncio
from importlib import import_module

from humanbase.cfo.coming_briefing import coming_briefing
from humanbase.cfo.screens.briefing import BriefingPage
from humanbase.tui.app import HumanbaseApp, run_app
from sessions import Study

SAVED = "Every step is saved. Run the same command to carry on."


def run_practice(study: Study, seed: int | None, scenario: str | None, *, guided: bool) -> str:
    """Returns a line for the terminal, once the app has closed."""
    flow = _take_tutorial if guided else lambda app: _brief_and_practise(app, seed, scenario)
    return str(run_app(study, flow) or SAVED)


async def _take_tutorial(app: HumanbaseApp) -> str:
    from humanbase.cfo.screens.flow import tutorial

    done = await tutorial(app, app.study.players.guest())
    return "The tutorial is over. `humanbase play` starts a full run." if done else SAVED


async def _brief_and_practise(app: HumanbaseApp, seed: int | None, scenario: str | None) -> str:
    if (text := coming_briefing(app.study, scenario)) is None:
        return await practise(app, seed, scenario)
    page, drawn = BriefingPage(None, text), asyncio.Event()
    await page.show(app)
    page.call_after_refresh(drawn.set)
    await drawn.wait()
    # In a thread, so that the page answers keys meanwhile.
    await asyncio.to_thread(import_module, "humanbase.cfo.screens.flow")
    return await practise(app, seed, scenario, page)


async def practise(
    app: HumanbaseApp, seed: int | None, scenario: str | None, shown: BriefingPage | None = None
) -> str:
    from humanbase.cfo.practice import open_practice_run, practice_run, spoiler_warning
    from humanbase.cfo.screens.flow import LEFT, play_run
    from humanbase.tui.dialogs import ConfirmDialog

    run = open_practice_run(app.study, seed, scenario)
    if run is None:
        if warning := spoiler_warning(app.study, seed, scenario):
            asking = ConfirmDialog("This is scored here", warning, yes="Practise anyway", no="Go back")
            if not await app.push_screen_wait(asking):
                return "No run was started. `humanbase play --scenario practice` spoils nothing."
        run = practice_run(app.study, seed, scenario)
    if await play_run(app, run, shown=shown) == LEFT:
        return SAVED
    return f"Run {run.id} (seed {run.seed}) is saved. `humanbase compare --include practice` shows it."
