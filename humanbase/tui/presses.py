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
from textual.errors import NoWidget
from textual.scroll_view import ScrollView
from textual.scrollbar import ScrollBar
from textual.widget import Widget

from humanbase.benchmark.attendance import attendance

Deliver = Callable[[events.Event], Awaitable[None]]

# In seconds. Keys repeat every 30 to 40 ms on Windows and Linux, and every 90 ms on macOS.
REPEAT_GAP = 0.11
FAST_REPEAT_GAP = 0.05
LONGEST_PAUSE_BEFORE_REPEAT = 0.8
# What Windows and macOS allow by default.
DOUBLE_CLICK_GAP = 0.5
# In cells: how far the pointer may slip between the two clicks.
DOUBLE_CLICK_SLIP = 2
# After this many repeats the key is surely held, and a hiccup of the network is no new press.
REPEATS_OF_A_HELD_KEY = 3
HICCUP = 0.3


class Presses:
    """The app's one filter of keys and clicks. It outlives every page, as a held key does."""

    def __init__(self, app: App[object]) -> None:
        self._app = app
        self._wait = REPEAT_GAP if app.is_web or sys.platform == "darwin" else FAST_REPEAT_GAP
        self._last_key: events.Key | None = None
        self._waiting: events.Key | None = None
        self._repeats = 0
        self._last_click: tuple[events.MouseDown, Widget | None] | None = None
        self._doubled = False
        # Whether the latest key came so soon after the same key that it may be meant for the page before.
        self.hurried = False

    async def take(self, event: events.InputEvent, deliver: Deliver) -> None:
        if isinstance(event, events.Key):
            await self._take_key(event, deliver)
            return
        if isinstance(event, events.MouseDown):
            target = self._widget_under(event)
            self._doubled = self._doubles_last_click(event, target)
            self._last_click = self._last_click if self._doubled else (event, target)
        if not (self._doubled and isinstance(event, events.MouseDown | events.MouseUp)):
            await deliver(event)

    def _widget_under(self, click: events.MouseDown) -> Widget | None:
        try:
            return self._app.get_widget_at(*click.screen_offset)[0]
        except NoWidget:
            return None

    def _doubles_last_click(self, click: events.MouseDown, target: Widget | None) -> bool:
        if self._last_click is None:
            return False
        last, last_target = self._last_click
        neighbours = target and last_target and target.parent is last_target.parent
        return (
            round(click.time - last.time, 3) <= DOUBLE_CLICK_GAP
            and click.screen_offset.get_distance_to(last.screen_offset) <= DOUBLE_CLICK_SLIP
            and not (neighbours and _takes_every_click(target) and _takes_every_click(last_target))
        )

    async def _take_key(self, key: events.Key, deliver: Deliver) -> None:
        last, self._last_key = self._last_key, key
        again = last is not None and last.key == key.key and self._is_command(key)
        gap = key.time - last.time if last and again else float("inf")
        if gap < (HICCUP if self._repeats >= REPEATS_OF_A_HELD_KEY else REPEAT_GAP):
            self._waiting = None
            self._repeats += 1
            return
        self._repeats = 0
        await self._release(self._waiting, deliver)
        self.hurried = gap < LONGEST_PAUSE_BEFORE_REPEAT
        if self.hurried:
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


def _takes_every_click(widget: Widget | None) -> bool:
    """Fields, tables, scroll bars, and buttons such as a keypad's."""
    return getattr(widget, "repeats", isinstance(widget, ScrollView | ScrollBar))


def in_a_hurry(widget: Widget) -> bool:
    """Whether the key being handled came too soon after the same key to be an answer to a new page."""
    presses: Presses | None = getattr(widget.app, "presses", None)
    return presses is not None and presses.hurried


class PressGuard:
    """Set as the app's `press_guard` while a clock runs. It reports that the person is there."""

    def __init__(self, on_activity: Callable[[], None], *, needs_room: bool = True) -> None:
        self.needs_room = needs_room
        self._on_activity = on_activity

    def admits(self, event: events.InputEvent) -> bool:
        """Not what was pressed while the screen stood still, which would play on unseen."""
        self._on_activity()
        age = events.Event().time - event.time
        return attendance.present_since(attendance.now() - age)
