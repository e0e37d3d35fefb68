"""The two ways in which a model gives commands: native tool calls, or reasoning followed by JSON."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from humanbase.models.events import Message, ModelReply, ToolCall
from sessions.errors import StudyError
from sessions.files.text import parse_json
from sessions.record.values import Json

_CUT_OFF = "Your reply was cut off at the limit on output; reason more briefly, then give the command."
_NOT_CARRIED_OUT = "Not carried out, since it did not come first or followed a command that failed."
_LONGEST_IN_A_GRAMMAR = 1000
_OBJECT_START = re.compile(r"""\{\s*["']?\w+["']?\s*:""")
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}]', re.DOTALL)
_BETWEEN_COMMANDS = re.compile(r"(?:[\s,]|```(?:json)?)*+")


class Unreadable(NamedTuple):
    """What a model sent in place of a command, and what to tell it."""

    sent: str
    cause: str


class Mode(Protocol):
    instructions: str
    tools: list[Json]

    def commands(self, reply: ModelReply) -> list[Json | Unreadable]:
        """What the reply asks for, in order: at least one entry, and nothing repaired or guessed."""

    def turn(self, reply: ModelReply, answers: Sequence[str]) -> list[Message]:
        """The reply and our answers as messages. Commands beyond the answers were not carried out."""


def make_mode(name: str, schemas: Mapping[str, Json]) -> Mode:
    """`schemas` holds the JSON schema of each command's arguments, with its description."""
    return ToolMode(schemas) if name == "tools" else TextMode(schemas)


class ToolMode:
    def __init__(self, schemas: Mapping[str, Json]) -> None:
        self.instructions = "Give every command as a call to the function of that name."
        self.tools: list[Json] = [
            {
                "type": "function",
                "function": {
                    "name": name,
                    "description": schema.get("description", ""),
                    "parameters": _bare(without_long_limits(schema)),
                },
            }
            for name, schema in schemas.items()
        ]

    def commands(self, reply: ModelReply) -> list[Json | Unreadable]:
        cause = _CUT_OFF if reply.cut_off else "Your reply called no function; call one of those offered."
        cause = reply.problem or cause
        return [_called(call) for call in reply.tool_calls] or [Unreadable(reply.text, cause)]

    def turn(self, reply: ModelReply, answers: Sequence[str]) -> list[Message]:
        if not reply.tool_calls:
            return _plain_turn(reply, answers)
        calls = [
            {"id": call.id, "type": "function", "function": _echo(call), **call.hand_back}
            for call in reply.tool_calls
        ]
        all_answers = [*answers, *[_NOT_CARRIED_OUT] * (len(calls) - len(answers))]
        return [
            {"role": "assistant", "content": reply.text or None, "tool_calls": calls, **reply.hand_back},
            *(
                {"role": "tool", "tool_call_id": call.id, "content": answer}
                for call, answer in zip(reply.tool_calls, all_answers, strict=True)
            ),
        ]


class TextMode:
    def __init__(self, schemas: Mapping[str, Json]) -> None:
        self.tools: list[Json] = []
        listing = "\n".join(
            f"- {name}: {schema.get('description', '')}"
            + (f" Arguments: {json.dumps(_bare(schema))}" if schema.get("properties") else "")
            for name, schema in schemas.items()
        )
        self.instructions = (
            f"The commands, with the JSON schema of any arguments:\n\n{listing}\n\n"
            'Reason first if you wish. End every reply with one JSON object that has the key "command" for '
            'the name and a key for each argument: {"command": "NAME", "ARGUMENT": VALUE}'
        )

    def commands(self, reply: ModelReply) -> list[Json | Unreadable]:
        # In unfinished reasoning, the last object may be a thought that was about to be rejected.
        if reply.cut_off or reply.problem:
            return [Unreadable(reply.text, reply.problem or _CUT_OFF)]
        found = _closing_objects(without_thoughts(reply.text))
        cause = 'Your reply held no command; end it with a JSON object that has the key "command".'
        return [_object(text, "The command") for text in found] or [Unreadable(reply.text, cause)]

    def turn(self, reply: ModelReply, answers: Sequence[str]) -> list[Message]:
        left = len(self.commands(reply)) > len(answers)
        return _plain_turn(reply, [*answers, f"The rest: {_NOT_CARRIED_OUT}"] if left else answers)


def without_thoughts(text: str) -> str:
    """Some servers leave a model's reasoning in its text."""
    return text.rpartition("</think>")[2]


def without_long_limits(schema: Json) -> Json:
    """llama.cpp cannot make a grammar of a `maxLength` in the thousands, so the limit is given in words."""
    properties = dict(schema.get("properties", {}))
    for name, field in properties.items():
        if isinstance(field, dict) and field.get("maxLength", 0) >= _LONGEST_IN_A_GRAMMAR:
            words = f"{field.get('description', '')} At most {field['maxLength']:,} characters.".strip()
            unlimited = {key: field[key] for key in field if key != "maxLength"}
            properties[name] = unlimited | {"description": words}
    return {**schema, "type": "object", "properties": properties}


def _bare(schema: Json) -> Json:
    return {key: value for key, value in schema.items() if key not in ("title", "description")}


def _plain_turn(reply: ModelReply, answers: Sequence[str]) -> list[Message]:
    # Some servers refuse an empty message.
    return [
        {"role": "assistant", "content": reply.text.strip() or "(no text)", **reply.hand_back},
        {"role": "user", "content": "\n".join(answers)},
    ]


def _called(call: ToolCall) -> Json | Unreadable:
    arguments = _object(call.arguments.strip() or "{}", "The arguments' text")
    return arguments if isinstance(arguments, Unreadable) else {**arguments, "command": call.name}


def _echo(call: ToolCall) -> Json:
    """Servers parse the calls in a conversation again, and refuse it whole over one that is malformed."""
    readable = call.arguments.strip().startswith("{") and isinstance(_called(call), dict)
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
    return {"name": name, "arguments": call.arguments if readable else "{}"}


def _object(text: str, source: str) -> Json | Unreadable:
    try:
        value = parse_json(text, source)
    except StudyError as error:
        return Unreadable(text, str(error))
    if value is None or isinstance(value, dict):
        return value or {}
    return Unreadable(text, f"{source} is not a JSON object; send one.")


def _closing_objects(text: str) -> list[str]:
    """The last JSON object and any directly before it. Earlier ones are part of the reasoning."""
    group: list[str] = []
    previous_end = 0
    for start, end in _object_spans(text):
        if not _BETWEEN_COMMANDS.fullmatch(text, previous_end, start):
            group = []
        group.append(text[start:end])
        previous_end = end
    return group


def _object_spans(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while opening := _OBJECT_START.search(text, end):
        depth, end = 0, len(text)
        for token in _STRING_OR_BRACE.finditer(text, opening.start()):
            depth += (token[0] == "{") - (token[0] == "}")
            if not depth:
                end = token.end()
                break
        yield opening.start(), end
