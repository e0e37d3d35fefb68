"""Textual keeps removed widgets, so that memory and the pauses to collect garbage grow with every form."""

from functools import lru_cache, partial

from textual._styles_cache import StylesCache
from textual.app import App

# Its cache has the instance in each key, and so holds every line that the last thousand widgets drew.
_colours = partial(StylesCache.get_inner_outer.__wrapped__, None)
StylesCache.get_inner_outer = staticmethod(lru_cache(1024)(_colours))  # type: ignore[assignment, method-assign]


def forget_removed_watchers(app: App[object]) -> None:
    """A field watches the app's theme and its screen's selection, and is let go only when they change."""
    for watchers in getattr(app, "__watchers", {}).values():
        watchers[:] = [(node, callback) for node, callback in watchers if not node._closing]
    for signal in (screen.text_selection_started_signal for screen in app.screen_stack):
        for node in [node for node in signal._subscriptions if node._closing]:
            signal.unsubscribe(node)
