"""The tab that says whether the study, its server and its sites work."""

import asyncio
from dataclasses import replace
from datetime import datetime
from functools import partial

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text as Cell
from textual.app import ComposeResult
from textual.widgets import Static

from humanbase.benchmark.interface import Finding
from humanbase.console.colleagues import manage_colleagues
from humanbase.console.context import Context
from humanbase.console.dialogs import FieldsDialog
from humanbase.console.limits import change_limits
from humanbase.console.widgets import Action, View
from humanbase.coordination.health import check_everything
from humanbase.coordination.server_process import start_server, stop_server
from humanbase.errors import UserError, explain
from humanbase.formats import people
from humanbase.tui.background import while_open
from humanbase.tui.widgets import Reader, Text

CHECK_SECONDS = 60


class HealthView(View):
    title = "Health"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._findings: list[Finding] = []
        # What only a full check finds stays on show until the next one.
        self._full_check: list[Finding] = []
        self._full_check_at = ""
        self._server: object = None
        self._due = asyncio.Event()

    @property
    def count(self) -> int:
        return sum(finding.level == "FAIL" for finding in [*self._findings, *self._full_check])

    def body(self) -> ComposeResult:
        yield Reader(Static("Checking…", id="findings"), classes="panel main")

    def actions(self) -> ComposeResult:
        yield Action("Start server", "server", "s", partial(switch_server, self.context))
        yield Action("Limits", "limits", "l", partial(change_limits, self.context))
        yield Action("Colleagues", "colleagues", "o", partial(manage_colleagues, self.context))
        yield Action("Check now", "check", "c", self._check_now)
        yield Action("Full check", "full-check", "f", self._check_fully)
        yield Text(classes="gap")
        yield Text(id="checked", classes="quiet")

    def on_mount(self) -> None:
        self.context.updated.subscribe(self, lambda _: self._notice_server())
        while_open(self, self._follow)

    def _notice_server(self) -> None:
        note = self.context.moment.server
        self.query_one("#server", Action).relabel("Stop server" if note.pid else "Start server")
        if self._server != (
            now := (note.pid, self.display and (len(note.connected), note.max_people, note.queue_sentence))
        ):
            self._server = now
            self._due.set()

    async def _follow(self) -> None:
        self.set_interval(CHECK_SECONDS, self._due.set)
        while await self._due.wait():
            self._due.clear()
            try:
                self._show(await self.context.read(partial(check_everything, thorough=False)))
            except Exception as error:
                self._show([Finding("FAIL", "study", explain(error))])

    async def _check_now(self) -> None:
        self.query_one("#checked", Text).update("checking…")
        self._due.set()

    async def _check_fully(self) -> None:
        busy = "Checking the record and all that the study depends on…"
        thorough, quick = await self.context.change(
            lambda study: (check_everything(study, thorough=True), check_everything(study, thorough=False)),
            busy,
        )
        self._full_check, self._full_check_at = [one for one in thorough if one not in quick], _now()
        self._show(quick)

    def _show(self, findings: list[Finding]) -> None:
        self._findings, parts = findings, [self._table(findings)]
        if self._full_check_at:
            parts.append(Cell(f"\nThe full check at {self._full_check_at} also found:", "bold"))
            parts.append(self._table(self._full_check))
        self.query_one("#findings", Static).update(Group(*parts))
        self.query_one("#checked", Text).update(f"checked at {_now()}")

    def _table(self, findings: list[Finding]) -> RenderableType:
        theme, table = self.app.current_theme, Table.grid(padding=(0, 2))
        colours = {"ok": theme.success, "note": theme.warning, "FAIL": theme.error}
        table.add_column(width=4)
        table.add_column(width=15, overflow="fold")
        table.add_column(overflow="fold")
        for one in sorted(findings, key=lambda one: one.level != "FAIL"):
            table.add_row(Cell(one.level, f"bold {colours[one.level]}"), Cell(one.subject), Cell(one.text))
        return table if findings else Cell("Nothing more.")


def _now() -> str:
    return f"{datetime.now().astimezone():%H:%M}"


async def switch_server(context: Context) -> None:
    note = context.moment.server
    if note.pid:
        about = f"Links stop working. Connected now: {people(len(note.connected))}. Their steps are saved."
        if await context.confirm("Stop the server?", about, "Stop it"):
            await context.change(stop_server, "Stopping the server…")
            context.say("The server has stopped.")
        return
    fields = {
        "port": ("Port on this computer", str(note.port)),
        "address": ("The address that people use, behind your proxy (optional)", note.public_url or ""),
    }
    about = (
        "It goes on when you quit the console. Without a public address, links work only on this computer."
    )
    if answers := await context.ask(FieldsDialog("Start the server", about, "Start", fields)):
        if not (answers["port"].isdecimal() and len(answers["port"]) < 6):
            raise UserError("The port is a whole number, such as 8000.")
        wanted = replace(note, port=int(answers["port"]), public_url=answers["address"] or None)
        remarks = await context.change(lambda study: start_server(study, wanted), "Starting the server…")
        if remarks:
            await context.tell("The server is running", *remarks)
        context.say(f"The server is running at {context.moment.server.address}")
