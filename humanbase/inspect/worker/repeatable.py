"""Makes chance and time the same in every play of a sample, since a run is resumed by playing it again.

This must be in place before any library takes its own reference to these functions.
"""

import ctypes
import datetime
import gc
import hashlib
import os
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from .line import Line
from .origins import installed_package, is_standard, is_tasks

# Monday, 5 January 2026, at 09:00 UTC. The task's clock gains a second each time that it is read.
_FIRST_MOMENT = 1_767_603_600.0

_seed = ""
_counts: Counter[str] = Counter()
_real_time = time.time


def seed(text: str) -> None:
    global _seed
    _seed = text
    _counts.clear()
    random.seed(text)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(random.getrandbits(32))


def install() -> None:
    # These two feed uuid, secrets and numpy's generators.
    os.urandom = random._urandom = _random_bytes  # type: ignore[attr-defined]
    _seed_new_generators()
    _leave_out_waiting()
    _give_the_task_its_own_date()


def _random_bytes(size: int) -> bytes:
    """Each function draws from a stream of its own, so that Inspect's ids never move the task's."""
    frame = sys._getframe(1)
    while frame.f_back and _only_passes_on(frame.f_code.co_filename):
        frame = frame.f_back
    stream = f"{frame.f_code.co_filename.rpartition('/')[2]}:{frame.f_code.co_name}"
    _counts[stream] += 1
    return hashlib.shake_256(f"{_seed}|{stream}|{_counts[stream]}".encode()).digest(size)


def _only_passes_on(filename: str) -> bool:
    return is_standard(filename) or installed_package(filename) in ("shortuuid", "numpy")


def _seed_new_generators() -> None:
    real = random.Random.seed

    def seed_generator(self: random.Random, a: Any = None, version: int = 2) -> None:
        real(self, _random_bytes(32) if a is None else a, version)

    random.Random.seed = seed_generator  # type: ignore[method-assign]
    random.seed = partial(seed_generator, random._inst)


def _leave_out_waiting() -> None:
    """Every time limit and timeout of a task reads this clock, so none runs while a player thinks."""
    real = time.monotonic
    time.monotonic = lambda: real() - Line.seconds_waited


def _now() -> float:
    """For the function that calls ours. Libraries get the real time, which certificates and locks need."""
    if not is_tasks(sys._getframe(2).f_code.co_filename):
        return _real_time()
    _counts["clock"] += 1
    return _FIRST_MOMENT + _counts["clock"]


def _give_the_task_its_own_date() -> None:
    local_time, strftime = time.localtime, time.strftime

    def at_now(convert: Callable[[float], Any]) -> Callable[..., Any]:
        return lambda seconds=None: convert(_now() if seconds is None else seconds)

    time.time = lambda: _now()
    time.time_ns = lambda: int(_now() * 10**9)
    time.localtime, time.gmtime, time.ctime = map(at_now, (time.localtime, time.gmtime, time.ctime))
    time.strftime = lambda form, moment=None: strftime(form, moment or local_time(_now()))
    # The class is changed in place, since pydantic and pandas would not take a subclass for it.
    methods = gc.get_referents(datetime.datetime.__dict__)[0]
    methods["now"] = classmethod(lambda cls, tz=None: cls.fromtimestamp(_now(), tz))
    methods["utcnow"] = methods["today"] = classmethod(lambda cls: cls.fromtimestamp(_now()))
    gc.get_referents(datetime.date.__dict__)[0]["today"] = classmethod(lambda cls: cls.fromtimestamp(_now()))
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(datetime.date))
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(datetime.datetime))
