from humanbase.cfo.screens import wording
from humanbase.cfo.screens.sitting import Sitting
from humanbase.tui.page import Page
from humanbase.tui.widgets import Text


class DeskPage(Page[None]):
    """A page opened from the desk, with the month and the budget in view."""

    hint = "Esc goes back"

    def __init__(self, sitting: Sitting) -> None:
        super().__init__()
        self.sitting, self.desk, self.habits = sitting, sitting.desk, sitting.habits

    def aside(self) -> str:
        return f"Month {self.desk.month} · {wording.budget(self.desk)}"

    def show_budget(self) -> None:
        self.query_one("#aside", Text).update(self.aside())
