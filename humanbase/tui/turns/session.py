"""A person at a run in turns: what they have been shown, their drafts, and waiting for the environment."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import TypeVar

from textual.content import Content

from humanbase.benchmark.live_run import UnseenError
from humanbase.errors import explain
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.session import RunSession
from humanbase.tui.turns.drafts import DRAFTS, Drafts, KeptDrafts
from humanbase.tui.turns.notices import FaultPage
from humanbase.tui.turns.values import SeenValues
from humanbase.turns.environment import Reply
from humanbase.turns.reading.lines import Line
from humanbase.turns.reading.transcript import command_lines, last_reply, reply_lines, transcript
from humanbase.turns.role_models import RoleModels
from humanbase.turns.run import TurnRun
from sessions.errors import OutOfTurnError, StorageError
from sessions.record.values import Json

_Value = TypeVar("_Value")
# A person who waits should hear of an outage soon, and can then try again.
ROLE_TIMEOUT_SECONDS = 180.0
ROLE_RETRIES = 2


class TurnSession(RunSession[TurnRun]):
    """`lines` are the conversation, and `latest` is the number of the first line of its last step.

    In the tutorial, `coach` gives the words of the present lesson.
    """

    def __init__(
        self,
        app: HumanbaseApp,
        run: TurnRun,
        title: str,
        coach: Callable[["TurnSession"], Content] | None = None,
    ) -> None:
        super().__init__(app, run, guided=coach is not None)
        self.title, self.coach, self.run_name = title, coach, run.benchmark.run_name
        kept = run.study.runs.last_event(run.id, DRAFTS)
        self._kept = KeptDrafts.read(kept.data) if kept else KeptDrafts(theme=app.theme)
        self.drafts = Drafts(self._kept, run.history)
        app.theme = self._kept.theme
        self.lines: list[Line] = []
        self.latest = 0
        self.values = SeenValues()
        # What was last searched for in the instructions, and the line at their top.
        self.search, self.reading_at = "", 0
        self.shows_keys = False
        self._models: RoleModels | None = None
        self._fault: str | None = None

    @property
    def briefing(self) -> str:
        return self.run.history.opening.briefing if self.run.history.opening else ""

    @property
    def text_command(self) -> str | None:
        return self.run.history.opening.text_command if self.run.history.opening else None

    @property
    def tools(self) -> Mapping[str, Json]:
        return {name: schema for name, schema in self.run.commands.items() if name != self.text_command}

    async def start(self) -> None:
        run = self.run

        async def start_environment() -> None:
            if self._models is None:
                listed = run.benchmark.role_models(run.study, run.setting)
                self._models = RoleModels(listed, timeout_seconds=ROLE_TIMEOUT_SECONDS, retries=ROLE_RETRIES)
            await run.start(self._models.ask)

        with self.reporting():
            await self._despite_faults(start_environment, (OutOfTurnError,))
            for lines in transcript(run.history):
                self._add(lines)

    async def send(self, command: Json) -> Reply | None:
        """None if nothing has happened, and the person has then been told why."""
        run, steps = self.run, len(self.run.history.exchanges)
        reply = None
        with self.reporting():
            ours = (OutOfTurnError, StorageError, UnseenError)
            reply = await self._despite_faults(lambda: run.send(command), ours)
            if len(run.history.exchanges) > steps:
                answer = reply_lines(reply, command, last_reply(run.history, steps_back=1))
                self._add(command_lines(command, self.text_command) + answer)
            if reply.ok and not reply.error:
                self.drafts.clear(command["command"], is_message=command["command"] == self.text_command)
        return reply

    def report_problem(self, text: str | None) -> None:
        if text:
            self.attempt(lambda: self.run.report_problem(text))

    def _add(self, lines: list[Line]) -> None:
        self.latest = len(self.lines)
        self.values.add(lines, self.latest)
        self.lines += lines

    async def _despite_faults(
        self, work: Callable[[], Awaitable[_Value]], passed_on: tuple[type[Exception], ...]
    ) -> _Value:
        """Tries again for as long as the person wishes. What went wrong is only for the coordinator."""
        depth = len(self.app.screen_stack)
        while True:
            try:
                return await work()
            except passed_on:
                raise
            except Exception as error:
                self._fault = explain(error)
                self.app.tell_coordinator(self._fault)
            with suppress(StorageError):
                self.run.stop_clock()
            await self.app.close_screens_above(depth)
            await self.app.push_screen_wait(FaultPage(self, self.run_name))
            self._fault = None

    def keep_for_next_time(self) -> None:
        now = self.drafts.to_keep(len(self.run.history.exchanges), self.app.theme)
        is_empty = not (now.message or now.forms or now.tool)
        is_same = now == (self._kept.model_copy(update={"steps": now.steps}) if is_empty else self._kept)
        if not is_same and self.run.status == "open":
            self.run.note_event(DRAFTS, now)
            self._kept = now

    def save_drafts(self) -> None:
        """Sooner than the next heartbeat, which also reports any failure."""
        if not self.over.is_set():
            with suppress(StorageError, OutOfTurnError), self.run.study.database.waiting_at_most(0):
                self.keep_for_next_time()

    def before_leaving(self) -> None:
        if self._fault and self.run.status == "open":
            self.run.end_by_fault(self._fault)
        super().before_leaving()

    async def close(self) -> None:
        if self._models:
            await self._models.close()
