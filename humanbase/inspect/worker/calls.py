"""Each call to a model during one sample, passed on to the player or to a role's model."""

import functools
import json
import threading
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from typing import Any

from inspect_ai.model import (
    ChatCompletionChoice,
    ChatMessage,
    ChatMessageAssistant,
    GenerateConfig,
    ModelOutput,
    ModelUsage,
)
from inspect_ai.model._call_tools import parse_tool_call
from inspect_ai.tool import ToolCall, ToolChoice, ToolInfo
from inspect_ai.util import LimitExceededError

from . import reach
from .leaks import LeakWatch
from .line import Json, Line
from .messages import as_json, asked_call, asked_form, call_refusal, for_the_player, tool_as_json
from .models import StandIn, tokens

GRADER = "grader"

_in_scorer = ContextVar("in_scorer", default=False)


class Calls:
    """`roles` are those that have a model of their own."""

    def __init__(self, line: Line, leaks: LeakWatch, roles: Sequence[str]) -> None:
        self._line, self._leaks, self._roles = line, leaks, roles
        self._number = self._scorers_at_work = 0
        self._is_stopped = self.player_spoke_last = False

    def apart_from_the_player(self, work: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
        """For a scorer, whose calls to the main model go to the grader."""

        @functools.wraps(work)
        async def apart(*arguments: Any, **options: Any) -> Any:
            token = _in_scorer.set(True)
            self._scorers_at_work += 1
            try:
                return await work(*arguments, **options)
            finally:
                self._scorers_at_work -= 1
                _in_scorer.reset(token)

        return apart

    def is_scoring(self) -> bool:
        # A thread that a scorer starts does not share its context.
        is_elsewhere = threading.current_thread() is not threading.main_thread()
        return _in_scorer.get() or (self._scorers_at_work > 0 and is_elsewhere)

    def answer(
        self,
        model: StandIn,
        messages: list[ChatMessage],
        tools: list[ToolInfo],
        tool_choice: ToolChoice,
        config: GenerateConfig,
    ) -> ModelOutput:
        self._check_stop()
        if refusal := call_refusal(messages, tools, config):
            self._line.refuse(refusal)
        self._number += 1
        offered = list(map(tool_as_json, tools))
        role = self._role_of(model)
        self.player_spoke_last = not role
        if role:
            reply = self._ask_role(role, messages, offered, tool_choice, config)
        else:
            reply = self._ask_player(messages, offered, tool_choice, config)
        message = ChatMessageAssistant(
            id=reply["id"],
            content=reply["text"],
            tool_calls=[self._tool_call(at, call, tools) for at, call in enumerate(reply["tool_calls"])]
            or None,
            model=model.model_name,
            source="generate",
        )
        reason = "max_tokens" if reply.get("cut_off") else "tool_calls" if message.tool_calls else "stop"
        read, written = sum(map(_tokens, messages)) + tokens(json.dumps(offered)), _tokens(message)
        return ModelOutput(
            model=model.model_name,
            choices=[ChatCompletionChoice(message=message, stop_reason=reason)],
            usage=ModelUsage(input_tokens=read, output_tokens=written, total_tokens=read + written),
        )

    def _role_of(self, model: StandIn) -> str | None:
        if model.role:
            return model.role
        return GRADER if self.is_scoring() and model.named not in self._roles else model.named

    def _check_stop(self) -> None:
        if self._is_stopped and not self.is_scoring():
            raise LimitExceededError("operator", value=1, limit=1)

    def _ask_role(
        self,
        role: str,
        messages: list[ChatMessage],
        tools: list[Json],
        tool_choice: ToolChoice,
        config: GenerateConfig,
    ) -> Json:
        request = {
            "role": role,
            "messages": [*asked_form(config), *asked_call(tool_choice), *map(as_json, messages)],
            "tools": tools,
            "temperature": config.temperature,
            "max_output_tokens": config.max_tokens,
        }
        reply = self._line.exchange(role=request)
        self._leaks.note_roles(messages, reply["text"])
        return reply

    def _ask_player(
        self, messages: list[ChatMessage], tools: list[Json], tool_choice: ToolChoice, config: GenerateConfig
    ) -> Json:
        if refusal := self._leaks.refusal(messages, json.dumps(tools)):
            self._line.refuse(refusal)
        turn = {
            "messages": [*asked_form(config), *map(for_the_player, messages)],
            "tools": tools,
            "must_call": bool(asked_call(tool_choice)),
        }
        reply = self._line.exchange(turn=turn, reach=reach.since_last_time())
        self._is_stopped = reply.get("stop", False)
        self._check_stop()
        self._leaks.note_players(reply["text"], [call["arguments"] for call in reply["tool_calls"]])
        return reply

    def _tool_call(self, at: int, call: Json, tools: list[ToolInfo]) -> ToolCall:
        """Some servers give a call no id. Mistral's takes only nine letters or digits."""
        made_up = f"c{self._number:06}{at:02}"
        return parse_tool_call(call["id"] or made_up, call["name"], call["arguments"], tools)


def _tokens(message: ChatMessage) -> int:
    calls = getattr(message, "tool_calls", None) or []
    return tokens(message.text + "".join(call.function + json.dumps(call.arguments) for call in calls))
