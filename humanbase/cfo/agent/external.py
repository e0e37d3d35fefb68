"""The run of an outside program, whichever protocol it speaks."""

from collections.abc import Iterator
from contextlib import contextmanager

from humanbase.cfo.agent.jobs import CfoJob
from humanbase.cfo.run import CfoRun, open_cfo_run
from humanbase.errors import UserError
from humanbase.models.errors import INTERRUPTED
from humanbase.run_data import Provenance
from sessions import Study
from sessions.values import Json
from sim_core.units import money


@contextmanager
def external_run(study: Study, name: str, job: CfoJob, interface: str) -> Iterator[CfoRun]:
    """The player's run on this seed, with its clock running. A seed is never played twice."""
    player = study.players.ensure("external", name)
    with study.database.write():
        if done := job.find_run(study, player, "finished"):
            raise UserError(
                f"{player.name} has already finished seed {job.seed} under these conditions (run {done.id}, "
                f"score {money(done.result['score'])}); choose another seed or another player's name."
            )
        run = open_cfo_run(
            study, player, job.seed, job.setting, job.purpose, provenance=Provenance(interface=interface)
        )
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
