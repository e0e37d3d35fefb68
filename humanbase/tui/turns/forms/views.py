"""The widgets of one field, and of the fields inside it."""

from dataclasses import dataclass

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Button, Select, TextArea

from humanbase.tui.dialogs import ConfirmDialog
from humanbase.tui.turns.boxes import Box, Dropdown
from humanbase.tui.turns.forms.fields import ChoiceField, Field, TextField
from humanbase.tui.turns.forms.groups import EitherField, GroupField, ListField
from humanbase.tui.widgets import Push, Text


class FieldBox(Box):
    BINDINGS = [
        Binding("enter", "screen.in_form('enter')", priority=True),
        Binding("down", "screen.in_form('down')", priority=True),
        Binding("up", "screen.in_form('up')", priority=True),
    ]

    def __init__(self, field: TextField) -> None:
        super().__init__(field.text)
        self.field = field
        self.set_class(field.is_long, "-long")


class FieldView(VerticalGroup):
    """It writes what is entered straight into its `field`. A row of a list has a `number`."""

    DEFAULT_CSS = """
    FieldView.-nested { border-left: solid $rule; }
    FieldView .caption { width: 1fr; }
    FieldView .number { width: 3; color: $quiet; }
    FieldView HorizontalGroup > Box, FieldView HorizontalGroup > Dropdown { width: 1fr; }
    FieldView Box.-long { min-height: 2; }
    FieldView #remove.-style-default.-textual-compact { min-width: 3; padding: 0; background: transparent; }
    FieldView #add.-style-default.-textual-compact { padding: 0; background: transparent; color: $primary; }
    """

    @dataclass
    class Changed(Message):
        """`is_done` when a choice was made, so that the focus may move on."""

        view: "FieldView"
        is_done: bool = False

    def __init__(self, field: Field, number: int | None = None) -> None:
        super().__init__()
        self.field, self.number = field, number
        self.control: FieldBox | Dropdown | None = None
        self._is_on_one_line = number is not None and isinstance(field, TextField | ChoiceField)
        self.set_class(number is not None and not self._is_on_one_line, "-nested")

    def compose(self) -> ComposeResult:
        self._caption = Text(classes="caption")
        self.show_caption()
        if self._is_on_one_line:
            yield self._caption
            yield HorizontalGroup(
                Text(f"{self.number}.", classes="number"), *self._inside(), Push("✕", "remove")
            )
            return
        yield self._caption if self.number is None else HorizontalGroup(self._caption, Push("✕", "remove"))
        yield from self._inside()

    def show_caption(self) -> None:
        field, parts = self.field, []
        label = f"Row {self.number}" if self.number and not self._is_on_one_line else field.label
        if label:
            optional = " (optional)" if field.nullable or not field.required else ""
            parts.append(Content.assemble((label, "bold"), (optional, "$quiet")))
        if field.help:
            parts.append(Content.styled(field.help, "$quiet"))
        if field.problem:
            parts.append(Content.styled(f"⚠ {field.problem}", "bold $error"))
        caption = Content("\n").join(parts)
        self._caption.display = bool(parts)
        if caption != self._caption.content:
            self._caption.update(caption)

    def _inside(self) -> list[Widget]:
        match field := self.field:
            case TextField():
                self.control = FieldBox(field)
                return [self.control]
            case ChoiceField():
                self.control = Dropdown(field.labels, field.chosen, "Choose…")
                return [self.control]
            case EitherField():
                prompt = "Kind of value…" if field.is_ambiguous else ""
                self.control = Dropdown(field.labels, field.chosen, prompt)
                return [self.control, FieldView(field.current)]
            case ListField():
                rows: list[Widget] = [FieldView(row, at) for at, row in enumerate(field.rows, start=1)]
                return [*rows, Push("+ Add a row", "add", disabled=len(rows) == field.most)]
            case GroupField(is_open=False):
                return [Push("+ Fill this in", "add")]
        inside = [FieldView(part) for part in field.parts]
        return [*(view.add_class("-nested") if field.label else view for view in inside)]

    @property
    def is_to_fill_in(self) -> bool:
        """Enter passes over the buttons, and over the choice of a kind."""
        return isinstance(self.field, TextField | ChoiceField)

    def take_focus(self) -> None:
        inside = (view.control for view in self.query(FieldView) if view.is_to_fill_in)
        target = self.control or next(inside, None) or next(iter(self.query(Push)), None)
        if target:
            self.screen.set_focus(target, scroll_visible=False)

    async def add_row(self) -> None:
        assert isinstance(self.field, ListField)
        row, button = FieldView(self.field.add(), len(self.field.rows)), self.children[-1]
        await self.mount(row, before=button)
        row.take_focus()
        button.disabled = len(self.field.rows) == self.field.most

    async def _redraw(self) -> None:
        self.screen.set_focus(None)
        await self.recompose()
        self.post_message(self.Changed(self))

    @on(Button.Pressed, "#add")
    async def _add(self, event: Button.Pressed) -> None:
        event.stop()
        if isinstance(self.field, GroupField):
            self.field.open()
            await self._redraw()
            self.take_focus()
        else:
            await self.add_row()

    @on(Button.Pressed, "#remove")
    def _ask_to_remove(self, event: Button.Pressed) -> None:
        event.stop()
        rows, row = self.parent, self.field
        assert isinstance(rows, FieldView)

        def remove(sure: bool | None) -> None:
            if sure:
                rows.call_later(rows.remove_row, row)

        if row.is_blank:
            remove(True)
        else:
            asking = ConfirmDialog(
                "Remove this row?", "What is in it will be lost.", yes="Remove", no="Keep it"
            )
            self.app.push_screen(asking, remove)

    async def remove_row(self, row: Field) -> None:
        if isinstance(self.field, ListField) and row in self.field.rows:
            self.field.rows.remove(row)
            await self._redraw()
            self.screen.set_focus(self.children[-1])

    @on(TextArea.Changed)
    def _typed(self, event: TextArea.Changed) -> None:
        event.stop()
        self.read_box()
        self.post_message(self.Changed(self))

    def on_field_view_changed(self) -> None:
        """Something in it has changed, which may have mended it."""
        if self.field.problem:
            self.field.problem = ""
            self.show_caption()

    def read_box(self) -> None:
        if isinstance(box := self.control, FieldBox) and box.field.text != box.text:
            box.field.text, box.field.problem = box.text, ""
            self.show_caption()

    @on(Select.Changed)
    async def _chosen(self, event: Select.Changed) -> None:
        event.stop()
        field, place = self.field, event.value if isinstance(event.value, int) else None
        if isinstance(field, ChoiceField) and place != field.chosen:
            field.chosen, field.problem = place, ""
            self.show_caption()
            self.post_message(self.Changed(self, is_done=place is not None))
        elif isinstance(field, EitherField) and place is not None and place != field.chosen:
            if field.chosen is None and place == 0 and not field.is_ambiguous:
                return
            field.choose(place)
            field.problem = ""
            self.show_caption()
            inside = FieldView(field.current)
            await self.children[-1].remove()
            await self.mount(inside)
            inside.take_focus()
            self.post_message(self.Changed(self))
