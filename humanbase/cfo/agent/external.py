"""The run of an outside program, whichever protocol it speaks."""

from collections.abc import Iterator
from contextlib import contextmanager

from humanbase.cfo.agent.batch import cfo_jobs
from humanbase.cfo.result import CfoResult
from humanbase.cfo.run import CfoRun
from humanbase.errors import UserError
from humanbase.models.errors import INTERRUPTED
from humanbase.run_data import Provenance
from sessions import Study
from sessions.runs import Purpose
from sessions.values import Json
from sim_core.units import money


@contextmanager
def external_run(
    study: Study, name: str, seed: int, scenario: str | None, purpose: Purpose, interface: str
) -> Iterator[CfoRun]:
    """The player's run on this seed, with its clock running. A seed is never played twice."""
    (job,) = cfo_jobs(study, scenario, [seed], purpose)
    player = study.players.ensure("external", name)
    with study.database.write():
        if done := job.done(study, player):
            raise UserError(
                f"{player.name} has already finished seed {seed} under these conditions (run {done.id}, "
                f"score {money(CfoResult.of(done).score)}); choose another seed or another player's name."
            )
        run = CfoRun.open(study, player, job.item, job.conditions, purpose, Provenance(interface=interface))
    run.start_clock()
    try:
        yield run
    except KeyboardInterrupt:
        raise UserError(INTERRUPTED) from None
    finally:
        run.close()


def opening(run: CfoRun) -> Json:
    """What a program is told before its first command."""
    return {"briefing": run.briefing, "observation": run.observation.model_dump(mode="json")}
