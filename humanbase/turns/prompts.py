"""What a model reads of an environment, and how its replies become commands."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from humanbase.models.events import Message, ModelReply
from humanbase.models.modes import Unreadable, make_mode, without_thoughts
from humanbase.turns.environment import Reply
from humanbase.turns.record import Opening
from sessions.record.values import Json


class Prompts(Protocol):
    tools: list[Json]

    def begin(self) -> tuple[list[Message], list[Message]]:
        """A new conversation: its system message, if it has one, and what the model is to answer."""

    def commands(self, reply: ModelReply) -> list[Json | Unreadable]:
        """What the reply asks for, in order: at least one entry."""

    def turn(self, reply: ModelReply, answers: Sequence[Reply]) -> list[Message]:
        """The reply and our answers as messages. Commands beyond the answers were not carried out."""


class PlainPrompts:
    """As near as can be to a plain chat with tools, so that figures compare with other harnesses'."""

    def __init__(self, opening: Opening, mode: str) -> None:
        self._opening, self._mode_name = opening, mode
        self._first_speaker: str | None = None
        self._offer(opening.commands)

    def begin(self) -> tuple[list[Message], list[Message]]:
        how = "" if self._text_command else f"## How to reply\n\n{self._mode.instructions}"
        system = _joined(self._opening.briefing, how)
        first = self._opening.reply
        opening = _joined(_outcome(first), self._heard([first])) or "Begin."
        return [{"role": "system", "content": system}] if system else [], [_from_us(opening)]

    def commands(self, reply: ModelReply) -> list[Json | Unreadable]:
        if self._text_command and not (reply.tool_calls or reply.cut_off or reply.problem):
            if words := without_thoughts(reply.text).strip():
                return [{"command": self._text_command, "text": words}]
            return [Unreadable(reply.text, "Your reply was empty; write a message, or call a function.")]
        return self._mode.commands(reply)

    def turn(self, reply: ModelReply, answers: Sequence[Reply]) -> list[Message]:
        heard = self._heard(answers)
        texts = [
            _outcome(answer) or ("" if heard and not reply.tool_calls else "Done.") for answer in answers
        ]
        messages = self._mode.turn(reply, texts)
        for answer in answers:
            if answer.commands is not None:
                self._offer(answer.commands)
        if self._mode_name == "text" and any(answer.commands is not None for answer in answers):
            heard = _joined(heard, f"The commands have changed. {self._mode.instructions}")
        # Some servers refuse two messages in a row from the user.
        if messages[-1]["role"] == "user":
            heard = _joined(messages.pop()["content"].strip("\n"), heard)
        return [*messages, _from_us(heard)] if heard else messages

    def _offer(self, commands: Mapping[str, Json]) -> None:
        speaks = self._mode_name == "tools" and self._opening.text_command in commands
        self._text_command = self._opening.text_command if speaks else None
        offered = {name: schema for name, schema in commands.items() if name != self._text_command}
        self._mode = make_mode(self._mode_name, offered)
        self.tools = self._mode.tools

    def _heard(self, answers: Sequence[Reply]) -> str:
        """With native tools, whoever spoke first is simply the user. Everyone else is named."""
        lines = []
        for said in (said for answer in answers for said in answer.messages):
            self._first_speaker = self._first_speaker or said.speaker
            is_the_user = self._mode_name == "tools" and said.speaker == self._first_speaker
            lines.append(said.text if is_the_user else f"{said.speaker}: {said.text}")
        return _joined(*lines)


def _outcome(reply: Reply) -> str:
    error = "" if reply.ok else f"Error: {reply.error or 'the command failed.'}"
    return _joined(error, _as_text(reply.result), _as_text(reply.observation))


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _joined(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part.strip())


def _from_us(text: str) -> Message:
    return {"role": "user", "content": text}
