"""The screen of an item: the conversation, a box to write in, and the tools."""

import asyncio
import gc
import time

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, HorizontalGroup, Vertical, VerticalGroup
from textual.content import Content
from textual.events import DescendantFocus
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import Button, TextArea

from humanbase.formats import counted
from humanbase.tui.breaks import PausePage, ProblemDialog, time_words
from humanbase.tui.dialogs import ConfirmDialog
from humanbase.tui.focus import move_focus
from humanbase.tui.turns.aids import Coach, Keyboard
from humanbase.tui.turns.boxes import Box, caught_up
from humanbase.tui.turns.forms.form import Form
from humanbase.tui.turns.forms.offers import Offers
from humanbase.tui.turns.forms.schemas import description_of
from humanbase.tui.turns.forms.views import FieldView
from humanbase.tui.turns.hints import hint_for
from humanbase.tui.turns.instructions import InstructionsPage
from humanbase.tui.turns.pages import PLACES, HelpPage, TurnMenu
from humanbase.tui.turns.session import TurnSession
from humanbase.tui.turns.sheet import Sheet
from humanbase.tui.turns.tools import Tools
from humanbase.tui.widgets import Push, Text
from humanbase.turns.environment import Reply
from humanbase.turns.reading.transcript import command_lines
from sessions.record.values import Json

CORNER = PLACES | {"menu": ("Menu", "e")}
_KEYS = {name: key for name, (_, key) in CORNER.items()} | {"write": "w", "tools": "t"}
_FINAL_COMMANDS = ("answer", "final_answer", "finish", "submit", "submit_answer")
# A shorter wait would only flicker.
_WAIT_TO_SHOW_SECONDS = 0.15
_SAVE_DRAFTS_AFTER_SECONDS = 1.0
_FEW_STEPS = 20


class Conversation(Sheet):
    # The focus stays in the field that a clicked value is for.
    FOCUS_ON_CLICK = False


class TurnScreen(Screen[None]):
    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = ""
    BINDINGS = [
        *(
            Binding(f"{key},{key.upper()},alt+{key}", f"use('{name}')", priority=True)
            for name, key in _KEYS.items()
        ),
        Binding("f1,question_mark", "use('help')"),
        Binding("escape", "back"),
        Binding("tab", "move(1)", priority=True),
        Binding("shift+tab", "move(-1)", priority=True),
        Binding("pageup", "read_on(-1)", priority=True),
        Binding("pagedown", "read_on(1)", priority=True),
    ]

    def __init__(self, session: TurnSession) -> None:
        super().__init__()
        self.session = session
        self.conversation = Conversation(session.lines, session.latest, id="conversation")
        self.box, self.tools = Box(session.drafts.message, id="message"), Tools(session)
        self._time, self._hint, self._refusal = Text(id="time"), Text(id="hint"), Text(classes="problem")
        self._writing = VerticalGroup(id="writing", classes="panel")
        self._sending: Json | None = None
        self._sent_at = 0.0
        self._saving: Timer | None = None

    def compose(self) -> ComposeResult:
        with Horizontal(classes="title-bar"):
            yield Text(self.session.title, id="heading")
            yield self._time
            for name, (label, key) in CORNER.items():
                # Tab passes over them, since the menu has them all.
                button = Push(label, name, key=key)
                button.can_focus = False
                yield button
        yield Coach(self.session)
        with Horizontal(id="middle"):
            with Vertical(id="left"):
                yield self.conversation
                with self._writing:
                    yield self.box
                    yield HorizontalGroup(self._refusal, Push("Send", "send", variant="primary"))
            yield self.tools
        yield Keyboard(self.session)
        yield self._hint

    async def on_mount(self) -> None:
        self.conversation.border_title = "Conversation" if self.session.text_command else "So far"
        self._writing.border_title = "Your message" if self.session.tools else "Your answer"
        await self._follow_commands()
        self.action_use("write" if self._writing.display else "tools", at_once=True)
        self.set_interval(1, self._show_status)
        self.app.theme_changed_signal.subscribe(self, lambda _: self.tools.show_focus())

    async def _follow_commands(self) -> None:
        schema = self.session.run.commands.get(self.session.text_command or "")
        self._writing.display = schema is not None
        self.box.placeholder = Content(description_of(schema or {}) or "Write here")
        await self.tools.follow_commands()
        if self.has_class("-no-tools") == self.tools.display:
            self.toggle_class("-no-tools")

    # Moving about

    @on(Button.Pressed, ".title-bar > Push")
    def _use_button(self, event: Button.Pressed) -> None:
        self.action_use(str(event.button.id))

    def action_use(self, name: str | None, at_once: bool = False) -> None:
        session = self.session
        if session.over.is_set() or not (self.is_active or at_once):
            return
        match name:
            case "write" if self._writing.display:
                self.set_focus(self.box)
            case "tools":
                self.tools.take_focus()
            case "instructions":
                self.app.push_screen(InstructionsPage(session))
            case "help":
                self.app.push_screen(HelpPage())
            case "menu":
                self.app.push_screen(TurnMenu(session), self.action_use)
            case "report":
                self.app.push_screen(ProblemDialog(), session.report_problem)
            case "keys":
                self.query_one(Keyboard).display = session.shows_keys = not session.shows_keys
            case "pause" if session.attempt(session.run.pause):
                session.save_drafts()
                self.app.push_screen(PausePage(session))

    async def action_back(self) -> None:
        if self.tools.form and self.tools.has_focus_within and not self.tools.has_only_a_form:
            await self.tools.close_form()
        else:
            self.action_use("menu")

    def action_move(self, by: int) -> None:
        move_focus(self, by)

    def action_read_on(self, pages: int) -> None:
        self.conversation.scroll_relative(y=pages * max(1, self.conversation.size.height - 1), animate=False)

    async def action_in_form(self, key: str) -> None:
        await caught_up(self.focused)
        if self.tools.form:
            await self.tools.form.press(key)

    async def action_in_tools(self, action: str) -> None:
        await self.tools.press(action)

    # Copying

    @on(Sheet.Picked)
    async def _copy(self, event: Sheet.Picked) -> None:
        if self.tools.form and not (self._writing.has_focus_within and self.box.text.strip()):
            await self.tools.form.put(event.value)
        elif event.value.loose:
            return
        elif self._writing.has_focus_within and not self._is_sending_message:
            self.box.add_word(event.value.text)
        else:
            self.notify("First open a tool, or click in your message. Then click the value.", timeout=3)

    @on(Offers.Shown)
    def _point_at(self, event: Offers.Shown) -> None:
        seen = event.seen
        self.conversation.mark({seen.line: [seen.span._replace(look="current")]} if seen else {})
        if seen:
            self.conversation.reveal(seen.line, seen.span.start)

    # Sending

    @property
    def _is_sending_message(self) -> bool:
        return self._sending is not None and self._sending["command"] == self.session.text_command

    @on(TextArea.Changed, "#message")
    def _written(self) -> None:
        if not self._is_sending_message:
            self.session.drafts.message = self.box.text
            self._save_soon()

    @on(FieldView.Changed)
    def _save_soon(self) -> None:
        if self._saving:
            self._saving.stop()
        self._saving = self.set_timer(_SAVE_DRAFTS_AFTER_SECONDS, self.session.save_drafts)

    @on(Button.Pressed, "#send")
    async def _send_message(self) -> None:
        await caught_up(self.box)
        self._written()
        self.set_focus(self.box)
        if self.box.text.strip():
            self._offer({"command": self.session.text_command, "text": self.box.text.strip("\n")})
        elif not self._sending:
            self._refuse_message("Write something first.")

    def _refuse_message(self, error: str) -> None:
        if error != self._refusal.content:
            self._refusal.update(error)

    @on(Form.Filled)
    def _use_tool(self, event: Form.Filled) -> None:
        self._offer(event.command)

    def _offer(self, command: Json) -> None:
        """A command that may well be the final answer is confirmed first."""
        run = self.session.run
        if self._sending:
            self.notify("Please wait for the reply first.", timeout=2)
        elif command["command"] in _FINAL_COMMANDS or (len(run.commands) == 1 and not run.history.exchanges):
            warning = "If this is your final answer, you cannot change it afterwards."
            asking = ConfirmDialog("Send it?", warning, yes="Send", no="Go back")
            self.app.push_screen(asking, lambda sure: self._send(command) if sure else None)
        else:
            self._send(command)

    def _send(self, command: Json) -> None:
        if not (self._sending or self.session.over.is_set()):
            self._sending, self._sent_at = command, time.monotonic()
            self.run_worker(_put_off_collecting())
            self.run_worker(self._exchange(command))

    async def _exchange(self, command: Json) -> None:
        session, shown = self.session, len(self.session.lines)
        sending = asyncio.create_task(session.send(command))
        try:
            # A quick reply is drawn in one frame with the press that asked for it.
            with self.app.batch_update():
                await asyncio.wait([sending], timeout=_WAIT_TO_SHOW_SECONDS)
            if not sending.done():
                self._show_waiting(command)
            reply = await sending
        finally:
            sending.cancel()
        if session.over.is_set():
            return
        with self.app.batch_update():
            self.conversation.cut(shown)
            if len(session.lines) > shown:
                self.conversation.mark({})
                self.conversation.add(session.lines[shown:])
                self.conversation.start_from(session.latest + 1)
                # After a long form, the reply would begin below the fold.
                self.conversation.reveal(shown + len(command_lines(command, session.text_command)) + 1)
            self._sending = None
            await self._after(command, reply)
            self._show_status()
        self._save_soon()

    def _show_waiting(self, command: Json) -> None:
        self.session.save_drafts()
        self.conversation.add(command_lines(command, self.session.text_command))
        self.conversation.start_from(len(self.conversation.lines))
        if self._is_sending_message:
            self.box.placeholder, self.box.read_only = "Sent. Please wait for the reply.", True
            self.box.clear()
        self._show_status()

    async def _after(self, command: Json, reply: Reply | None) -> None:
        """Unless the command was carried out, what was entered stays, with the reason beside it."""
        error = (reply.error or ("" if reply.ok else "That did not work.")) if reply else ""
        if command["command"] == self.session.text_command:
            self.box.put(self.session.drafts.message)
            self.box.read_only = False
            self._refuse_message(error)
        elif (form := self.tools.form) and form.command == command["command"]:
            if reply and not error:
                await self.tools.close_form()
            else:
                form.show_refusal(error)
        elif error:
            self.notify(error, severity="warning")
        await self._follow_commands()
        if self.tools.form:
            self.tools.form.offer_values()
        if not (self.focused and self.focused in self.focus_chain) or (
            self.tools.has_only_a_form and not error
        ):
            is_talking = command["command"] == self.session.text_command or not self.tools.display
            self.action_use("write" if is_talking and self._writing.display else "tools", at_once=True)

    # The title bar and the last line

    @on(DescendantFocus)
    def _focus_moved(self) -> None:
        self.tools.show_focus()
        self._show_status()

    def _show_status(self) -> None:
        waited = time.monotonic() - self._sent_at
        is_waiting = self._sending is not None and waited >= _WAIT_TO_SHOW_SECONDS
        hint = Content(hint_for(self.focused))
        if is_waiting:
            hint = Content.styled(
                f"Waiting for the reply… {waited:.0f} s. The clock is stopped.", "bold $accent"
            )
        elif (left := self.session.run.steps_left) is not None and left <= _FEW_STEPS:
            hint = Content.assemble((f"{counted(left, 'step')} left", "bold $warning"), " · ", hint)
        clock = "Clock stopped" if is_waiting else time_words(self.session.run)
        for label, words in ((self._hint, hint), (self._time, Content(clock))):
            if words != label.content:
                label.update(words, layout=False)


async def _put_off_collecting() -> None:
    """A search for garbage would add 10 ms to every other reply, and now and then over 100 ms."""
    gc.disable()
    try:
        await asyncio.sleep(_WAIT_TO_SHOW_SECONDS)
    finally:
        gc.enable()
