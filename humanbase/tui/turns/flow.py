"""An item from its opening to its last reply."""

from collections.abc import Sequence

from humanbase.participants.tutorials import TutorialEnding
from humanbase.participants.visit import open_next_item
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.breaks import ClockStoppedPage, NoticePage
from humanbase.tui.screens import Screens
from humanbase.tui.turns.instructions import BriefingPage, ReadyPage
from humanbase.tui.turns.notices import OpeningPage
from humanbase.tui.turns.pages import EndPage
from humanbase.tui.turns.replay import ReplayPage
from humanbase.tui.turns.screen import TurnScreen
from humanbase.tui.turns.session import TurnSession
from humanbase.tui.turns.tutorial import lesson, practice_run
from humanbase.turns.record import OPENED, Opening
from humanbase.turns.run import TurnRun
from sessions import Player, Run, Study
from sessions.people.assignment import Part
from sessions.people.coverage import ends_item, items_left
from sessions.record.recorder import CLOCK_STARTED


class TurnScreens(Screens):
    async def play(self, app: HumanbaseApp, player: Player, part: Part) -> bool:
        """By link, each call has a process of its own, so the items follow one another in this one."""
        study = app.study
        while items_left(study, player, part):
            run = open_next_item(study, player, part, TurnRun)
            number = len(part.items) - len(items_left(study, player, part)) + 1
            title = f"{self.benchmark.run_name.capitalize()} {number} of {len(part.items)}"
            await play_run(TurnSession(app, run, title))
            # After a fault the visit stops, so that an outage does not use up the other items.
            if not ends_item(study, study.runs.get(run.id)):
                return False
            if self.benchmark.debrief(study) == "after_each":
                break
        return True

    async def tutorial(self, app: HumanbaseApp, player: Player) -> bool:
        with practice_run(self.benchmark) as run:
            await play_run(TurnSession(app, run, "Practice", lesson))
            if run.status not in ("finished", "gave_up"):
                return False
            TutorialEnding(self.benchmark.name, run.status == "finished").add(app.study, player.id, player.id)
            return True

    async def replay(self, app: HumanbaseApp, runs: Sequence[Run]) -> None:
        await app.push_screen_wait(ReplayPage(app.study, runs))


class ReturnPage(NoticePage):
    heading = "Welcome back"
    start_label = "Carry on"

    def __init__(self, session: TurnSession) -> None:
        saved = "Everything is as you left it. The clock starts again when you carry on."
        super().__init__(session, session.title, saved)


async def play_run(session: TurnSession) -> None:
    app, run = session.app, session.run

    async def screens() -> None:
        depth = len(app.screen_stack)
        await app.push_screen(OpeningPage(session, session.title, session.run_name))
        await session.start()
        if not session.over.is_set():
            await app.close_screens_above(depth)
            await app.push_screen_wait(_first_page(session))
            await app.push_screen(TurnScreen(session))

    try:
        await session.show(screens())
    finally:
        await session.close()
    if run.status in ("finished", "timed_out"):
        await app.push_screen_wait(EndPage(session, _ending(session)))


def _first_page(session: TurnSession) -> ClockStoppedPage:
    study, run = session.run.study, session.run
    if study.runs.last_event(run.id, CLOCK_STARTED):
        return ReturnPage(session)
    read = _last_read(study, study.runs.get(run.id))
    if read == session.briefing or not session.briefing.strip():
        return ReadyPage(session)
    return BriefingPage(session, changed=bool(read))


def _last_read(study: Study, run: Run) -> str | None:
    """The instructions of the latest item that this person has begun."""
    for earlier in reversed(study.runs.find(player_id=run.player_id, benchmark=run.benchmark)):
        opened = study.runs.last_event(earlier.id, OPENED)
        if opened and study.runs.last_event(earlier.id, CLOCK_STARTED):
            return Opening.read(opened.data).briefing
    return None


def _ending(session: TurnSession) -> str:
    if session.guided:
        return "That was practice, and does not count. You now know the screen."
    over = f"This {session.run_name} is over, and it is saved."
    if session.run.status == "finished":
        return over
    return (
        f"{'You have used all your steps' if session.run.steps_left == 0 else 'The time has run out'}. {over}"
    )
