"""A page for editing the protocol or the consent text. A mistake is named before anything is saved."""

from collections.abc import Callable
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import TextArea

from humanbase.console.context import Context
from humanbase.console.widgets import Action, ActionScreen
from humanbase.errors import UserError
from humanbase.tui.dialogs import ConfirmDialog
from humanbase.tui.widgets import Text
from sessions import Study
from sessions.files import read_text


class EditorPage(ActionScreen):
    BINDINGS = [Binding("escape", "press('back')", priority=True), Binding("ctrl+s", "press('save')")]
    AUTO_FOCUS = "TextArea"

    def __init__(self, context: Context, path: Path, advice: str, save: Callable[[Study, str], None]) -> None:
        super().__init__(name="editor")
        self.context, self._path, self._advice, self._save_to = context, path, advice, save
        self._original = read_text(path)
        self._area = TextArea(self._original, show_line_numbers=True, classes="main")

    def compose(self) -> ComposeResult:
        yield Text(f"{self._path.name} · {self._advice}", classes="title-bar")
        yield self._area
        with Horizontal(classes="actions"):
            yield Text("Ctrl+S saves · Esc goes back", classes="gap quiet")
            yield Action("Back", "back", "", self._back)
            yield Action("Save", "save", "", self._save)

    def action_press(self, name: str) -> None:
        self.query_one(f"#{name}", Action).press()

    async def _save(self) -> None:
        if read_text(self._path) != self._original:
            raise UserError(f"{self._path.name} was changed elsewhere meanwhile; go back, and open it again.")
        text = self._area.text
        await self.context.change(lambda study: self._save_to(study, text))
        self.dismiss(True)

    async def _back(self) -> None:
        dialog = ConfirmDialog("Leave without saving?", "Your changes are lost.", "Leave", "Stay")
        if self._area.text == self._original or await self.context.ask(dialog):
            self.dismiss(False)
