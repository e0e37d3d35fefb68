"""An invited person's way through the study, from consent to the completion code."""

from functools import partial

from humanbase.tui.app import Flow, HumanbaseApp, run_app
from humanbase.tui.participant.flow import take_part
from sessions import Player, Study
from sessions.codes import require_participant

__all__ = ["participant_app", "run_participant", "take_part"]


def run_participant(
    study: Study, player_or_code: Player | str, *, only: str | None = None, served: bool = False
) -> None:
    """Lead one person on from where they stopped. `served` is for a web browser, which has no web tasks."""
    run_app(study, _flow(study, player_or_code, only, served))


def participant_app(
    study: Study, player_or_code: Player | str, *, only: str | None = None, served: bool = False
) -> HumanbaseApp:
    return HumanbaseApp(study, _flow(study, player_or_code, only, served))


def _flow(study: Study, who: Player | str, only: str | None, served: bool) -> Flow:
    player = require_participant(study, who) if isinstance(who, str) else who
    return partial(take_part, player=player, only=only, served=served)
