"""Record the runs of scripted policies."""

import contextlib

from humanbase.cfo.record import Setting, as_stored, summary
from sessions import Run, Study
from sessions.recorder import Recorder
from sessions.runs import Purpose
from sessions.values import Json
from sim_core.errors import SimulationError
from sim_core.policies import get_policy, policy_exchanges

REFERENCE_POLICIES = ("never", "equity-greedy", "equity-max", "prudent")


def play_policy(
    study: Study, name: str, seed: int, conditions: Setting | Json, purpose: Purpose = "scored"
) -> Run:
    """The policy's finished run on this seed, played now unless the record already has it.

    Nobody is shown its replies, so the whole run is one commit, and it takes no time on the clock.
    """
    policy = get_policy(name)
    setting = Setting.of(conditions)
    player = study.players.ensure("policy", name)

    def finished() -> list[Run]:
        return study.runs.find(
            player_id=player.id,
            item=str(seed),
            conditions=setting.stored.hash,
            purpose=purpose,
            status="finished",
        )

    if known := finished():
        return known[0]
    episode = setting.rules.episode(seed)
    exchanges = [as_stored(exchange) for exchange in policy_exchanges(policy, episode)]
    truth = episode.truth()
    with study.database.write():
        if known := finished():
            return known[0]
        run = study.start_run(player, str(seed), setting.stored, purpose)
        recorder = Recorder(study.database, run.id)
        recorder.add_commands(1, exchanges)
        recorder.finish("finished", summary(truth).stored(), truth.model_dump_json())
        return study.runs.get(run.id)


def play_references(study: Study, seed: int, setting: Setting, purpose: Purpose) -> None:
    """Put the scripted policies that set the scale beside a person's run."""
    for name in REFERENCE_POLICIES:
        # A study's own scenario may forbid what a policy does, which must not cost the person their run.
        with contextlib.suppress(SimulationError):
            play_policy(study, name, seed, setting, purpose)
