"""The pages that open each part of the tour, and what they say."""

from typing import Literal

from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button

from humanbase.formats import dollars
from humanbase.tui.page import Page
from humanbase.tui.widgets import Push, Text
from sim_core import Scenario

_RECORDED = "Clicks, pages and timings are recorded, and the answer is graded just as a model's would be."
Stop = Literal["Welcome", "Watch", "Play", "Model", "Browse", "Results"]
STOPS: tuple[Stop, ...] = ("Welcome", "Watch", "Play", "Model", "Browse", "Results")


def route(here: Stop) -> Content:
    stops = (
        Content.styled(f"[{stop}]", "bold $accent")
        if stop == here
        else Content.styled(stop, "not bold $quiet")
        for stop in STOPS
    )
    return Content.styled(" › ", "$quiet").join(stops)


class Card(Text):
    DEFAULT_CSS = "Card { width: 1fr; height: 100%; }"

    def __init__(self, title: str, text: str | Content) -> None:
        super().__init__(text, classes="panel")
        self.border_title = Content(title)


class Chapter(Page[bool | None]):
    """Answers True to go ahead, False to skip this part, and None to leave the tour."""

    DEFAULT_CSS = """
    Chapter > #body { align: center middle; overflow-y: auto; }
    Chapter #column { width: 100%; max-width: 92; height: auto; padding: 0 2; }
    Chapter #column > * { margin-top: 1; }
    Chapter #column > .heading { margin-top: 0; }
    Chapter #cards { height: auto; layout: grid; grid-size: 2; grid-rows: auto; grid-gutter: 0 1; }
    """
    AUTO_FOCUS = "#go"
    heading = "humanbase in five minutes"
    hint = "Press Enter, or click"

    def __init__(
        self, stop: Stop, title: str, *parts: str | Content | Widget, go: str, skip: bool = True
    ) -> None:
        super().__init__()
        self.stop, self._title, self._parts, self._go, self._skip = stop, title, parts, go, skip

    def body(self) -> ComposeResult:
        parts = (part if isinstance(part, Widget) else Text(part) for part in self._parts)
        yield Vertical(Text(self._title, classes="heading"), *parts, id="column")

    def buttons(self) -> ComposeResult:
        yield Push(self._go, "go", variant="primary")
        if self._skip:
            yield Push("Skip", "skip")
        yield Push("Leave", "leave")

    def on_mount(self) -> None:
        self.query_one("#aside", Text).update(route(self.stop))

    @on(Button.Pressed)
    def _choose(self, event: Button.Pressed) -> None:
        self.close({"go": True, "skip": False}.get(str(event.button.id)))

    def action_back(self) -> None:
        """One Esc too many, on the way out of a game, must not throw the tour away."""
        self.query_one("#leave").focus()


def _point(lead: str, rest: str) -> Content:
    return Content.assemble((lead, "bold $accent"), " ", rest)


def welcome() -> Chapter:
    return Chapter(
        "Welcome",
        "A model scores 60%. Is that good?",
        "Nobody can say until people have taken the same test. humanbase gives people and models the same "
        "briefing, tools and grader, records every step, and works out the gap. It knows two benchmarks:",
        Container(
            Card(
                "The CFO simulation",
                "Run a consumer lender for 132 months. Figures cost money to learn, funding can take months, "
                "and growth drains cash. Run out, and you are bankrupt.\n\nIt tests planning far ahead.",
            ),
            Card(
                "WebArena",
                "812 tasks on real software: a shop, a forum, GitLab, a map. Find a fact, change a "
                "setting, or see that it cannot be done.\n\nIt tests getting things done in a browser.",
            ),
            id="cards",
        ),
        Content.styled("You will play the same game as a language model. Nothing is kept.", "$quiet"),
        go="Watch two CFOs",
        skip=False,
    )


def play(scenario: Scenario) -> Chapter:
    wait = scenario.funding.delay_months
    return Chapter(
        "Play",
        f"Your turn: {scenario.months} months as CFO",
        f"You start with {dollars(scenario.opening.cash, brief=True)} in the bank, "
        "at the desk that participants use in a study. Each month ends with one of three actions:",
        Content("\n").join(
            [
                _point("C", "Close the books, and see how the company really stands."),
                _point("P", "Pass, and let your figures grow old."),
                _point("A", f"Ask for money. The answer may be no, and may take up to {wait.high:g} months."),
            ]
        ),
        "Keep cash above zero to the end. Your score is then your cash, plus "
        f"{scenario.score.revenue_multiple:g} times the year's revenue, less what you spent on tools. "
        "A language model has played this very game, and you will see its run beside yours.",
        Content.styled(
            "First comes the briefing that people and models get, word for word. You need not read it all. "
            "In this tour, leaving the desk ends your run.",
            "$quiet",
        ),
        go="Go to the desk",
    )


def model(*, played: bool) -> Chapter:
    return Chapter(
        "Model",
        "Now a language model, in the same game",
        "It saw only the briefing and the replies to its own commands. With each command it wrote down its "
        f"reasoning, which you can read month by month{', beside your own run' if played else ''}.",
        "The run was recorded once, and is shown as it came. One run is an example and not a measurement: "
        "the model might play differently next time.",
        go="Watch the model",
    )


def browse(*, by_link: bool) -> Chapter:
    where = (
        "A browser will appear on the right of this page, with the books of a made-up coffee company in real "
        "accounting software. Give your answer on the left."
        if by_link
        else "A browser window will open on the books of a made-up coffee company, in real accounting "
        "software that runs on this machine. When you have the answer, come back to this terminal."
    )
    return Chapter("Browse", "Now a task in a real browser", where, _RECORDED, go="Open the task")


def no_browsing(reason: str, *, by_link: bool) -> Chapter:
    remedy = "On a computer of your own, " if by_link else "Once you have a browser on screen, "
    return Chapter(
        "Browse",
        "The web task is left out",
        f"Here a browser would open, with a task in a made-up company's books. {_RECORDED}",
        Content.styled(reason, "$quiet"),
        Content.assemble(remedy, ("humanbase browse", "bold"), " opens it."),
        go="See the results",
        skip=False,
    )
