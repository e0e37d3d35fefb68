"""A run from its briefing to its debrief."""

from collections.abc import Sequence
from datetime import datetime

from textual.content import Content

from humanbase.cfo.assigned import open_assigned_run
from humanbase.cfo.debrief import read_debrief
from humanbase.cfo.practice import open_practice_run, practice_run, spoiler_warning, tutorial_run
from humanbase.cfo.replay import read_story
from humanbase.cfo.run import CfoRun
from humanbase.cfo.screens.breaks import recap_if_long_since
from humanbase.cfo.screens.briefing import BriefingPage, ReturnPage
from humanbase.cfo.screens.debrief import DebriefPage, OutcomePage
from humanbase.cfo.screens.debrief_text import outcome, verdict
from humanbase.cfo.screens.replay_page import ReplayPage
from humanbase.cfo.screens.screen import DeskScreen
from humanbase.cfo.screens.session import DeskSession
from humanbase.cfo.screens.tutorial import WelcomePage
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.breaks import ClockStoppedPage
from humanbase.tui.dialogs import ConfirmDialog
from humanbase.tui.screens import Screens
from sessions import Player, Run
from sessions.people.assignment import Part
from sessions.record.runs import Purpose

LEFT = "left"
SAVED = "Every step is saved. Run the same command to carry on."


class CfoScreens(Screens):
    async def play(self, app: HumanbaseApp, player: Player, part: Part) -> bool:
        return await play_run(app, open_assigned_run(app.study, player, part), debrief=False) != LEFT

    async def tutorial(self, app: HumanbaseApp, player: Player) -> bool:
        tried = app.study.runs.find(player_id=player.id, benchmark=self.benchmark.name, purpose="practice")
        return any(run.status != "open" for run in tried) or await tutorial(app, player)

    async def debrief(self, app: HumanbaseApp, run: Run) -> None:
        await show_debrief(app, run.id)

    async def replay(self, app: HumanbaseApp, runs: Sequence[Run]) -> None:
        await app.push_screen_wait(ReplayPage([read_story(app.study, run) for run in runs]))

    async def practise(self, app: HumanbaseApp, offer: str) -> None:
        if offer == "practice":
            await tutorial(app, app.study.players.guest())
        else:
            await practise(app, None, offer)


async def practise(app: HumanbaseApp, seed: int | None, scenario: str | None) -> str:
    run = open_practice_run(app.study, seed, scenario)
    if run is None:
        if warning := spoiler_warning(app.study, seed, scenario):
            asking = ConfirmDialog("This is scored here", warning, yes="Practise anyway", no="Go back")
            if not await app.push_screen_wait(asking):
                return "No run was started. `humanbase play --tutorial` spoils nothing."
        run = practice_run(app.study, seed, scenario)
    if await play_run(app, run) == LEFT:
        return SAVED
    return f"Run {run.id} (seed {run.seed}) is saved. `humanbase compare --include practice` shows it."


async def play_run(app: HumanbaseApp, run: CfoRun, debrief: bool = True) -> str:
    """Returns the run's status, or "left" if it is still open."""
    session = DeskSession(app, run)
    first_page = ReturnPage(session) if run.resumed else BriefingPage(session)
    status = await _work_at_desk(session, first_page)
    if status == LEFT:
        return status
    if debrief:
        await show_debrief(app, run.id)
    else:
        await app.push_screen_wait(OutcomePage("The run has ended", outcome(app.study.runs.get(run.id))))
    return status


async def tutorial(app: HumanbaseApp, player: Player, purpose: Purpose = "practice") -> bool:
    """Whether the person came to its end or chose to skip the rest, rather than stopping for now."""
    run = tutorial_run(app.study, player, purpose)
    session = DeskSession(app, run, guided=True)
    status = await _work_at_desk(session, WelcomePage(session))
    if status == "finished":
        closing = "\n\nThat was practice, and does not count. You now know the desk."
        text = Content.assemble(verdict(app.study.runs.get(run.id)), closing)
        await app.push_screen_wait(OutcomePage("The tutorial is over", text))
    return status != LEFT


async def show_debrief(app: HumanbaseApp, run_id: str) -> None:
    if debrief := read_debrief(app.study, run_id):
        await app.push_screen_wait(DebriefPage(debrief))


async def _work_at_desk(session: DeskSession, first_page: ClockStoppedPage) -> str:
    app = session.app
    left_at = datetime.fromisoformat(app.study.runs.get(session.run.id).last_seen_at)

    def open_desk(_: None) -> None:
        if not session.over.is_set():
            app.push_screen(DeskScreen(session))
            if isinstance(first_page, ReturnPage):
                recap_if_long_since(session, left_at)

    async def begin() -> None:
        await app.push_screen(first_page, open_desk)

    await session.show(begin())
    return LEFT if session.run.status == "open" else session.run.status
