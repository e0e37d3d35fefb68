"""What a player does in the browser, as the record will hold it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Literal

BINDING = "__humanbaseActivity"
SCRIPT = files(__package__).joinpath("activity.js").read_text(encoding="utf-8")
TYPING_BURST_SECONDS = 1.0

ActivityKind = Literal[
    "navigation",
    "click",
    "typing",
    "tab",
    "dialog",
    "download",
    "write",
    "notice",
    "paste",
    "site_fault",
    "refused",
    "viewport",
    "unfocused",
]


@dataclass(frozen=True)
class Activity:
    kind: ActivityKind
    text: str
    tab: int | None = None
    count: int = 1


class ActivityLog:
    """Passes activities on in order, joining the keys typed into one field within a second."""

    def __init__(self, record: Callable[[Activity], None]) -> None:
        self._record = record
        self._typing: Activity | None = None
        self._timer: asyncio.TimerHandle | None = None

    def add(self, activity: Activity) -> None:
        if self._typing and replace(self._typing, count=1) == activity:
            self._typing = replace(self._typing, count=self._typing.count + 1)
            return
        self.flush()
        if activity.kind == "typing":
            self._typing = activity
            self._timer = asyncio.get_running_loop().call_later(TYPING_BURST_SECONDS, self.flush)
        else:
            self._record(activity)

    def flush(self) -> None:
        if self._timer:
            self._timer.cancel()
        typing, self._typing = self._typing, None
        if typing:
            self._record(typing)
