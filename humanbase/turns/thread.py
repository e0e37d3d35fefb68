"""The thread on which one environment works, so that the event loop goes on meanwhile."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

_Value = TypeVar("_Value")


class StoppedError(Exception):
    """The work was broken off."""


class EnvironmentThread:
    """Once it is stopped, nobody waits for it, not even Python's exit, and it reaches the loop no more."""

    def __init__(self) -> None:
        self.is_stopped = False
        self._loop = asyncio.get_running_loop()
        self._waiting = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]()
        self._outcome: Future[Any] = Future()
        self._on_the_loop: Future[Any] = Future()
        self._stopping = threading.Lock()
        threading.Thread(target=self._work, name="environment", daemon=True).start()

    async def do(self, work: Callable[[], _Value]) -> _Value:
        """One piece of work at a time."""
        self._outcome = outcome = Future[_Value]()
        self._waiting.put((work, outcome))
        return await asyncio.wrap_future(outcome)

    def on_the_loop(self, work: Callable[[], Coroutine[None, None, _Value]]) -> _Value:
        """For the thread to call, since clients and the database belong to the event loop's."""

        async def unless_stopped() -> _Value:
            if self.is_stopped:
                raise StoppedError
            return await work()

        with self._stopping:
            if self.is_stopped:
                raise StoppedError
            self._on_the_loop = future = asyncio.run_coroutine_threadsafe(unless_stopped(), self._loop)
        try:
            return future.result()
        except CancelledError:
            raise StoppedError from None

    def stop(self) -> None:
        with self._stopping:
            self.is_stopped = True
        with suppress(InvalidStateError):
            self._outcome.set_exception(StoppedError())
        self._on_the_loop.cancel()
        self._waiting.put(None)

    def _work(self) -> None:
        while job := self._waiting.get():
            work, outcome = job
            # The outcome is settled already if the work was broken off.
            with suppress(InvalidStateError):
                try:
                    outcome.set_result(work())
                except BaseException as error:
                    outcome.set_exception(_passable(error))


def _passable(error: BaseException) -> BaseException:
    """asyncio would take some errors for an order to stop, and a future refuses `StopIteration`."""
    if isinstance(error, Exception) and not isinstance(error, CancelledError | StopIteration):
        return error
    stand_in = RuntimeError(repr(error))
    stand_in.__cause__ = error
    return stand_in
