"""Turns each call to the main model into a reply and commands, and a command into the model's answer.

A model gets the whole conversation with every call. A player remembers it, and so gets what is new.
"""

import json
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

from humanbase.models.events import Message
from humanbase.turns.environment import Reply, Said
from sessions.record.values import Json

_NEW = "A new conversation begins."
_BACK = "The conversation goes back to the point where you sent: {}"
_CHANGED = "The task has changed or removed earlier messages."
_AGAIN = "The task asks you to go on."
_DROPPED = "The task gave no result for this command, and has taken it out of the conversation."
_SAY = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}


class Conversation:
    """`speaker` is the word for whoever writes the user's messages."""

    def __init__(self, speaker: str) -> None:
        self.briefing, self.text_command = "", ""
        self.commands: dict[str, Json] = {}
        self._speaker = speaker
        self._instructions: list[str] = []
        self._messages: list[Message] = []
        # For each of the player's answers, the conversation that ended with it.
        self._answered: list[list[Message]] = []
        # By command, the tool's own name, and the name that stands for an argument called `command`.
        self._tools: dict[str, tuple[str, str]] = {}

    def reply_to(self, turn: Json) -> Reply:
        self._messages = messages = turn["messages"]
        self._offer(turn["tools"], turn["must_call"])
        instructions = [each["content"] for each in messages if each["role"] == "system"]
        earlier, self._instructions = self._instructions, instructions
        if not self._answered:
            self.briefing = "\n\n".join(instructions)
            return self._reply("", [each for each in messages if each["role"] != "system"])
        if self._drops_the_call(messages):
            new = messages[len(self._answered[-1]) - 1 :]
            return Reply(ok=False, error=_DROPPED, messages=list(map(self._said, new)))
        note, new = self._news(messages)
        # Instructions that stand are not repeated, unless the solver has put them in once more.
        is_added = len(instructions) > len(earlier) and not note
        return self._reply(
            note,
            [each for each in new if each["role"] != "system" or is_added or each["content"] not in earlier],
        )

    def answer(self, command: Json) -> Json:
        """What the main model is taken to have answered."""
        number = len(self._answered) + 1
        arguments = {name: value for name, value in command.items() if name != "command"}
        text, calls = "", []
        if command["command"] == self.text_command:
            text = arguments["text"]
        else:
            tool, stand_in = self._tools[command["command"]]
            # A form and a model give the same arguments in different orders.
            own = {"command" if name == stand_in else name: value for name, value in arguments.items()}
            calls = [{"id": f"p{number:08}", "name": tool, "arguments": json.dumps(own, sort_keys=True)}]
        message = {"role": "assistant", "id": f"player-{number}", "content": text, "calls": calls}
        self._answered.append([*self._messages, message])
        return {"id": message["id"], "text": text, "tool_calls": calls}

    def _offer(self, tools: Sequence[Json], must_call: bool) -> None:
        functions = [tool["function"] for tool in tools]
        names = {function["name"] for function in functions}
        self.text_command = self.text_command or _unused("say", "_in_words", names)
        commands = {} if must_call else {self.text_command: {"description": "Answer in words.", **_SAY}}
        self._tools = {}
        for function in functions:
            name = function["name"]
            if name == self.text_command:
                name = _unused(name, "_tool", names)
            schema = {**function["parameters"], "description": function["description"]}
            properties = schema.get("properties", {})
            stand_in = _unused("command_text", "_", properties) if "command" in properties else ""
            renamed = {"command": stand_in}
            schema["properties"] = {renamed.get(key, key): value for key, value in properties.items()}
            schema["required"] = [renamed.get(key, key) for key in schema.get("required", [])]
            commands[name], self._tools[name] = schema, (function["name"], stand_in)
        self.commands = commands

    def _drops_the_call(self, messages: list[Message]) -> bool:
        """As tau2 does when a tool crashes. The player must not think that the command has worked."""
        *before, answer = self._answered[-1]
        goes_on = len(messages) > len(before) and messages[: len(before)] == before
        is_all_new = all(each["role"] == "user" for each in messages[len(before) :])
        return bool(answer["calls"]) and goes_on and is_all_new

    def _news(self, messages: list[Message]) -> tuple[str, list[Message]]:
        """A note on what has become of the conversation, and the messages that it has gained."""
        base = self._continued(messages)
        if base is None:
            return _NEW, messages
        note = "" if base is self._answered[-1] else _BACK.format(_in_words(base[-1])[:200])
        matcher = SequenceMatcher(None, list(map(_key, base)), list(map(_key, messages)), autojunk=False)
        new: list[Message] = []
        for change, _, _, start, end in matcher.get_opcodes():
            if change != "equal":
                new += messages[start:end]
            if change in ("replace", "delete"):
                note = note or _CHANGED
        return note or ("" if new else _AGAIN), new

    def _continued(self, messages: list[Message]) -> list[Message] | None:
        """The conversation of the player's latest answer that is still in this one."""
        said = [each for each in messages if each["role"] == "assistant"]
        ids = {each["id"] for each in said} | {each.get("tool_call_id") for each in messages}
        for base in reversed(self._answered):
            # A solver may make the message anew, with another id.
            is_copied = base is self._answered[-1] and any(_key(each) == _key(base[-1]) for each in said[-1:])
            if is_copied or ids & {base[-1]["id"], *(call["id"] for call in base[-1]["calls"])}:
                return base
        return None

    def _reply(self, note: str, new: list[Message]) -> Reply:
        calls = self._answered[-1][-1]["calls"] if self._answered else []
        own = next((each for each in new if calls and each.get("tool_call_id") == calls[0]["id"]), None)
        said = [Said(speaker="Note", text=note)] if note else []
        said += [self._said(each) for each in new if each is not own]
        if own is None:
            return Reply(messages=said)
        if own["error"] is not None:
            return Reply(ok=False, error=own["error"], messages=said)
        return Reply(result=own["content"], messages=said)

    def _said(self, message: Message) -> Said:
        speakers = {
            "system": "Instructions",
            "user": self._speaker,
            "tool": f"Result of {message.get('name')}",
            "assistant": "The start of your answer" if message is self._messages[-1] else "Written as you",
        }
        return Said(speaker=speakers[message["role"]], text=_in_words(message))


def _calls(message: Message) -> list[Json]:
    return message.get("calls") or [call["function"] for call in message.get("tool_calls", [])]


def _in_words(message: Message) -> str:
    calls = [f"{call['name']} {call['arguments']}" for call in _calls(message)]
    return "\n".join(filter(None, [message["content"], *calls]))


def _key(message: Message) -> tuple[str, ...]:
    """Without arguments, which Inspect may tidy."""
    names = [call["name"] for call in _calls(message)]
    return message["role"], message["content"], message.get("tool_call_id") or "", *names


def _unused(name: str, ending: str, taken: Collection[str]) -> str:
    while name in taken:
        name += ending
    return name
