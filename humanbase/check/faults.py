"""An author's code may raise anything. The check reports that, and goes on."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from humanbase.benchmark.interface import Finding
from humanbase.errors import is_explained

_NOT_THE_AUTHORS = {"humanbase", "sessions", "pydantic", *sys.stdlib_module_names}


def failed(subject: str, text: str) -> Finding:
    return Finding("FAIL", subject, text)


def what_raised(doing: str, error: Exception, remedy: str = "mend the code there") -> str:
    if is_explained(error):
        return f"{doing} failed. {error}"
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [
        one
        for one in frames
        if one[0].f_globals.get("__name__", "").partition(".")[0] not in _NOT_THE_AUTHORS
    ]
    frame, line = (own or frames)[-1]
    words = " ".join(f"{type(error).__name__}: {error}".split())[:300]
    return f"{doing} raised {words} ({Path(frame.f_code.co_filename).name}, line {line}); {remedy}."


@contextmanager
def reporting(found: list[Finding], subject: str, doing: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        found.append(failed(subject, what_raised(doing, error)))
