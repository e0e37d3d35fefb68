"""Which CFO run a person gets when they practise or take the tutorial."""

from humanbase.participants.items import practice_seed
from humanbase.runs.cfo import CfoRun, open_cfo_run
from humanbase.runs.scenarios import cfo_conditions, study_scenario
from sessions import Player, Run, Study
from sessions.runs import Purpose
from sim_core import conditions, load_scenario

_TUTORIAL = "tutorial"


def practice_run(study: Study, seed: int | None, scenario: str | None) -> CfoRun:
    """The guest's latest open run that fits what was named, or else a new one."""
    guest = study.players.guest()
    # By name, since importing a market changes the conditions and must not strand an open run.
    name = None if seed is None and scenario is None else study_scenario(study, scenario).name
    for run in _open_runs(study, guest, "practice", tutorial=False):
        played = study.runs.conditions(run.conditions).data["scenario"]["name"]
        if seed in (None, int(run.item)) and name in (None, played):
            return CfoRun(study, run.id)
    chosen = practice_seed(study) if seed is None else seed
    return open_cfo_run(study, guest, chosen, cfo_conditions(study, scenario), "practice")


def tutorial_run(study: Study, player: Player, purpose: Purpose) -> CfoRun:
    for run in _open_runs(study, player, purpose, tutorial=True):
        return CfoRun(study, run.id)
    practice = load_scenario("practice")
    # A study that keeps its score back must not give it away in training.
    disclose = practice.disclose.model_copy(update={"score": study_scenario(study, None).disclose.score})
    setting = conditions(practice.model_copy(update={"disclose": disclose}), None)
    return open_cfo_run(study, player, practice_seed(study), setting, purpose, provenance={_TUTORIAL: True})


def _open_runs(study: Study, player: Player, purpose: Purpose, *, tutorial: bool) -> list[Run]:
    """The one played last comes first."""
    runs = study.runs.find(player_id=player.id, benchmark="cfo", purpose=purpose, status="open")
    fitting = [run for run in runs if run.provenance.get(_TUTORIAL, False) == tutorial]
    return sorted(fitting, key=lambda run: (run.last_seen_at, run.ordinal), reverse=True)
