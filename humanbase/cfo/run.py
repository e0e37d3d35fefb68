"""An open CFO run. A month takes no time to work out, so commands are carried out at once."""

from collections.abc import Callable, Mapping

import sim_core
from humanbase.benchmark.run_data import Provenance, ReplayError, Result
from humanbase.cfo.conditions import CfoConditions, stored_conditions
from humanbase.cfo.environment import CfoEnvironment
from humanbase.cfo.policies import final_result, play_references
from humanbase.cfo.record import Exchange
from humanbase.cfo.repeat import REPEAT, Repeat
from humanbase.cfo.result import CfoResult
from humanbase.cfo.settings import CfoSettings
from humanbase.cfo.show_desk import DESK_SHOWN, DeskShown, asks_for_desk, look, parse_show_desk
from humanbase.turns.base_run import ENDED, BaseTurnRun, CallRole
from humanbase.turns.environment import RefusedError, Reply
from humanbase.turns.record import Opening, as_recorded
from sessions import Player, Study, StudyError
from sessions.errors import OutOfTurnError
from sessions.record.recorder import Payload
from sessions.record.runs import Purpose, Status
from sessions.record.values import Json
from sim_core.errors import RefusalError
from sim_core.messages.replies import Observation


def open_cfo_run(
    study: Study,
    player: Player,
    seed: int,
    conditions: CfoConditions | Json,
    purpose: Purpose,
    provenance: Provenance | None = None,
) -> "CfoRun":
    """Resume the player's open run with this seed, these conditions and this purpose, or start one."""
    return CfoRun.open(study, player, str(seed), CfoConditions.of(conditions).stored, purpose, provenance)


class CfoRun(BaseTurnRun):
    """Its opening follows from its conditions, and is not recorded."""

    def __init__(self, study: Study, run_id: str, *, monotonic: Callable[[], float] | None = None) -> None:
        run = study.runs.get(run_id)
        self.seed = int(run.item)
        self._setting = stored_conditions(study, run.conditions)
        try:
            super().__init__(study, run.id, monotonic=monotonic)
            self._wind_back()
        except ReplayError as error:
            raise StudyError(
                f"Run {run.id} cannot be resumed, since {error}; restore the study from a backup."
            ) from None
        self.desk = self._game.desk()
        self.may_repeat = CfoSettings.of(study).allow_repeat
        # Whether a machine has `show_desk`.
        self.may_look = True
        self.resumed = bool(self.exchanges) or run.times.wall > 0

    @property
    def briefing(self) -> str:
        return self._game.briefing

    @property
    def commands(self) -> Mapping[str, Json]:
        return self._game.commands

    @property
    def observation(self) -> Observation:
        return self._game.episode.observation

    @property
    def exchanges(self) -> list[Exchange]:
        return self._game.exchanges

    def send(
        self, command: object, step: int | None = None, *, repeat: Repeat | None = None
    ) -> sim_core.Reply:
        """Carry out a command model or mapping. `step` is the number that the sender expects it to have.

        A command that a `repeat` sent is marked so in the record.
        """
        if step is not None and step != self.next_step:
            raise OutOfTurnError(f"Command {step} is out of turn, since the next is {self.next_step}.")
        if not self._may_move(by_itself=repeat is not None):
            return self._game.episode.refuse(ENDED)
        try:
            if repeat and not self.may_repeat:
                raise RefusedError("This study does not allow repeating an action.")
            recorded = as_recorded(self._game.step(command))
        except RefusedError as refusal:
            self.refuse(repr(command), str(refusal))
            return self._game.episode.refuse(str(refusal))

        def before_it() -> None:
            # A command is work, even from a client that never started the clock or has paused it.
            self.start_clock()
            if repeat:
                self.note_event(REPEAT, repeat)

        sent, reply = self.exchanges[-1]
        self._keep_step(
            sent.model_dump(mode="json", exclude_none=True), recorded, self._game.result(), before_it
        )
        self.desk.learn(sent, reply)
        return reply

    def send_or_look(self, command: object) -> Reply:
        """Any command of a machine. A look at the desk is recorded, but takes no step and costs nothing."""
        if not (self.may_look and asks_for_desk(command)):
            reply = self.send(command)
            return self.history.exchanges[-1][1] if reply.ok else self.refusal(reply.error or "")
        try:
            result = look(self.desk, parse_show_desk(command))
        except RefusalError as error:
            return self.refuse(repr(command), str(error))
        shown = as_recorded(Reply(result=result, observation=self.observation))
        if self.status == "open":
            self.note_event(DESK_SHOWN, DeskShown(sent=command, reply=shown))
        return shown

    async def start(self, call_role: CallRole) -> Opening:
        return Opening.of(self._game)

    async def answer(self, command: object) -> Reply:
        return self.send_or_look(command)

    def refusal(self, error: str) -> Reply:
        return Reply(ok=False, error=error, result={}, observation=self.observation)

    def _wind_back(self) -> None:
        self.result: CfoResult | None = None
        self._game = CfoEnvironment(self._setting, self.seed, self.history)

    def _full_result(self, result: Result) -> Json:
        """Plays the scripts that the run is measured against, off the clock.

        So a person's run that has ended has its references, wherever the process was killed.
        """
        clock = self._recorder.clock
        state = clock.state
        clock.switch("stopped")
        try:
            if self._is_person:
                play_references(self._study, self.seed, self._setting, self.purpose)
            measured = final_result(self._setting, self.seed, self._game.episode.truth())
        finally:
            clock.switch(state)
        return super()._full_result(result) | measured

    def _store_end(self, status: Status, result: Json, details: Payload | None = None) -> Json:
        """With the true books."""
        if repeated := len(self._study.runs.events(self.id, REPEAT)):
            result = result | {"repeated_months": repeated}
        stored = super()._store_end(status, result, self._game.episode.truth().model_dump_json())
        self.result = CfoResult.read(stored)
        return stored
