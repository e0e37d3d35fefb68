"""What Textual's `App` has no public hook for."""

from typing import Any

from textual.dom import DOMNode
from textual.driver import Driver
from textual.screen import Screen
from textual.widget import Widget

from humanbase.tui.patches.editing import SelectAll
from humanbase.tui.patches.memory import forget_removed_watchers
from humanbase.tui.patches.terminal_input import read_tolerantly


class PatchedApp(SelectAll):
    def __init__(self) -> None:
        super().__init__()
        read_tolerantly(self.driver_class)

    def note_error(self, error: Exception) -> None:
        """The app is about to end because of this error, and will print nothing about it."""

    def _build_driver(self, *arguments: Any, **options: Any) -> Driver:
        driver = super()._build_driver(*arguments, **options)
        # A process that was stopped would go on with a second reader of keys, and could then never exit.
        driver._auto_restart = False
        return driver

    def _handle_exception(self, error: Exception) -> None:
        self.note_error(error)
        super()._handle_exception(error)

    def _fatal_error(self) -> None:
        # Textual would print a traceback with local variables.
        self.panic()

    def _register(self, parent: DOMNode, *widgets: Widget, **options: Any) -> list[Widget]:
        # Textual gives a screen its breakpoints only after a first frame, which would then jump.
        for screen in widgets:
            if isinstance(screen, Screen):
                across = screen.HORIZONTAL_BREAKPOINTS or self.HORIZONTAL_BREAKPOINTS
                down = screen.VERTICAL_BREAKPOINTS or self.VERTICAL_BREAKPOINTS
                for length, breakpoints in zip(self.size, (across, down), strict=True):
                    screen.add_class(*screen._get_breakpoint_classes(length, breakpoints or []), update=False)
        forget_removed_watchers(self)
        return super()._register(parent, *widgets, **options)

    def watch_app_focus(self, focused: bool) -> None:
        # Textual gives no first focus to a screen that opened while another window was in front.
        if focused and self.screen_stack:
            self.screen._update_auto_focus()
