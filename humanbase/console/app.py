"""Opening the console."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from humanbase.console.context import Context
from humanbase.console.invitations import hand_over
from humanbase.console.screen import ConsoleScreen
from humanbase.console.setup import set_up
from humanbase.console.widgets import Handler
from humanbase.errors import UserError
from humanbase.tui.app import HumanbaseApp, run_app
from sessions import Study
from sessions.copies.pack_mark import is_pack
from sessions.people.reviews import Reviewer

_STYLES = Path(__file__).with_name("console.tcss")


def run_console(study: Study, reviewer: str | None) -> None:
    _check(study, reviewer)
    run_app(study, partial(console, reviewer=reviewer))


def run_setup(folder: Path, nearby: list[Path], reviewer: str | None) -> Path | None:
    """Returns the folder of the study that was made or chosen."""
    # The app needs a study from its start.
    with TemporaryDirectory() as scratch, Study.create(scratch) as stand_in:
        opened = run_app(stand_in, partial(new_study, folder=folder, nearby=nearby, reviewer=reviewer))
    return opened if isinstance(opened, Path) else None


async def console(app: HumanbaseApp, reviewer: str | None = None) -> None:
    app.stylesheet.read(_STYLES)
    await _open(Context(app, reviewer))


async def new_study(
    app: HumanbaseApp, folder: Path, nearby: list[Path] | None = None, reviewer: str | None = None
) -> Path | None:
    app.stylesheet.read(_STYLES)
    if (made := await set_up(app, folder, nearby or [])) is None:
        return None
    app.study, answers = made
    with app.study:
        context = Context(app, reviewer)
        await _open(context, partial(hand_over, context, answers) if answers else None)
    return app.study.folder


async def _open(context: Context, first: Handler | None = None) -> None:
    _check(context.app.study, context.reviewer_name)
    await context.ask(ConsoleScreen(context, first))


def _check(study: Study, reviewer: str | None) -> None:
    if is_pack(study):
        raise UserError(
            "This folder is a participant's copy, which has no console; run `humanbase` to take part."
        )
    if reviewer is not None:
        Reviewer(study, reviewer)
