"""A page of things to buy with a tool call: a list, what is already owned, and one button that spends."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Button

from humanbase.cfo.screens import wording
from humanbase.cfo.screens.session import DeskPage, DeskSession
from humanbase.tui.widgets import Push
from sim_core.commands import Tool


class Items(VerticalScroll, can_focus=False):
    BINDINGS = [Binding("up", "screen.step(-1)"), Binding("down", "screen.step(1)")]


class PurchasePage(DeskPage):
    """Moving through the list is free. Pressing an item moves to the button that states its price."""

    DEFAULT_CSS = """
    PurchasePage Items { width: 38; }
    PurchasePage Items > Push.-style-default.-textual-compact {
        width: 100%; padding: 0; background: transparent; text-align: left; content-align: left middle;
        text-wrap: nowrap; text-overflow: ellipsis;
    }
    PurchasePage #viewer { width: 1fr; }
    """
    AUTO_FOCUS = ""
    hint = "✔ bought: free to see again"

    def __init__(self, session: DeskSession, titles: dict[str, str]) -> None:
        super().__init__(session)
        self.titles = titles
        self.chosen = self.memory.chosen_items.get(self.heading, next(iter(titles)))
        self._items = {name: Push(titles[name], f"item-{place}") for place, name in enumerate(titles)}
        self._buy = Push("", "buy", variant="primary")

    def viewer(self) -> ComposeResult:
        raise NotImplementedError

    def show(self) -> None:
        """Fill the viewer with the chosen item."""
        raise NotImplementedError

    def bought_in(self, name: str) -> int | None:
        raise NotImplementedError

    def purchase(self) -> Tool:
        raise NotImplementedError

    def mark(self, name: str) -> str:
        return "·" if self.bought_in(name) is None else "✔"

    def body(self) -> ComposeResult:
        with Horizontal():
            yield Items(*self._items.values(), classes="panel")
            with Vertical(id="viewer"):
                yield from self.viewer()

    def buttons(self) -> ComposeResult:
        yield self._buy
        yield from super().buttons()

    def on_mount(self) -> None:
        self.refresh_all()
        self._items[self.chosen].focus()

    def action_step(self, by: int) -> None:
        names = list(self._items)
        self._choose(names[(names.index(self.chosen) + by) % len(names)])
        self.set_focus(self._items[self.chosen])

    @on(Button.Pressed, "Items > Push")
    def offer(self, event: Button.Pressed) -> None:
        self._choose(next(name for name, item in self._items.items() if item is event.button))
        self.focus_after_choosing()

    def _choose(self, name: str) -> None:
        self.chosen = self.memory.chosen_items[self.heading] = name
        self.refresh_all()

    def focus_after_choosing(self) -> None:
        self.set_focus(self.query_one("#back") if self._buy.disabled else self._buy)

    @on(Button.Pressed, "#buy")
    def buy(self) -> None:
        if not self._buy.disabled and self.session.send(self.purchase()):
            self.set_focus(self._items[self.chosen])
            self.refresh_all()
            self.show_budget()

    def refresh_all(self) -> None:
        for name, item in self._items.items():
            item.label = Content(f"{self.mark(name)} {self.titles[name]}")
            item.variant = "primary" if name == self.chosen else "default"
        bought, calls = self.bought_in(self.chosen), self.desk.observation.tool_calls_left
        offer = f"{'Get it' if bought is None else 'Update it'}: {wording.price(self.desk)}"
        fresh = bought == self.desk.month
        self._buy.label = "Up to date" if fresh else offer if calls else "No calls left"
        self._buy.disabled = fresh or not calls
        self._buy.refresh(layout=True)
        self.show()
