"""How the focus moves: arrows within a set of options, and Tab past it."""

from typing import Any, Literal

from textual.binding import Binding
from textual.screen import Screen
from textual.widget import Widget


class OptionSet(Widget):
    """Its children are the options. Once one is chosen, the set is a single stop for Tab.

    So that Tab and Enter alone reach every option, Tab steps through a set that has no answer yet, and
    Enter on the chosen option of a set that Tab has just come to opens it for that again.
    """

    BINDINGS = [Binding("up,left", "step(-1)", show=False), Binding("down,right", "step(1)", show=False)]
    _state: Literal["fresh", "tabbed_to", "open", "used"] = "fresh"

    @property
    def chosen(self) -> Widget | None:
        raise NotImplementedError

    def stops_at(self, option: Widget, from_inside: bool) -> bool:
        if from_inside:
            return self._state == "open" or (self.chosen is None and self._state != "used")
        return self.chosen in (None, option)

    def tab_came(self) -> None:
        self._state = "tabbed_to"

    def tab_left(self) -> None:
        self._state = "fresh"

    def mark_used(self) -> None:
        self._state = "used"

    def action_step(self, by: int) -> None:
        options, focused = list(self.children), self.screen.focused
        place = options.index(focused) + by if focused in options else min(by, 0)
        self.mark_used()
        self.screen.set_focus(option := options[place % len(options)])
        self.stepped_to(option)

    def stepped_to(self, option: Widget) -> None:
        """An arrow has moved the focus. That chooses nothing, unless a subclass says so."""

    def takes_enter(self, option: Widget) -> bool:
        """Whether Enter on this option does something else than choose it, and has done so."""
        if option is not self.chosen or self._state == "open":
            return False
        if self._state == "tabbed_to" and len(self.children) > 1:
            self._state = "open"
            self.screen.set_focus(next(other for other in self.children if other is not option))
        else:
            self.go_on()
        return True

    def go_on(self) -> None:
        """Enter was pressed on the option that is already chosen."""
        move_focus(self.screen, 1)


def move_focus(screen: Screen[Any], by: int) -> None:
    """What Tab does, or with -1, Shift+Tab."""
    focused = screen.focused
    here = _set_of(focused)
    stops = [
        widget
        for widget in screen.focus_chain
        if widget is focused or not (group := _set_of(widget)) or group.stops_at(widget, group is here)
    ]
    if not stops:
        return
    target = stops[(stops.index(focused) + by) % len(stops) if focused in stops else min(by, 0)]
    if (there := _set_of(target)) is not here:
        if here:
            here.tab_left()
        if there:
            there.tab_came()
    screen.set_focus(target)


def _set_of(widget: Widget | None) -> OptionSet | None:
    return widget.parent if widget and isinstance(widget.parent, OptionSet) else None
