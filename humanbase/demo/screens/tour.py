"""The five-minute tour, in a study that is thrown away afterwards."""

import asyncio
import tempfile
from pathlib import Path

from humanbase.cfo.screens.flow import play_run
from humanbase.demo.game import Game
from humanbase.demo.screens import chapters
from humanbase.demo.screens.watch import WatchPage
from humanbase.demo.showcase import make_showcase
from humanbase.tui.app import HumanbaseApp, run_app
from humanbase.web.result import WebResult
from sessions import Run, Study
from web_tasks.errors import WebTaskError

WEB_TASK = 1


class Tour:
    """Later parts are imported when they are reached, so that the first screen comes at once."""

    def __init__(self) -> None:
        self.report: Path | None = None

    def run(self) -> None:
        with (
            tempfile.TemporaryDirectory(prefix="humanbase-demo-", ignore_cleanup_errors=True) as folder,
            Study.create(folder) as study,
        ):
            run_app(study, self.flow)

    async def flow(self, app: HumanbaseApp) -> None:
        if not await app.push_screen_wait(chapters.welcome()):
            return
        await app.push_screen_wait(WatchPage(make_showcase(app.study)))
        game = Game(app.study)
        if (plays := await app.push_screen_wait(chapters.play(game.scenario))) is None:
            return
        if plays:
            await play_run(app, game.open())
        if await self._browse(app):
            await self._show_results(app, game)

    async def _browse(self, app: HumanbaseApp) -> bool:
        """False if the visitor left the tour."""
        from humanbase.web.screens.flow import do_tasks
        from web_tasks.browser.launch import require_display
        from web_tasks.suites import load_suite

        suite = load_suite("practice")
        try:
            require_display()
            if not (browses := await app.push_screen_wait(chapters.browse())):
                return browses is not None
            await do_tasks(app, app.study.players.guest(), suite, [suite.task(WEB_TASK)], "demo")
        except WebTaskError as error:
            return await app.push_screen_wait(chapters.no_browsing(str(error))) is not None
        return True

    async def _show_results(self, app: HumanbaseApp, game: Game) -> None:
        from humanbase.analysis.comparison import compare
        from humanbase.demo.screens.results import ResultsPage

        places = game.places()
        comparison = await asyncio.to_thread(lambda: compare(app.study, include=["demo"]))

        def save() -> Path:
            from humanbase.demo.save_report import save_report

            self.report = save_report(app.study, comparison)
            return self.report

        await app.push_screen_wait(
            ResultsPage(places, _web_attempt(app.study), comparison, save, can_open=_has_display())
        )


def _web_attempt(study: Study) -> Run | None:
    return next((run for run in study.runs.find(benchmark="web") if WebResult.of(run).grade), None)


def _has_display() -> bool:
    """Without one, the system's browser may be a text one that would fight the app for the terminal."""
    from web_tasks.browser.launch import require_display

    try:
        require_display()
    except WebTaskError:
        return False
    return True
