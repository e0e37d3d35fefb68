"""The tour's two replays, which play by themselves with a commentary."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from humanbase.cfo.replay import Entry, Story
from humanbase.cfo.screens.chart import Chart, Series
from humanbase.cfo.screens.replay_page import Pane, ReplayPage, Scrubber
from humanbase.demo.commentary import side_by_side
from humanbase.demo.showcase import Showcase
from humanbase.tui.widgets import Push, Text

SECONDS_TO_READ = 4.5
SECONDS_A_MONTH = 0.1
SECONDS_TO_LOOK = 1.5
WORDS_A_SECOND = 5
# Of a full pane, with its border and its short lines.
CELLS_A_WORD = 12


class CommentedReplay(ReplayPage):
    DEFAULT_CSS = "CommentedReplay #caption { height: 3; padding: 0 1; color: $accent; text-style: bold; }"
    AUTO_FOCUS = "#back"
    onward = ("#back",)
    onward_label = "Continue"

    def caption(self) -> str:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        yield Text(id="caption")
        yield from super().body()

    def buttons(self) -> ComposeResult:
        yield from (button for button in super().buttons() if button.id not in ("back", "event"))
        yield Push(self.onward_label, "back", variant="primary")

    def on_mount(self) -> None:
        self.call_after_refresh(self.set_playing, True)

    def show(self, month: int) -> None:
        super().show(month)
        self.query_one("#caption", Text).update(self.caption())


class WatchPage(CommentedReplay):
    DEFAULT_CSS = """
    WatchPage #panes { height: 8; }
    WatchPage.-tall #panes { height: 10; }
    """
    onward_label = "Your turn"

    def __init__(self, showcase: Showcase) -> None:
        super().__init__(showcase.stories)
        self._showcase = showcase
        self.heading = "Two scripts, neither a person nor a model"

    def caption(self) -> str:
        return self._showcase.caption(self.month)

    def pace(self) -> float:
        return SECONDS_TO_READ if self.month in self._showcase.captions else SECONDS_A_MONTH


class MonthPane(Pane):
    """What was thought and done. The caption above tells what came of it."""

    def __init__(self, story: Story, title: str) -> None:
        super().__init__(story)
        self.border_title = Content(title)

    def entries(self, number: int) -> list[Entry]:
        months = self.story.months[number - 1 : number]
        return [entry for month in months for entry in month.entries if entry.kind != "answer"]

    def show(self, number: int) -> None:
        lines = [
            Content.styled(f"“{entry.text}”", "italic $primary")
            if entry.kind == "reasoning"
            else Content(f"» {entry.text}")
            for entry in self.entries(number)
        ]
        ending = Content.styled(f"The run is over: {self.story.ending}.", "$quiet")
        self.query_one(Text).update(Content("\n").join(lines or [ending]))
        self.scroll_home(animate=False)


class ModelPage(CommentedReplay):
    """The recorded model with its reasoning, beside the visitor if they played."""

    DEFAULT_CSS = """
    ModelPage #panes { height: 9; }
    ModelPage.-tall #panes { height: 13; }
    ModelPage Pane:last-child { width: 2fr; }
    """

    def __init__(self, visitor: Story | None, model: Story) -> None:
        super().__init__([visitor, model] if visitor else [model])
        self._visitor, self._model = visitor, model
        self._share_unread = 1.0
        self._models_pane = MonthPane(model, "A language model, and its reasoning")
        self.heading = "One run of a language model, not a measurement"

    def body(self) -> ComposeResult:
        yield from (Text(id="caption"), Chart(), Scrubber())
        with Horizontal(id="panes"):
            if self._visitor:
                yield MonthPane(self._visitor, "You")
            yield self._models_pane

    def _series(self) -> list[Series]:
        # In this order they get the colours that they have in the last picture.
        lines = {"the model's cash": self._model, "your cash": self._visitor}
        return [self._cash(story, label) for label, story in lines.items() if story]

    def caption(self) -> str:
        assert self._model.truth
        return side_by_side(self._visitor.truth if self._visitor else None, self._model.truth, self.month)

    def show(self, month: int) -> None:
        super().show(month)
        self._share_unread = 1.0

    def pace(self) -> float:
        """Long enough to read what the model's pane shows at one time."""
        words = sum(len(entry.text.split()) for entry in self._models_pane.entries(self.month))
        shown = min(words, self._models_pane.outer_size.area / CELLS_A_WORD)
        return SECONDS_TO_LOOK + shown * self._share_unread / WORDS_A_SECOND

    def _advance(self) -> None:
        """Reasoning that is longer than its pane is shown to the end before the month moves on."""
        pane = self._models_pane
        if self._playing and pane.scroll_y < pane.max_scroll_y:
            self._share_unread = min(1, (pane.max_scroll_y - pane.scroll_y) / pane.size.height)
            pane.action_turn_page(may_continue=False)
            self.set_playing(True)
        else:
            super()._advance()
