"""One run in turns, or two side by side, for the coordinator."""

from collections.abc import Sequence

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Button

from humanbase.formats import duration
from humanbase.reports.replay import describe_runs
from humanbase.reports.turn_replay import Step, read_steps
from humanbase.tui.page import Page
from humanbase.tui.turns.sheet import Sheet
from humanbase.tui.widgets import Push, Text
from humanbase.turns.reading.lines import Line
from humanbase.turns.reading.text import text_lines
from sessions import Run, Study


class RunSheet(Sheet):
    def __init__(self, steps: Sequence[Step], title: str) -> None:
        super().__init__()
        self.steps, self.border_title = steps, Content(title)
        self._starts: list[int] = []

    def set_out(self, *, with_details: bool) -> None:
        lines: list[Line] = []
        self._starts = []
        for step in self.steps:
            self._starts.append(len(lines))
            lines.append(Line.of(step.title, "own").add(f"  {duration(step.seconds, clock=True)}", "quiet"))
            for kind, part in step.parts:
                lines += [Line.of(f"│ {line}", "quiet", 1) for line in part] if kind == "reasoning" else part
            for name, text in step.details.items() if with_details else ():
                lines += [Line.of(name, "heading"), *text_lines(text, 1, "quiet")]
            lines.append(Line())
        self.cut(0)
        self.add(lines)

    def show_step(self, number: int) -> None:
        self.start_from(self._starts[min(number, len(self._starts) - 1)])


class ReplayPage(Page[None]):
    DEFAULT_CSS = "ReplayPage RunSheet { width: 1fr; }"
    AUTO_FOCUS = "RunSheet"
    BINDINGS = [
        Binding("left", "step(-1)", priority=True),
        Binding("right", "step(1)", priority=True),
        Binding("d,D", "details"),
    ]
    hint = "← → steps · ↑ ↓ scrolls"

    def __init__(self, study: Study, runs: Sequence[Run]) -> None:
        super().__init__()
        listed = describe_runs(study, runs)
        is_alike = len({(run.conditions, run.item) for run in runs}) == 1
        self.heading = f"Replay · {listed[0].item if is_alike else 'not like for like'}"
        self._sheets = [RunSheet(read_steps(study, one.run), f"{one.who} · {one.ending}") for one in listed]
        self._step, self._with_details = 0, False

    def body(self) -> ComposeResult:
        yield Horizontal(*self._sheets)

    def buttons(self) -> ComposeResult:
        yield Push("Earlier", "earlier", repeats=True)
        yield Push("Later", "later", repeats=True)
        yield Push("Details", "details", key="d")
        yield from super().buttons()

    def on_mount(self) -> None:
        self._set_out()

    def _set_out(self) -> None:
        for sheet in self._sheets:
            sheet.set_out(with_details=self._with_details)
        self.action_step(0)

    @on(Button.Pressed, "#details")
    def action_details(self) -> None:
        """The instructions, and what other roles were told."""
        self._with_details = not self._with_details
        self._set_out()

    @on(Button.Pressed, "#earlier, #later")
    def _pressed(self, event: Button.Pressed) -> None:
        self.action_step(1 if event.button.id == "later" else -1)

    def action_step(self, by: int) -> None:
        last = max(len(sheet.steps) for sheet in self._sheets) - 1
        self._step = max(0, min(self._step + by, last))
        for sheet in self._sheets:
            sheet.show_step(self._step)
        words = "The start" if self._step == 0 else "The end" if self._step == last else f"Step {self._step}"
        self.query_one("#aside", Text).update(words)
