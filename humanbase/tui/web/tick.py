"""A checkbox that shows its state without colour."""

from textual.content import Content
from textual.widgets import Checkbox


class Tick(Checkbox):
    DEFAULT_CSS = """
    Tick { background: transparent; max-width: 100%; }
    Tick.-on { text-style: bold; }
    """

    def __init__(self, label: str, value: bool, *, name: str) -> None:
        super().__init__(Content(label), value, id=name, compact=True)

    def render(self) -> Content:
        label = self.label.pad(1, 1).stylize_before(self.get_visual_style("toggle--label"))
        return Content.assemble("[x]" if self.value else "[ ]", label)
