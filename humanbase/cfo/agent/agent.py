"""A model plays one CFO run, in a conversation for each month."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from humanbase.benchmark.run_data import ModelCounts
from humanbase.cfo.run import CfoRun
from humanbase.cfo.settings import CfoPlayerSettings
from humanbase.cfo.show_desk import (
    DESK_SHOWN,
    SHOW_DESK,
    DeskShown,
    asks_for_desk,
    desk_schema,
    parse_show_desk,
)
from humanbase.models.client import ModelClient
from humanbase.models.events import Message, ModelCall, ModelFault, ModelReply
from humanbase.models.loop import RecordedModel
from humanbase.models.modes import Mode, Unreadable, make_mode
from humanbase.models.settings import RETRIES_AFTER_A_BAD_REPLY
from humanbase.turns.agent import Answer, TurnAgent
from humanbase.turns.environment import Reply
from humanbase.turns.prompts import Prompts
from humanbase.turns.record import Opening
from sessions import Event
from sessions.record.values import Json
from sim_core.desk.text import desk_text
from sim_core.errors import RefusalError
from sim_core.messages.commands import ACTIONS, parse_command
from sim_core.messages.schemas import tool_schemas
from sim_core.messages.terms import Terms

# Looking is free, but a month must end.
LOOKS_A_MONTH = 20


class _CallInMonth(ModelCall):
    month: int


class _FaultInMonth(ModelFault):
    month: int


class _CfoModel(RecordedModel):
    call_type, fault_type = _CallInMonth, _FaultInMonth


class _CfoCounts(ModelCounts):
    forced_pass_months: list[int]


class _MonthPrompts:
    def __init__(self, run: CfoRun, mode: Mode, memory: str, training: str) -> None:
        self._run, self._mode, self._memory = run, mode, memory
        self._system = system_message(run.briefing + training, mode, memory)
        self.tools = mode.tools

    def begin(self) -> tuple[list[Message], list[Message]]:
        return [self._system], [month_opening(self._run, self._memory)]

    def commands(self, reply: ModelReply) -> list[Json | Unreadable]:
        return self._mode.commands(reply)

    def turn(self, reply: ModelReply, answers: Sequence[Reply]) -> list[Message]:
        return self._mode.turn(reply, [answer.model_dump_json() for answer in answers])


class CfoAgent(TurnAgent):
    """Every accepted command but an action uses up some of the month's allowance, so each month ends."""

    model_type = _CfoModel
    # Each month is a conversation of its own, whose length is our choice.
    fails_when_context_is_full = False
    run: CfoRun

    def __init__(
        self,
        run: CfoRun,
        client: ModelClient,
        training: str,
        on_month: Callable[[int], None] = lambda _: None,
    ) -> None:
        """`training` follows the briefing, for a model that is given the people's practice."""
        super().__init__(run, client)
        self._training, self._on_month = training, on_month
        self._memory = self._settings.own_as(CfoPlayerSettings).memory
        # A run that began before there was `show_desk` goes on without it.
        first = self._model.first_call
        run.may_look = self._memory == "desk" and (not first or SHOW_DESK in f"{first.system}{first.tools}")
        self._month, self._looks, self._has_acted = 0, 0, False
        self._forced_months: list[int] = []

    def _prompts(self, opening: Opening) -> Prompts:
        mode = mode_for(self._settings.mode, self.run.desk.terms, with_desk=self.run.may_look)
        return _MonthPrompts(self.run, mode, self._memory, self._training)

    async def _converse(self, prompts: Prompts) -> None:
        self._month, self._looks, self._has_acted = self._month + 1, 0, False
        self._model.position = {"month": self._month}
        await super()._converse(prompts)
        self._on_month(self.run.desk.months_played)

    def _conversation_is_over(self) -> bool:
        return self._has_acted

    async def _when_stuck(self) -> None:
        self._forced_months.append(self._month)
        await self._send({"command": "pass"})

    async def _send(self, command: Json | Unreadable) -> Answer:
        if self.run.may_look and asks_for_desk(command):
            self._looks += 1
            if self._looks > LOOKS_A_MONTH:
                command = Unreadable(repr(command), f"You may look {LOOKS_A_MONTH} times a month; now act.")
        answer = await super()._send(command)
        self._has_acted = not answer.refused and isinstance(command, dict) and command["command"] in ACTIONS
        return answer

    def _recorded_answer(self, event: Event) -> Answer | None:
        if event.kind == DESK_SHOWN:
            return Answer(DeskShown.read(event.data).reply)
        return super()._recorded_answer(event)

    def _is_well_formed(self, command: Json) -> bool:
        parse = parse_show_desk if self.run.may_look and asks_for_desk(command) else parse_command
        try:
            parse(command)
        except RefusalError:
            return False
        return True

    def _counts(self) -> ModelCounts:
        forced = self._forced_months
        return _CfoCounts(**super()._counts().stored(), forced_passes=len(forced), forced_pass_months=forced)


@lru_cache(maxsize=8)
def mode_for(name: str, terms: Terms, *, with_desk: bool) -> Mode:
    free = {SHOW_DESK: desk_schema(as_tool=True)} if with_desk else {}
    return make_mode(name, tool_schemas(terms) | free)


_MEMORY = {
    "desk": "your desk: what you have learned so far, with the month that each figure dates from",
    "notes": "the reply to your last action; only the notes that you save carry over beyond that",
}


def system_message(briefing: str, mode: Mode, memory: str) -> Message:
    how = (
        f"{mode.instructions}\n\nAmounts are plain numbers of dollars. An action ends the month, and any "
        f"command after it in the same reply is dropped. After {RETRIES_AFTER_A_BAD_REPLY + 1} replies in a "
        "row of which nothing could be carried out, the month passes. Each month is a new conversation that "
        f"opens with {_MEMORY[memory]}."
    )
    return {"role": "system", "content": f"{briefing}\n\n## How to reply\n\n{how}"}


def month_opening(run: CfoRun, memory: str) -> Message:
    if memory == "desk":
        known = desk_text(run.desk)
    else:
        seen = run.observation
        latest = run.exchanges[-1][1] if run.exchanges else seen
        source = "The reply to last month's action" if run.exchanges else "What you see"
        known = f"Month {seen.month} ({seen.date}). {source}:\n{latest.model_dump_json()}"
    return {"role": "user", "content": known}
