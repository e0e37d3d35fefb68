"""The briefing of the practice run that is about to start, found without pydantic or the engine.

Loading those two takes as long as starting the app, so it is done while the person reads.
"""

import tomllib

from humanbase.cfo.market.frozen import frozen_market
from sessions import Study, StudyError
from sessions.assignment import parts_assigned
from sessions.files import read_text
from sessions.study import PROTOCOL_FILE
from sim_core.built_in import SCENARIOS, built_in_briefing

# tomllib takes memory by the square of a dotted key's length, and the protocol's reader guards against that.
_LARGEST_PROTOCOL = 20_000
_MOST_DOTS = 1_000


def coming_briefing(study: Study, scenario: str | None) -> str | None:
    """None if a run may be resumed, if practice may need a warning, or if a scenario file must be checked."""
    guest = study.players.guest()
    if study.runs.find(player_id=guest.id, benchmark="cfo", status="open") or parts_assigned(study, "cfo"):
        return None
    name = _protocol_scenario(study) if scenario is None else scenario
    return built_in_briefing(name, frozen_market(study) or ()) if name in SCENARIOS else None


def _protocol_scenario(study: Study) -> str:
    """Empty for a protocol that is unusual in any way. Opening the run then says what is wrong with it."""
    try:
        text = read_text(study.folder / PROTOCOL_FILE, _LARGEST_PROTOCOL)
        table = tomllib.loads(text).get("cfo", {}) if text.count(".") <= _MOST_DOTS else None
    except (StudyError, ValueError, RecursionError):
        return ""
    return str(table.get("scenario", SCENARIOS[0])) if isinstance(table, dict) else ""
