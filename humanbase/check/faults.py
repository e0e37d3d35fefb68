"""An author's code may raise anything. The check reports that, and goes on."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from humanbase.benchmark.interface import Finding
from humanbase.errors import is_explained


def failed(subject: str, text: str) -> Finding:
    return Finding("FAIL", subject, text)


def what_raised(doing: str, error: Exception, remedy: str = "mend the code there") -> str:
    if is_explained(error):
        return f"{doing} failed. {error}"
    frames = traceback.extract_tb(error.__traceback__)
    # The place in the author's own code, rather than in a library that it calls.
    own = [one for one in frames if not {"site-packages", "check"} & set(Path(one.filename).parts)]
    place = (own or frames)[-1]
    words = " ".join(f"{type(error).__name__}: {error}".split())[:300]
    return f"{doing} raised {words} ({Path(place.filename).name}, line {place.lineno}); {remedy}."


@contextmanager
def reporting(found: list[Finding], subject: str, doing: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        found.append(failed(subject, what_raised(doing, error)))
