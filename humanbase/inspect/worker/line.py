"""The connection to humanbase, with one JSON object on each line."""

import json
import os
import socket
import threading
import time
import traceback
from pathlib import Path
from typing import Any, NoReturn

from .origins import is_tasks

Json = dict[str, Any]


class Line:
    # The time that this process has waited for a player or a role.
    seconds_waited = 0.0

    def __init__(self, descriptor: int) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._reader = self._socket.makefile("rb")
        self._turn = threading.RLock()

    def send(self, **message: Any) -> None:
        with self._turn:
            self._socket.sendall(json.dumps(message).encode() + b"\n")

    def receive(self) -> Json:
        if not (text := self._reader.readline()):
            os._exit(0)
        message: Json = json.loads(text)
        return message

    def exchange(self, **message: Any) -> Json:
        """It blocks the event loop on purpose, so that calls made at once always come in the same order."""
        with self._turn:
            started = time.perf_counter()
            self.send(**message)
            answer = self.receive()
            Line.seconds_waited += time.perf_counter() - started
            return answer

    def end(self, **message: Any) -> NoReturn:
        """Not an exception, which a task could catch and then carry on."""
        try:
            self.send(**message)
        finally:
            os._exit(0)

    def refuse(self, reason: str) -> NoReturn:
        self.end(unfit=reason)

    def fail(self, error: BaseException) -> NoReturn:
        """The error's own words may hold a target, so they go apart from what a player may read."""
        where = [frame for frame in traceback.extract_tb(error.__traceback__) if is_tasks(frame.filename)]
        place = f" in line {where[-1].lineno} of {Path(where[-1].filename).name}" if where else ""
        self.end(
            fault=f"The task's code stopped with {type(error).__name__}{place}.",
            details="".join(traceback.format_exception(error)),
        )
