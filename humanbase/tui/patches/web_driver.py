"""The app's end of the pipe to the server. Textual's driver expects one page, which never goes away."""

from collections.abc import Callable
from contextlib import suppress

from textual.app import App
from textual.drivers.web_driver import WebDriver


class PatchedWebDriver(WebDriver):
    def in_turn(self, work: Callable[[], None]) -> None:
        """Have the app do this after the keys that came before it. Any thread may call it."""
        self._app.call_later(work)

    def start_over(self) -> None:
        """Set up and draw a terminal that has missed all the output so far. Any thread may call it."""
        self.in_turn(self._draw_everything)

    def _draw_everything(self) -> None:
        self._enable_mouse_support()
        self._enable_bracketed_paste()
        self.write("\x1b[?25l")
        self._app.screen.refresh()

    def write(self, data: str) -> None:
        with suppress(BrokenPipeError):
            super().write(data)

    def write_meta(self, data: dict[str, object]) -> None:
        with suppress(BrokenPipeError):
            super().write_meta(data)


def report_ending(app: App[object], **details: object) -> None:
    """The server reads them as `AppProcess.ending`."""
    _tell_server(app, {"type": "ending", **details})


def report_trouble(app: App[object], cause: str) -> None:
    """The server gets it in `AppProcess.on_trouble`, and the page never does."""
    _tell_server(app, {"type": "trouble", "cause": cause})


def _tell_server(app: App[object], message: dict[str, object]) -> None:
    assert isinstance(app._driver, WebDriver)
    app._driver.write_meta(message)
