"""What a player sent and was told, step by step."""

from humanbase.turns.environment import Reply
from humanbase.turns.reading.lines import Line, plain_name
from humanbase.turns.reading.results import result_lines
from humanbase.turns.reading.text import text_lines
from humanbase.turns.record import History
from sessions.record.values import Json

_INDENT = 1


def command_title(command: Json, text_command: str | None, player: str) -> str:
    name = str(command.get("command"))
    return player if name == text_command else f"{player} used: {plain_name(name)}"


def argument_lines(command: Json, text_command: str | None) -> list[Line]:
    arguments = {key: value for key, value in command.items() if key != "command"}
    if command.get("command") == text_command:
        return list(text_lines(str(arguments.get("text", "")), _INDENT))
    return result_lines(arguments, indent=_INDENT) if arguments else []


def command_lines(command: Json, text_command: str | None, player: str = "You") -> list[Line]:
    title = command_title(command, text_command, player)
    return [Line(), Line.of(title, "own"), *argument_lines(command, text_command)]


def reply_lines(reply: Reply, command: Json | None = None, before: Reply | None = None) -> list[Line]:
    """How things stand is said only when it differs from the reply `before`."""
    lines: list[Line] = []
    if reply.error or not reply.ok:
        lines += [Line.of("That did not work", "problem"), *text_lines(reply.error or "", _INDENT)]
    if reply.result is not None:
        name = str(command.get("command")) if command else ""
        lines += [Line.of("Result", "heading"), *result_lines(reply.result, name, _INDENT)]
    if reply.observation is not None and (before is None or before.observation != reply.observation):
        lines += [Line.of("How things stand", "heading"), *result_lines(reply.observation, indent=_INDENT)]
    for said in reply.messages:
        lines += [Line(), Line.of(said.speaker, "speaker"), *text_lines(said.text, _INDENT)]
    return lines


def last_reply(history: History, steps_back: int = 0) -> Reply | None:
    if len(history.exchanges) > steps_back:
        return history.exchanges[-1 - steps_back][1]
    return history.opening.reply if history.opening else None


def transcript(history: History, player: str = "You") -> list[list[Line]]:
    """The lines of the opening, and then those of each step."""
    opening = history.opening
    before, text_command = (opening.reply, opening.text_command) if opening else (None, None)
    first = reply_lines(before) if before else []
    steps = [first[1:] if first and not first[0].text else first]
    for command, reply in history.exchanges:
        steps.append(command_lines(command, text_command, player) + reply_lines(reply, command, before))
        before = reply
    return steps
