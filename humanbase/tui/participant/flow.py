"""Lead a participant from step to step until they finish or stop."""

from humanbase.errors import is_explained
from humanbase.participants.journey import BENCHMARKS, WITHDRAWN, Journey, Step
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.participant.endings import caption, contact, last_page
from humanbase.tui.participant.page import NEXT, STOP, StepPage
from humanbase.tui.participant.steps import Steps
from humanbase.tui.participant.timing import timed
from sessions import Player
from sessions.coverage import items_left
from web_tasks.errors import WebTaskError

_CFO_FIRST = "cfo_first"
_UNPAID = ("consent", "complete", "elsewhere", "released", "screened_out")


async def take_part(app: HumanbaseApp, player: Player, only: str | None = None, served: bool = False) -> None:
    here = [name for name in BENCHMARKS if only in (None, name) and not (served and name == "web")]
    journey = Journey(app.study, player, here)
    while True:
        try:
            page = last_page(journey, await _advance(app, journey), served)
        except Exception as error:
            if not is_explained(error):
                raise
            page = _problem_page(journey, error, offer_cfo=isinstance(error, WebTaskError) and "cfo" in here)
        button = await app.push_screen_wait(page)
        if button == STOP:
            return
        if button == _CFO_FIRST:
            journey = Journey(app.study, player, ["cfo"])


async def _advance(app: HumanbaseApp, journey: Journey) -> Step:
    """Take steps for as long as the person goes on, and return the one at which they stand."""
    steps = Steps(app, journey)
    with timed(app, journey.player) as sitting:
        while True:
            step = journey.next_step()
            if step.stage == "complete":
                journey.finish(step)
            if step.stage not in _UNPAID:
                sitting.begin()
            went_on = await steps.take(step)
            sitting.touch()
            if not went_on:
                return step


def _problem_page(journey: Journey, error: Exception, *, offer_cfo: bool) -> StepPage:
    if journey.study.players.find(journey.player.id) is None:
        return StepPage("withdrawn", caption(journey), "Thank you", WITHDRAWN, buttons={STOP: "Close"})
    buttons = {NEXT: "Try again"}
    cfo = [part for part in journey.parts if part.benchmark == "cfo"]
    if offer_cfo and any(items_left(journey.study, journey.player, part) for part in cfo):
        buttons[_CFO_FIRST] = "Do the CFO part first"
    return StepPage(
        "problem",
        caption(journey),
        "This cannot go on just now",
        str(error),
        "It is no fault of yours, and it does not count against you.",
        contact(journey),
        buttons={**buttons, STOP: "Close"},
    )
