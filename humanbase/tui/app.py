"""The one app. It holds the study and runs a flow: an async function that shows screens in turn."""

import asyncio
import gc
import os
import re
import signal
import threading
from collections.abc import Awaitable, Callable, Sequence
from types import FrameType

from rich.console import RenderableType
from rich.segment import Segment
from textual import events
from textual.binding import Binding
from textual.color import Color
from textual.filter import LineFilter
from textual.notifications import SeverityLevel
from textual.worker import WorkerFailed

from humanbase.benchmark.attendance import attendance
from humanbase.errors import UserError, explain
from humanbase.tui.focus import move_focus
from humanbase.tui.patches.app import PatchedApp
from humanbase.tui.presses import Presses, PressGuard
from humanbase.tui.room import TooSmall, cover_if_too_small
from humanbase.tui.themes import DARK, LIGHT
from sessions import Study

Flow = Callable[["HumanbaseApp"], Awaitable[object]]
SECONDS_TO_WIND_UP = 10
WIDE_COLUMNS = 110
_CONTROL_CODES = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class DropControlCodes(LineFilter):
    """Keeps control codes in anyone's text from reaching the terminal, which would obey them."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            Segment(_CONTROL_CODES.sub("", segment.text), segment.style)
            if _CONTROL_CODES.search(segment.text)
            else segment
            for segment in segments
        ]


SAFE_TEXT = DropControlCodes()


class HumanbaseApp(PatchedApp):
    """Exits with what its flow returns. Participants get it over the web, so it offers no files or shell."""

    TITLE = "humanbase"
    CSS_PATH = ["shared.tcss", "page.tcss"]
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE_COLUMNS, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]
    BINDINGS = [Binding("f2", "toggle_dark", "Dark or light", show=False)]

    def __init__(self, study: Study, flow: Flow) -> None:
        super().__init__()
        self.study = study
        self.failure: str | None = None
        self.press_guard: PressGuard | None = None
        self.presses = Presses(self)
        self._flow = flow
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = DARK.name

    def on_mount(self) -> None:
        # By link, the server says when the person is there.
        if not (self.is_headless or self.is_web):
            self.run_worker(attendance.watch_own_terminal(self._is_covered), group="attendance")
        self.run_worker(self._follow_flow(), group="flow")

    def _is_covered(self) -> bool:
        return cover_if_too_small(self, needs_room=bool(self.press_guard and self.press_guard.needs_room))

    async def _follow_flow(self) -> None:
        self.exit(await self._flow(self))

    def tell_coordinator(self, cause: str) -> None:
        """Of what holds this person up. Only a server has somewhere to say it that the person cannot see."""

    async def close_screens_above(self, depth: int) -> None:
        """Go back to where `screen_stack` had this length."""
        await asyncio.gather(*(self.pop_screen()() for _ in self.screen_stack[depth:]))

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.InputEvent) or event.is_forwarded:
            await super().on_event(event)
        elif self.press_guard is None or isinstance(self.screen, TooSmall) or self.press_guard.admits(event):
            await self.presses.take(event, super().on_event)

    def action_focus_next(self) -> None:
        move_focus(self.screen, 1)

    def action_focus_previous(self) -> None:
        move_focus(self.screen, -1)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [SAFE_TEXT, *super().get_line_filters()]

    def action_toggle_dark(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Messages may quote what a person typed, so they are never read as markup."""
        super().notify(message, title=title, severity=severity, timeout=timeout, markup=False)

    def action_help_quit(self) -> None:
        self.notify("To stop for now, press Ctrl+Q or close this window. What you have finished is saved.")

    def note_error(self, error: Exception) -> None:
        attendance.end_is_ours = not self.is_headless
        if self.failure is None:
            self.failure = explain(error.error if isinstance(error, WorkerFailed) else error)

    def panic(self, *renderables: RenderableType) -> None:
        if self.failure is None:
            self.failure = "The terminal stopped answering. Every step is saved: start again to carry on."
        super().panic()

    def on_load(self) -> None:
        # Every frame leaves garbage. Collecting it often keeps each pause to a few milliseconds.
        gc.set_threshold(5_000)
        if self.is_headless or not hasattr(signal, "SIGHUP"):
            return
        if threading.current_thread() is not threading.main_thread():
            return
        loop = asyncio.get_running_loop()

        def wind_up(number: int, _: FrameType | None) -> None:
            """Exit in order, so that flows stop their clocks. The alarm ends a write that hangs."""
            signal.alarm(SECONDS_TO_WIND_UP)
            if number == signal.SIGHUP:
                for stream in (1, 2):
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            loop.call_soon_threadsafe(self.exit)

        signal.signal(signal.SIGHUP, wind_up)
        signal.signal(signal.SIGTERM, wind_up)


def run_app(study: Study, flow: Flow) -> object:
    """Run a flow in this terminal. Any failure is raised as one sentence, once the terminal is restored."""
    app = HumanbaseApp(study, flow)
    result = app.run()
    if app.failure is not None:
        raise UserError(app.failure)
    return result
