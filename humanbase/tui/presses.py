"""Make a held key or a double click count once.

A terminal reports no key releases. A held key arrives as one press, a pause, then a fast stream, and the
stream's first key looks just like a brisk second press. So a key that could be either waits an instant,
and is dropped if the stream follows.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable

from textual import events
from textual.app import App

Deliver = Callable[[events.Event], Awaitable[None]]

# In seconds. Keys repeat every 30 to 40 ms on Windows and Linux, and every 90 ms on macOS.
REPEAT_GAP = 0.11
FAST_REPEAT_GAP = 0.05
LONGEST_PAUSE_BEFORE_REPEAT = 0.8
DOUBLE_CLICK_GAP = 0.3


class PressGuard:
    def __init__(self, app: App[object], on_activity: Callable[[], None]) -> None:
        self._app = app
        self._on_activity = on_activity
        self._wait = REPEAT_GAP if app.is_web or sys.platform == "darwin" else FAST_REPEAT_GAP
        self._last_key: events.Key | None = None
        self._waiting: events.Key | None = None
        self._last_click: events.MouseDown | None = None
        self._doubled = False
        self._thawed_at = float("-inf")

    def forget_queued(self) -> None:
        """Drop the presses made while the screen stood still, which would pass months unseen."""
        self._thawed_at = events.Event().time

    async def take(self, event: events.InputEvent, deliver: Deliver) -> None:
        self._on_activity()
        if event.time < self._thawed_at:
            return
        if isinstance(event, events.Key):
            await self._take_key(event, deliver)
            return
        if isinstance(event, events.MouseDown):
            self._doubled = self._doubles_last_click(event)
            self._last_click = self._last_click if self._doubled else event
        if not (self._doubled and isinstance(event, events.MouseDown | events.MouseUp)):
            await deliver(event)

    def _doubles_last_click(self, click: events.MouseDown) -> bool:
        last = self._last_click
        return (
            last is not None
            and click.time - last.time < DOUBLE_CLICK_GAP
            and click.screen_offset.get_distance_to(last.screen_offset) < 2
        )

    async def _take_key(self, key: events.Key, deliver: Deliver) -> None:
        last, self._last_key = self._last_key, key
        gap = key.time - last.time if last and last.key == key.key and self._is_command(key) else None
        if gap is not None and gap < REPEAT_GAP:
            self._waiting = None
            return
        await self._release(self._waiting, deliver)
        if gap is not None and gap < LONGEST_PAUSE_BEFORE_REPEAT:
            self._waiting = key
            # Through the app's queue, so that a key that has already arrived is seen first.
            asyncio.get_running_loop().call_later(
                self._wait, self._app.call_later, self._release, key, deliver
            )
        else:
            await deliver(key)

    async def _release(self, key: events.Key | None, deliver: Deliver) -> None:
        if key is not None and key is self._waiting:
            self._waiting = None
            await deliver(key)

    def _is_command(self, key: events.Key) -> bool:
        """Typing, Tab and the arrows repeat as usual."""
        focused = self._app.focused
        typing = focused is not None and focused.check_consume_key(key.key, key.character)
        return key.key in ("enter", "escape") or (key.is_printable and not typing)
