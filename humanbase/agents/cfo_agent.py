"""A model plays one CFO run.

Each reply is committed before it is acted on. A resumed run goes through the same loop from month 1, taking
replies from the record for as long as it has any, so it arrives at the same context and the same counts.
"""

from collections import deque
from collections.abc import Callable
from functools import lru_cache

from humanbase.agents.cfo_prompts import month_opening, system_message
from humanbase.agents.client import ModelClient
from humanbase.agents.completions import Completion, Message, ModelReply
from humanbase.agents.errors import FatalModelError, ModelFaultError
from humanbase.agents.modes import Unreadable, make_mode
from humanbase.agents.settings import RETRIES_AFTER_A_BAD_REPLY
from humanbase.agents.spending import Usage
from humanbase.runs.cfo import CfoRun
from humanbase.runs.cfo_record import REFUSED
from sessions import Study
from sessions.recorder import COMMAND
from sessions.values import Json
from sim_core.commands import ACTIONS, parse_command
from sim_core.errors import RefusalError
from sim_core.replies import NoResult, Reply
from sim_core.schemas import tool_schemas

MODEL_CALL = "model_call"
MODEL_FAULT = "model_fault"

_schemas = lru_cache(maxsize=8)(tool_schemas)


class CfoAgent:
    def __init__(self, study: Study, run: CfoRun, client: ModelClient) -> None:
        self._run = run
        self._client = client
        self._memory = client.model.settings.memory
        self._mode = make_mode(client.model.settings.mode, _schemas(run.desk.terms))
        self._system = system_message(run, self._mode, self._memory)
        events = study.runs.events(run.id)
        self._recorded_calls = deque(event.data for event in events if event.kind == MODEL_CALL)
        self._recorded_replies = deque(
            run.exchanges[event.step - 1][1] if event.step else self._refusal(event.data["error"])
            for event in events
            if event.kind in (COMMAND, REFUSED)
        )
        self._month = 1
        self._usage = Usage()
        self._malformed = 0
        self._refused = 0
        self._forced_months: list[int] = []

    async def play(self, on_month: Callable[[int], None]) -> None:
        """Play to the end. On any error the run stays open."""
        self._run.start_clock()
        try:
            while self._run.status == "open":
                await self._play_month()
                on_month(self._run.desk.months_played)
        except (ModelFaultError, FatalModelError) as error:
            self._run.note_event(MODEL_FAULT, {"month": self._month, "error": str(error)})
            raise
        finally:
            self._run.close()

    async def _play_month(self) -> None:
        """Every accepted command but an action uses up some of the month's allowance, so this ends."""
        month, conversation = self._month, [self._system]
        news = [month_opening(self._run, self._memory)]
        wasted = 0
        while wasted <= RETRIES_AFTER_A_BAD_REPLY:
            reply = await self._ask(conversation, news)
            answers = self._carry_out(reply)
            if self._month > month:
                return
            wasted = 0 if answers[0].ok else wasted + 1
            news = self._mode.turn(reply, [answer.model_dump_json() for answer in answers])
        self._forced_months.append(month)
        self._send({"command": "pass"})

    async def _ask(self, conversation: list[Message], news: list[Message]) -> ModelReply:
        """Extend the conversation and get the reply. Only what is new is stored with it."""
        if self._recorded_calls:
            call = self._recorded_calls.popleft()
            conversation += call["prompt"]
            completion = Completion.model_validate(call)
        else:
            conversation += news
            completion = await self._client.ask(conversation, self._mode.tools)
            once = {} if self._usage.calls else {"system": self._system["content"], "tools": self._mode.tools}
            call = {"month": self._month, **once, "prompt": news, **completion.model_dump(mode="json")}
            self._run.note_event(MODEL_CALL, call)
        self._usage.add(completion)
        return completion.reply

    def _carry_out(self, reply: ModelReply) -> list[Reply]:
        """Stops at an action, and at a refusal: what follows was planned on the refused command's success."""
        month, answers = self._month, []
        for command in self._mode.commands(reply):
            answers.append(answer := self._send(command))
            if not answer.ok:
                self._refused += _well_formed(command)
                self._malformed += not _well_formed(command)
            if not answer.ok or self._month > month:
                break
        return answers

    def _send(self, command: Json | Unreadable) -> Reply:
        if self._recorded_replies:
            answer = self._recorded_replies.popleft()
        elif isinstance(command, Unreadable):
            answer = self._run.refuse(*command)
        else:
            # Any command may be the one that ends the run.
            self._run.extra_result = {
                **self._usage.as_result(),
                "malformed_replies": self._malformed,
                "refused_commands": self._refused,
                "forced_passes": len(self._forced_months),
                "forced_pass_months": self._forced_months,
            }
            answer = self._run.send(command)
        if answer.ok and isinstance(command, dict) and command["command"] in ACTIONS:
            self._month += 1
        return answer

    def _refusal(self, error: str) -> Reply:
        return Reply(ok=False, error=error, result=NoResult(), observation=self._run.observation)


def _well_formed(command: Json | Unreadable) -> bool:
    try:
        parse_command(command)
    except RefusalError:
        return False
    return True
