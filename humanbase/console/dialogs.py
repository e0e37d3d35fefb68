"""The console's own dialogs. Each can be answered with clicks alone."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager

from textual import on
from textual.app import App, ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Button, Input

from humanbase.console.fields import Field
from humanbase.errors import UserError
from humanbase.tui.dialogs import Answer, Dialog, PromptDialog
from humanbase.tui.widgets import Push, Text


class BusyDialog(ModalScreen[None]):
    DEFAULT_CSS = """
    BusyDialog { align: center middle; }
    BusyDialog > Text { width: auto; padding: 1 3; background: $surface; border: round $primary; }
    """

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def compose(self) -> ComposeResult:
        yield Text(self._text)


@asynccontextmanager
async def showing(app: App[object], busy: str) -> AsyncIterator[None]:
    """Keeps keys and clicks away from the screen meanwhile, unless there is no text."""
    if not busy:
        yield
        return
    await app.push_screen(dialog := BusyDialog(busy))
    try:
        yield
    finally:
        if dialog.is_active:
            await dialog.dismiss()


class ReasonDialog(PromptDialog):
    """A click on one of the `usual` reasons fills the field. `given` is what stands there at first."""

    DEFAULT_CSS = """
    ReasonDialog #usual { height: auto; }
    ReasonDialog #usual > Push { width: 100%; text-align: left; content-align: left middle; }
    ReasonDialog #message { margin-bottom: 1; }
    """

    def __init__(
        self,
        title: str,
        message: str,
        ok: str,
        usual: Sequence[str] = (),
        *,
        given: str = "",
        required: bool = True,
    ) -> None:
        missing = "Give a reason, or choose one." if required else None
        super().__init__(title, message, ok, lambda text: None if text else missing)
        self._usual, self._given = usual, given

    def body(self) -> ComposeResult:
        yield Text(self.message, id="message")
        yield Input(self._given, placeholder="Your reason", max_length=self._max_length)
        yield Vertical(*(Push(reason, f"reason-{n}") for n, reason in enumerate(self._usual)), id="usual")
        yield Text(id="problem", classes="problem")

    @on(Button.Pressed, "#usual > Push")
    def _fill(self, event: Button.Pressed) -> None:
        field = self.query_one(Input)
        field.value = str(event.button.label)
        field.focus()


class MenuDialog(Dialog[str | None]):
    """Answers with the key of the option that was pressed. Each option has a label and an explanation."""

    DEFAULT_CSS = """
    MenuDialog .option { layout: horizontal; height: auto; margin-top: 1; }
    MenuDialog .option > Push { width: 20; margin-right: 2; }
    MenuDialog .option > Text { width: 1fr; }
    """
    AUTO_FOCUS = ".option > Push"
    BINDINGS = [("up", "app.focus_previous"), ("down", "app.focus_next")]

    def __init__(self, title: str, message: str, options: Mapping[str, tuple[str, str]]) -> None:
        super().__init__(title, message)
        self._options = options

    def body(self) -> ComposeResult:
        yield from super().body()
        for key, (label, about) in self._options.items():
            yield Vertical(Push(label, key), Text(about, classes="quiet"), classes="option")

    @on(Button.Pressed, ".option > Push")
    def _choose(self, event: Button.Pressed) -> None:
        self.answer(event.button.id)


class FormDialog(Dialog[Answer | None]):
    """Subclasses give `body` and `read`. A mistake that `read` raises is shown in the body's `#problem`."""

    AUTO_FOCUS = "Input"

    def __init__(self, title: str, message: str, ok: str) -> None:
        super().__init__(title, message)
        self._ok = ok

    def buttons(self) -> ComposeResult:
        yield Push(self._ok, "confirm", variant="primary")
        yield Push("Cancel", "cancel")

    def read(self) -> Answer:
        raise NotImplementedError

    @on(Input.Submitted)
    @on(Button.Pressed, "#confirm")
    def _confirm(self) -> None:
        try:
            self.answer(self.read())
        except UserError as error:
            self.query_one("#problem", Text).update(str(error))


class FieldsDialog(FormDialog[dict[str, str]]):
    """Asks for a few lines of text. `fields` has each one's label and first value, by its id."""

    def __init__(self, title: str, message: str, ok: str, fields: Mapping[str, tuple[str, str]]) -> None:
        super().__init__(title, message, ok)
        self._fields = fields

    def body(self) -> ComposeResult:
        yield from super().body()
        for key, (label, value) in self._fields.items():
            yield Field(label, key, value)

    def read(self) -> dict[str, str]:
        return {str(field.id): field.value.strip() for field in self.query(Input)}
