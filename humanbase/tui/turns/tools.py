"""The panel beside the conversation: the list of tools, or the form of one."""

from collections.abc import Mapping

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Button, OptionList, TextArea
from textual.widgets.option_list import Option

from humanbase.tui.turns.boxes import Box, caught_up
from humanbase.tui.turns.forms.form import Form
from humanbase.tui.turns.forms.schemas import description_of
from humanbase.tui.turns.session import TurnSession
from humanbase.tui.widgets import Push
from humanbase.turns.reading.lines import plain_name
from sessions.record.values import Json


class Finder(Box):
    BINDINGS = [
        Binding("enter", "screen.in_tools('select')", priority=True),
        Binding("down", "screen.in_tools('cursor_down')", priority=True),
        Binding("up", "screen.in_tools('cursor_up')", priority=True),
    ]


class ToolList(OptionList, can_focus=False):
    DEFAULT_CSS = """
    ToolList, ToolList.-textual-compact { height: 1fr; max-height: 100%; background: transparent; }
    ToolList > .option-list--option-highlighted { background: transparent; color: $foreground; }
    ToolList.-active > .option-list--option-highlighted {
        color: $primary; text-style: bold reverse;
    }
    """


class Tools(Vertical):
    DEFAULT_CSS = "Tools { border: round $rule; border-title-color: $primary; border-title-style: bold; }"

    def __init__(self, session: TurnSession) -> None:
        super().__init__()
        self._session = session
        self._finder, self._list = (
            Finder(placeholder="Type to find a tool", id="finder"),
            ToolList(compact=True),
        )
        self._choosing = Vertical(self._finder, self._list)
        self._schemas: Mapping[str, Json] = {}
        self._listed: list[str] = []
        self._focus_shown = False, ""
        self.form: Form | None = None
        self.border_title = "Tools"

    def compose(self) -> ComposeResult:
        yield self._choosing

    def show_focus(self) -> None:
        """With `:focus-within`, each move of the focus would restyle the whole form, which is slow."""
        state = self.has_focus_within, self.app.current_theme.primary
        if state != self._focus_shown:
            is_within, colour = self._focus_shown = state
            self.styles.border = ("heavy", colour) if is_within else None
            self._list.set_class(is_within, "-active")

    @property
    def has_only_a_form(self) -> bool:
        return len(self._schemas) == 1

    async def follow_commands(self) -> None:
        """A step may have changed them."""
        schemas = self._session.tools
        changed, self._schemas = schemas != self._schemas, schemas
        self.display = bool(schemas)
        if changed:
            self._list_tools()
        name = next(iter(schemas)) if self.has_only_a_form else self._session.drafts.tool
        if name is None or name not in schemas:
            await self.close_form()
        elif changed or self.form is None:
            await self.open_form(name)

    def take_focus(self) -> None:
        if self.form:
            self.form.take_focus()
        elif self.display:
            self.screen.set_focus(self._finder)

    @on(TextArea.Changed, "#finder")
    def _list_tools(self) -> None:
        """Those with the words in their name, and then those with the words in their description."""
        words = self._finder.text.casefold().replace("_", " ").split()
        named = [name for name in self._schemas if _has(words, plain_name(name))]
        described = [name for name, schema in self._schemas.items() if _has(words, description_of(schema))]
        listed = list(dict.fromkeys(named + described))
        if listed != self._listed:
            self._listed = listed
            nothing = Option(Content("No tool has these words."), disabled=True)
            options = [Option(Content.assemble(("• ", "$primary"), plain_name(name))) for name in listed]
            self._list.set_options(options or [nothing])
            self._list.highlighted = 0 if listed else None

    async def press(self, action: str) -> None:
        await caught_up(self._finder)
        self._list_tools()
        if action != "select":
            await self._list.run_action(action)
        elif self._list.highlighted is not None:
            await self._choose(self._listed[self._list.highlighted])

    @on(OptionList.OptionSelected)
    async def _clicked(self, event: OptionList.OptionSelected) -> None:
        if event.option_list is self._list and not self.form:
            await self._choose(self._listed[event.option_index])

    async def _choose(self, name: str) -> None:
        await self.open_form(name)
        self.take_focus()

    async def open_form(self, name: str) -> None:
        drafts = self._session.drafts
        extras = [] if self.has_only_a_form else [Push("Back", "tools")]
        fields = drafts.form(name, self._schemas[name])
        if fields.parts and drafts.has_last(name):
            extras.append(Push("As before", "again"))
        with self.app.batch_update():
            self.form = None
            await self.query(Form).remove()
            self.form = Form(name, self._schemas[name], fields, self._session.values, extras)
            drafts.tool, self._choosing.display = name, False
            self.border_title = Content(plain_name(name))
            await self.mount(self.form)

    async def close_form(self) -> None:
        """What was entered stays in the drafts."""
        self._session.drafts.tool = None
        if form := self.form:
            with self.app.batch_update():
                if self._finder.text:
                    self._finder.clear()
                self._choosing.display, self.border_title = True, "Tools"
                if self.has_focus_within:
                    self.screen.set_focus(self._finder)
                self.form, form.display = None, False
            # That takes 8 ms, for which the reply need not wait.
            self.call_after_refresh(form.remove)

    @on(Button.Pressed, "#tools")
    def _back(self, event: Button.Pressed) -> None:
        event.stop()
        self.call_later(self.close_form)

    @on(Button.Pressed, "#again")
    async def _again(self, event: Button.Pressed) -> None:
        event.stop()
        if self.form:
            self._session.drafts.fill_as_last(self.form.command)
            await self._choose(self.form.command)


def _has(words: list[str], text: str) -> bool:
    return all(word in text.casefold() for word in words)
