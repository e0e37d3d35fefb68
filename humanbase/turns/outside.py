"""The run of an outside program, whichever protocol it speaks."""

from collections.abc import Mapping
from contextlib import closing

from humanbase.benchmark.run_data import Provenance
from humanbase.errors import UserError
from humanbase.models.jobs import Job
from humanbase.models.loop import ModelLoop
from humanbase.models.modes import Unreadable
from humanbase.turns.base_run import BaseTurnRun, turn_benchmark
from humanbase.turns.environment import EnvironmentFaultError, Reply
from humanbase.turns.record import History, as_json
from humanbase.turns.role_models import RoleModels
from humanbase.turns.roles import RecordedRoles
from humanbase.turns.run import TurnRun
from sessions import Study
from sessions.record.values import Json


class OutsidePlayer:
    """A program on one trial of an item. Its run opens when it is first needed.

    An environment's fault ends the run. The program is told so, and `aclose` raises the fault.
    """

    run_type: type[BaseTurnRun] = TurnRun
    in_the_briefing = "your instructions, and all that has happened so far"

    def __init__(self, study: Study, name: str, job: Job, interface: str) -> None:
        self._study, self._job, self._interface = study, job, interface
        self._benchmark = turn_benchmark(job.conditions)
        self._roles = RoleModels(self._benchmark.role_models(study, job.conditions))
        self._roles.check()
        self._player = study.players.ensure("external", name)
        self._run: BaseTurnRun | None = None
        self._started_run: BaseTurnRun | None = None
        self._offered: Mapping[str, Json] | None = None
        self.fault: EnvironmentFaultError | None = None
        self._refuse_a_finished_item()

    @property
    def instructions(self) -> str:
        """What an MCP client is told before the run opens."""
        return f"Call read_briefing first. It has {self.in_the_briefing}."

    async def commands(self) -> Mapping[str, Json]:
        """Those that the program may send now. Asking never takes a run over from another copy of it."""
        known = self._run.commands if self._run else self._commands_of_an_unopened_run()
        self._offered = known or (await self._started()).commands
        return self._offered

    async def opening(self) -> Json:
        """What a program is told before its first command."""
        run = await self._started()
        run.start_clock()
        return self._briefed(run)

    async def send(self, command: object) -> Json:
        run = await self._started()
        run.start_clock()
        try:
            reply = run.refuse(*command) if isinstance(command, Unreadable) else await run.answer(command)
        except EnvironmentFaultError as fault:
            self._end_by(fault, run)
            reply = run.refusal(str(fault))
        return self._told(run, reply)

    def leave(self) -> None:
        """The next command opens the run again."""
        run, self._run = self._run, None
        if run:
            run.close()

    async def aclose(self) -> None:
        try:
            self.leave()
        finally:
            await self._roles.close()
        if self.fault:
            raise UserError(f"{self.fault} The run has no result; start the program again to repeat it.")

    def _briefed(self, run: BaseTurnRun) -> Json:
        opening = run.history.opening
        assert opening
        earlier = [{"command": sent, "reply": _in_full(reply)} for sent, reply in run.history.exchanges]
        return {"briefing": opening.briefing, **self._told(run, opening.reply), "history": earlier}

    def _told(self, run: BaseTurnRun, reply: Reply) -> Json:
        told = _in_full(reply) | {"steps_left": run.steps_left, "outcome": self._outcome(run)}
        if self._offered not in (None, run.commands):
            self._offered = told["commands"] = run.commands
        return told

    def _outcome(self, run: BaseTurnRun) -> Json | None:
        if run.status == "open":
            return None
        ended = self._study.runs.get(run.id)
        grade = {"finished": self._benchmark.verdict(ended), "timed_out": "fail"}.get(run.status)
        return {"run_id": run.id, "ending": run.status, "grade": grade}

    async def _started(self) -> BaseTurnRun:
        """The run, taken over from any other copy."""
        if self._run is None:
            job, made = self._job, Provenance(interface=self._interface)
            with self._study.database.write():
                self._refuse_a_finished_item()
                run = self.run_type.open(
                    self._study, self._player, job.item, job.conditions, job.purpose, made
                )
            self._run = run
        run = self._run
        if run.status == "open" and run is not self._started_run:
            try:
                await run.start(self._roles.ask)
                self._started_run = run
            except EnvironmentFaultError as fault:
                self._end_by(fault, run)
        if self.fault:
            raise self.fault
        return run

    def _end_by(self, fault: EnvironmentFaultError, run: BaseTurnRun) -> None:
        if run.status == "open":
            run.end_by_fault(str(fault))
            self.fault = fault

    def _commands_of_an_unopened_run(self) -> Mapping[str, Json]:
        """From the record, or else from an environment that knows them before its start."""
        study, job = self._study, self._job
        for run in job.runs(study, self._player):
            if run.status == "open" and (history := History.read(study, run.id)).opening:
                return history.commands
        unstarted = self._benchmark.environment(study, job.item, job.conditions, RecordedRoles(()).ask)
        with closing(unstarted):
            return unstarted.commands

    def _refuse_a_finished_item(self) -> None:
        if done := self._job.done(self._study, self._player):
            benchmark = self._benchmark
            ending = benchmark.extension(benchmark.model_loop, ModelLoop).describe(done, None)
            raise UserError(
                f"{self._player.name} has already finished {self._job} under these conditions "
                f"(run {done.id}, {ending}); choose another {benchmark.item_name} or name, or raise --trials."
            )


def _in_full(reply: Reply) -> Json:
    return {**as_json(reply), "messages": [as_json(said) for said in reply.messages]}
