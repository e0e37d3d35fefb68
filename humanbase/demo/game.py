"""The visitor's short game, and where it leaves them among the scripted policies."""

from dataclasses import dataclass

from humanbase.cfo.policies import REFERENCE_POLICIES, play_policy
from humanbase.cfo.practice import practice_seed
from humanbase.cfo.record import CfoConditions
from humanbase.cfo.result import CfoResult
from humanbase.cfo.run import CfoRun, open_cfo_run
from sessions import Run, Study
from sim_core import conditions, load_scenario


@dataclass(frozen=True)
class Place:
    """`policy` is None for the visitor."""

    policy: str | None
    run: Run

    @property
    def result(self) -> CfoResult:
        return CfoResult.of(self.run)


class Game:
    def __init__(self, study: Study) -> None:
        self._study = study
        self.scenario = load_scenario("practice")
        self._setting = CfoConditions.of(conditions(self.scenario, None))
        self._seed = practice_seed(study)

    def open(self) -> CfoRun:
        return open_cfo_run(self._study, self._study.players.guest(), self._seed, self._setting, "demo")

    def visitors_run(self) -> Run | None:
        """None unless they played to an end."""
        runs = self._study.runs.find(player_id=self._study.players.guest().id, benchmark="cfo")
        return next((run for run in runs if run.status != "open"), None)

    def places(self) -> list[Place]:
        """Best score first, all on the visitor's seed."""
        places = [
            Place(name, play_policy(self._study, name, self._seed, self._setting, "demo"))
            for name in REFERENCE_POLICIES
        ]
        if run := self.visitors_run():
            places.insert(0, Place(None, run))
        return sorted(places, key=lambda place: -place.result.score)
