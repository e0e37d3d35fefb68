"""The line protocol for a benchmark that is played in turns."""

import asyncio
from typing import BinaryIO

from humanbase.errors import UserError
from humanbase.models.errors import INTERRUPTED
from humanbase.models.line_protocol import parse_line, read_lines, write_line
from humanbase.models.modes import Unreadable
from humanbase.turns.outside import OutsidePlayer
from sessions.errors import StudyError


def serve_lines(program: OutsidePlayer, source: BinaryIO, sink: BinaryIO) -> None:
    """Answer every line until the input ends, the program stops listening, or a fault ends the run."""
    # The loop runs only for each answer, so that Ctrl+C can break off the wait for a line.
    with asyncio.Runner() as loop:
        try:
            opening, commands = loop.run(program.opening()), loop.run(program.commands())
            write_line(sink, {**opening, "commands": commands})
            example = next(iter(commands), "NAME")
            for line in read_lines(source):
                write_line(sink, loop.run(program.send(_command_in(line, example))))
                if program.fault:
                    break
        except KeyboardInterrupt:
            raise UserError(INTERRUPTED) from None
        finally:
            loop.run(program.aclose())


def _command_in(line: bytes, example: str) -> object:
    try:
        return parse_line(line, example)
    except StudyError as error:
        return Unreadable(line.decode(errors="backslashreplace"), str(error))
