"""Work that goes on beside a page, and then draws on it."""

from collections.abc import Awaitable, Callable

from textual.css.query import NoMatches
from textual.widget import Widget


def while_open(widget: Widget, work: Callable[[], Awaitable[object]], *, exclusive: bool = False) -> None:
    """Textual removes a closing widget's children before it cancels its work, which may end in between."""

    async def run() -> None:
        try:
            await work()
        except NoMatches:
            if widget.is_running:
                raise

    widget.run_worker(run(), exclusive=exclusive)
