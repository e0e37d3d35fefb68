"""A model plays one run of an environment.

Each reply is committed before it is acted on. A resumed run goes through the same loop from its start, taking
replies from the record for as long as it has any, so it arrives at the same context and the same counts.
"""

from collections import deque
from typing import NamedTuple

from humanbase.benchmark.run_data import ModelCounts
from humanbase.formats import counted
from humanbase.models.client import ModelClient
from humanbase.models.errors import ContextFullError
from humanbase.models.events import Message, ModelReply
from humanbase.models.loop import RecordedModel
from humanbase.models.modes import Unreadable
from humanbase.models.settings import RETRIES_AFTER_A_BAD_REPLY
from humanbase.turns.base_run import BaseTurnRun, CallRole
from humanbase.turns.commands import checked_command
from humanbase.turns.environment import EnvironmentFaultError, RefusedError, Reply
from humanbase.turns.prompts import PlainPrompts, Prompts
from humanbase.turns.record import REFUSED, Opening, Refusal
from sessions import Event
from sessions.record.recorder import COMMAND
from sessions.record.values import Json

# A person sees the count on their screen.
_WARN_AT_STEPS_LEFT = 10


class Answer(NamedTuple):
    """A command may fail and still take a step. One that was refused has changed nothing."""

    reply: Reply
    refused: bool = False


class TurnAgent:
    """The whole run is one conversation, unless a subclass ends it sooner. Then the next one begins."""

    model_type = RecordedModel
    # As a person who cannot go on has failed. An open run would leave the hard items out of the comparison.
    fails_when_context_is_full = True

    def __init__(self, run: BaseTurnRun, client: ModelClient) -> None:
        self.run, self._settings = run, client.model.settings
        self._model = self.model_type(run.study, run, client)
        self._recorded = deque(filter(None, map(self._recorded_answer, run.study.runs.events(run.id))))
        self._malformed = self._refused = self._steps = 0

    async def play(self, call_role: CallRole) -> None:
        """Play to the end. An environment's fault ends the run, and any other error leaves it open."""
        run = self.run
        with self._model.playing():
            try:
                opening = await run.start(call_role)
                self._commands, prompts = opening.commands, self._prompts(opening)
                while run.status == "open":
                    await self._converse(prompts)
            except EnvironmentFaultError as fault:
                run.end_by_fault(str(fault))
                raise

    async def _converse(self, prompts: Prompts) -> None:
        conversation, news = prompts.begin()
        wasted = 0
        while wasted <= RETRIES_AFTER_A_BAD_REPLY:
            try:
                reply = await self._model.reply(conversation, news, prompts.tools)
            except ContextFullError:
                # Before any reply, it is a setting that is wrong, and not the model's play.
                if not (self.fails_when_context_is_full and self._model.usage.calls):
                    raise
                self._give_up("The conversation outgrew the model's context.")
                return
            answers = await self._carry_out(prompts, reply)
            if self._conversation_is_over():
                return
            wasted = wasted + 1 if answers[0].refused else 0
            news = self._with_warning(prompts.turn(reply, [answer.reply for answer in answers]))
        await self._when_stuck()

    async def _carry_out(self, prompts: Prompts, reply: ModelReply) -> list[Answer]:
        """Stops at a refusal: what follows was planned on the refused command's success."""
        answers = []
        for command in prompts.commands(reply):
            answers.append(answer := await self._send(command))
            if answer.refused:
                is_well_formed = not isinstance(command, Unreadable) and self._is_well_formed(command)
                self._refused += is_well_formed
                self._malformed += not is_well_formed
            if answer.refused or self._conversation_is_over():
                break
        return answers

    async def _send(self, command: Json | Unreadable) -> Answer:
        if self._recorded:
            answer = self._recorded.popleft()
        elif isinstance(command, Unreadable):
            answer = Answer(self.run.refuse(*command), refused=True)
        else:
            # Any command may be the one that ends the run.
            self.run.extra_result = self._counts()
            step = self.run.next_step
            reply = await self.run.answer(command)
            answer = Answer(reply, refused=not reply.ok and self.run.next_step == step)
        self._steps += not answer.refused
        if answer.reply.commands is not None:
            self._commands = answer.reply.commands
        return answer

    def _with_warning(self, news: list[Message]) -> list[Message]:
        limit = self.run.step_limit
        if limit and (left := limit - self._steps) <= _WARN_AT_STEPS_LEFT:
            news[-1]["content"] += f"\n\n(You have {counted(left, 'step')} left.)"
        return news

    def _recorded_answer(self, event: Event) -> Answer | None:
        if event.kind == COMMAND and event.step:
            return Answer(self.run.history.exchanges[event.step - 1][1])
        if event.kind == REFUSED:
            return Answer(self.run.refusal(Refusal.read(event.data).error), refused=True)
        return None

    def _prompts(self, opening: Opening) -> Prompts:
        return PlainPrompts(opening, self._settings.mode)

    def _conversation_is_over(self) -> bool:
        return self.run.status != "open"

    async def _when_stuck(self) -> None:
        self._give_up(f"{RETRIES_AFTER_A_BAD_REPLY + 1} replies in a row held no command that could run.")

    def _give_up(self, reason: str) -> None:
        self.run.extra_result = self._counts()
        self.run.give_up(reason)

    def _is_well_formed(self, command: Json) -> bool:
        try:
            checked_command(command, self._commands)
        except RefusedError:
            return False
        return True

    def _counts(self) -> ModelCounts:
        mistakes = {"malformed_replies": self._malformed, "refused_commands": self._refused}
        return self._model.usage.counts().model_copy(update=mistakes)
