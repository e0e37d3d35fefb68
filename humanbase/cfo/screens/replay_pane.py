"""One run's side of a replay: its figures and what it did in the month shown."""

from textual.app import ComposeResult
from textual.content import Content

from humanbase.cfo.replay import Entry, EntryKind, Story
from humanbase.cfo.result import CfoResult
from humanbase.formats import dollars, duration
from humanbase.run_data import Result
from humanbase.tui.widgets import Reader, Text

_LOOKS: dict[EntryKind, tuple[str, str]] = {
    "reasoning": ("Thinks: ", "italic $quiet"),
    "tool": ("· ", ""),
    "note": ("", "$secondary"),
    "refused": ("! ", "$error"),
    "action": ("» ", ""),
    "request": ("» ", "bold"),
    "answer": ("$ ", "bold $accent"),
}


class Pane(Reader):
    DEFAULT_CSS = "Pane { width: 1fr; }"

    def __init__(self, story: Story) -> None:
        super().__init__()
        self.story = story
        self.border_title = Content(story.who)

    def compose(self) -> ComposeResult:
        yield Text()

    def show(self, number: int) -> None:
        story, last = self.story, len(self.story.months)
        lines = [_figures(story, min(number, last))]
        if number >= last:
            lines.append(_ending(story))
        if number <= last:
            month = story.months[number - 1]
            lines += map(_line, month.entries)
            if month.seconds >= 1:
                lines.append(Content.styled(f"{duration(month.seconds, clock=True)} on this month", "$quiet"))
        self.query_one(Text).update(Content("\n").join(lines))
        self.scroll_home(animate=False)


def _figures(story: Story, number: int) -> Content:
    seen = max(month for month in story.known_cash if month <= number)
    knew = f"Last saw {dollars(story.known_cash[seen], brief=True)} " + (
        f"in month {seen}" if seen else "at the start"
    )
    if story.truth is None:
        return Content.assemble((knew, "bold"), ("\nTrue cash is on record once a run ends.", "$quiet"))
    truth = story.truth
    month = min(number, truth.months_played)
    owed = f"  debt {dollars(truth.debt[month], brief=True)}" if truth.debt[month] else ""
    return Content.assemble(
        (f"Cash {dollars(truth.cash[month], brief=True)}", "bold"),
        f"  loans {dollars(truth.loans[month], brief=True)}{owed}",
        (f"\n{knew}" if seen != month else "", "$quiet"),
    )


def _ending(story: Story) -> Content:
    style = "$quiet" if story.truth is None else "$success" if CfoResult.of(story.run).survived else "$error"
    reason = f": {given}" if (given := Result.of(story.run).reason) else ""
    return Content.styled(story.ending[0].upper() + story.ending[1:] + reason, f"bold {style}")


def _line(entry: Entry) -> Content:
    mark, style = _LOOKS[entry.kind]
    return Content.assemble((mark + entry.text, style))
