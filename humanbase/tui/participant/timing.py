"""Count a participant's time outside runs, on whatever screen they spend it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from humanbase.tui.app import HumanbaseApp
from sessions import Player
from sessions.clock import HEARTBEAT_SECONDS
from sessions.errors import StorageError
from sessions.hours import Sitting

# The screen stands still while a tick waits for another program's lock.
_PATIENCE_SECONDS = 0.3


@contextmanager
def timed(app: HumanbaseApp, player: Player) -> Iterator[Sitting]:
    sitting = Sitting(app.study, player)
    last_seen = _signs_of_life(app)

    def tick() -> None:
        nonlocal last_seen
        # A full disk is reported by whatever the person does next, and the seconds are kept until then.
        with suppress(StorageError), app.study.database.waiting_at_most(_PATIENCE_SECONDS):
            if (seen := _signs_of_life(app)) != last_seen:
                last_seen = seen
                sitting.touch()
            sitting.tick()

    timer = app.set_interval(HEARTBEAT_SECONDS, tick)
    try:
        yield sitting
    finally:
        timer.stop()
        with suppress(StorageError), app.study.database.waiting_at_most(HEARTBEAT_SECONDS):
            sitting.save()


def _signs_of_life(app: HumanbaseApp) -> list[object]:
    focused = [screen.focused for screen in app.screen_stack if screen.focused]
    return [app.mouse_position, *((one, one.scroll_y, getattr(one, "selection", None)) for one in focused)]
