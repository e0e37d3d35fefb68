"""A tool's form, with the values that could go in the field that has the focus."""

from collections.abc import Iterable
from dataclasses import dataclass

from textual import events, on
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Button

from humanbase.tui.presses import in_a_hurry
from humanbase.tui.turns.boxes import Dropdown
from humanbase.tui.turns.forms.checks import read_form
from humanbase.tui.turns.forms.fields import ChoiceField, Field
from humanbase.tui.turns.forms.groups import ListField, PairField
from humanbase.tui.turns.forms.offers import Offers
from humanbase.tui.turns.forms.schemas import description_of
from humanbase.tui.turns.forms.views import FieldBox, FieldView
from humanbase.tui.turns.sheet import Sheet
from humanbase.tui.turns.values import SeenValues, Wanted
from humanbase.tui.widgets import Push, Text
from humanbase.turns.reading.lines import LABEL, Value
from sessions.record.values import Json


class UseButton(Push):
    """Enter moves here from the last field, so a second Enter in a hurry may be a slip."""

    came_by_enter = False

    def action_press(self) -> None:
        came_by_enter, self.came_by_enter = self.came_by_enter, False
        if came_by_enter and in_a_hurry(self):
            self.notify(f"Press Enter once more for “{self.label}”.", timeout=2)
        else:
            super().action_press()


class Form(Vertical):
    DEFAULT_CSS = """
    Form > #fields { height: 1fr; scrollbar-gutter: stable; }
    Form #about { margin-bottom: 1; }
    Form #refusal { max-height: 5; }
    Form > HorizontalGroup > Push { margin-right: 1; }
    """

    @dataclass
    class Filled(Message):
        command: Json

    def __init__(
        self, name: str, schema: Json, fields: Field, values: SeenValues, extras: Iterable[Push]
    ) -> None:
        super().__init__(name=name)
        self.command, self.schema, self.fields, self._values = name, schema, fields, values
        self._offers, self._use, self._extras = (
            Offers(),
            UseButton("Use tool", "use", variant="primary"),
            extras,
        )
        self._checked: object = None
        self._refusal = Text(id="refusal", classes="problem")
        self._refusal.display = False
        self._offers.display = not all(isinstance(part, ChoiceField) for part in fields.parts)

    def compose(self) -> ComposeResult:
        with VerticalScroll(id="fields", can_focus=not self.fields.parts):
            if about := description_of(self.schema):
                yield Text(about, id="about")
            yield FieldView(self.fields)
        yield self._offers
        yield self._refusal
        yield HorizontalGroup(self._use, *self._extras)

    def _stops(self) -> list[FieldView]:
        return [view for view in self.query(FieldView) if view.is_to_fill_in]

    def _focused_view(self) -> FieldView | None:
        focused = self.screen.focused
        around = focused.ancestors if focused and self in focused.ancestors else []
        return next((view for view in around if isinstance(view, FieldView)), None)

    def take_focus(self) -> None:
        if view := next((view for view in self._stops() if view.field.is_blank), None):
            view.take_focus()
        else:
            self._go_to_button(by_enter=True)

    def _go_to_button(self, *, by_enter: bool) -> None:
        self._use.came_by_enter = by_enter
        self.screen.set_focus(self._use)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self.offer_values()
        if view := self._focused_view():
            shown = view if event.widget is view.control and view.is_to_fill_in else event.widget
            self.call_after_refresh(self._bring_into_view, shown, event.widget)

    def _bring_into_view(self, *widgets: Widget) -> None:
        """A field with its label if both fit, and otherwise the field."""
        for fields in self.query("#fields"):
            for widget in widgets:
                if widget.is_attached and widget.size.height <= fields.size.height:
                    fields.scroll_to_widget(widget, animate=False, immediate=True)
                    return

    def offer_values(self) -> None:
        box = self.screen.focused
        if isinstance(box, FieldBox) and self in box.ancestors and not box.field.is_long:
            wanted = Wanted(self._name_of(box), box.text, box.field.examples, box.field.kind != "string")
            self._offers.offer(self._values.for_field(wanted), wanted.name)
        else:
            self._offers.offer([], "")

    def _name_of(self, box: FieldBox) -> str:
        """In a row of a name and a value, the name that was typed."""
        groups = (view.field for view in box.ancestors if isinstance(view, FieldView))
        for group in (group for group in groups if isinstance(group, PairField)):
            return group.key.text if box.field is not group.key else LABEL
        return box.field.name

    @on(FieldView.Changed)
    def _changed(self, event: FieldView.Changed) -> None:
        self.offer_values()
        if event.is_done:
            # After the dropdown has taken the focus back from its list.
            self.app.call_later(self._move_on, event.view)

    async def press(self, key: str) -> None:
        """Enter or an arrow, in a field that is typed in."""
        view = self._focused_view()
        if not (view and isinstance(box := view.control, FieldBox)):
            return
        view.read_box()
        at_the_edge = (
            box.navigator.is_last_wrapped_line if key == "down" else box.navigator.is_first_wrapped_line
        )
        if key == "enter" and self._offers.current:
            await self.put(self._offers.current.value._replace(loose=False))
        elif key == "enter" and box.field.is_long:
            box.replace("\n", *box.selection, maintain_selection_offset=False)
        elif key == "enter":
            await self._move_on(view, by_enter=True)
        elif not (self._offers.current or at_the_edge(box.cursor_location)):
            await box.run_action(f"cursor_{key}")
        elif not self._offers.move(1 if key == "down" else -1) and not self._offers.current:
            self._step_from(view, 1 if key == "down" else -1)

    def _step_from(self, view: FieldView, by: int) -> None:
        """Only to another field: an Enter that was meant to pick a value must not press a button."""
        stops = self._stops()
        if 0 <= (place := stops.index(view) + by) < len(stops):
            stops[place].take_focus()

    async def put(self, value: Value) -> None:
        """Into the field that has the focus, or else into the first empty one."""
        view = self._focused_view()
        if not (view and view.is_to_fill_in):
            self.take_focus()
            view = self._focused_view()
        if view is None:
            self.notify("Click the field that this should go in, and then click it again.", timeout=3)
        elif isinstance(view.field, ChoiceField) and isinstance(view.control, Dropdown):
            if (place := view.field.place_of(value.text)) is None:
                self.notify("That is not one of this field's choices.", timeout=3)
            else:
                view.control.value = place
        elif isinstance(box := view.control, FieldBox):
            if value.loose or box.field.is_long:
                box.add_word(value.text)
                return
            box.put(value.text)
            view.read_box()
            await self._move_on(view)

    async def _move_on(self, view: FieldView, *, by_enter: bool = False) -> None:
        """A list's last row, once it is filled in, brings another. A blank row is passed over."""
        stops = self._stops()
        if view not in stops:
            return
        later = stops[stops.index(view) + 1 :]
        row = next(
            (one for one in view.ancestors_with_self if isinstance(one, FieldView) and one.number), None
        )
        if row and isinstance(rows := row.parent, FieldView) and isinstance(listed := rows.field, ListField):
            beyond = [stop for stop in later if row not in stop.ancestors]
            is_done = beyond == later and row.field is listed.rows[-1]
            if row.field.is_blank:
                later = beyond
            elif is_done and len(listed.rows) != listed.most:
                await rows.add_row()
                return
        if later:
            later[0].take_focus()
        else:
            self._go_to_button(by_enter=by_enter)

    @on(Sheet.Picked)
    async def _picked(self, event: Sheet.Picked) -> None:
        event.stop()
        await self.put(event.value)

    @on(Button.Pressed, "#use")
    def _check(self, event: Button.Pressed) -> None:
        event.stop()
        views = list(self.query(FieldView))
        for view in views:
            view.read_box()
        # The same form, sent again after a warning, is meant as it stands.
        is_meant, self._checked = self._checked == self.fields.draft(), self.fields.draft()
        arguments = read_form(self.fields, self.schema, may_be_empty=is_meant)
        for view in views:
            view.show_caption()
        self.show_refusal("")
        if arguments is not None:
            self.post_message(self.Filled({**arguments, "command": self.command}))
        elif wrong := next((view for view in views if view.field.problem), None):
            wrong.take_focus()
            self.call_after_refresh(self._bring_into_view, wrong, wrong.children[0])

    def show_refusal(self, error: str) -> None:
        if error or self._refusal.display:
            self._refusal.display = bool(error)
            self._refusal.update(Content(f"⚠ {error}"))
