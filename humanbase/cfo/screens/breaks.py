"""The desk's own words for the menu, and the recap after a break."""

from datetime import UTC, datetime

from humanbase.cfo.screens.briefing import recap
from humanbase.cfo.screens.session import DeskSession
from humanbase.tui.breaks import REASONS, Menu, PausePage
from humanbase.tui.dialogs import MessageDialog

RECAP_AFTER_SECONDS = 60


def pause(session: DeskSession) -> None:
    began = datetime.now(UTC)
    if session.attempt(session.run.pause):
        session.app.push_screen(PausePage(session), lambda _: recap_if_long_since(session, began))


def recap_if_long_since(session: DeskSession, left_at: datetime) -> None:
    # By the wall clock, which alone keeps running while a laptop sleeps.
    if (datetime.now(UTC) - left_at).total_seconds() >= RECAP_AFTER_SECONDS:
        session.app.push_screen(RecapDialog("Where you were", recap(session.desk), "Back to the desk"))


class RecapDialog(MessageDialog):
    DEFAULT_CSS = "RecapDialog > #dialog { width: 80; }"


class DeskMenu(Menu):
    back_label = "Back to the desk"
    reasons = {"hopeless": "The company cannot be saved", **REASONS}
    give_up_warning = "The run ends here and counts as not survived. This cannot be undone."
