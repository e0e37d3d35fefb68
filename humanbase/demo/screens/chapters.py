"""What the tour says."""

from textual.containers import Container
from textual.content import Content

from humanbase.demo.screens.chapter import Card, Chapter
from humanbase.formats import dollars
from sim_core import Scenario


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
                "Run a consumer lender for 132 months. Figures cost money to learn, funding takes months, "
                "and growth drains cash. Run out, and you are bankrupt.\n\nIt tests planning far ahead.",
            ),
            Card(
                "WebArena",
                "812 tasks on real software: a shop, a forum, GitLab, a map. Find a fact, change a "
                "setting, or see that it cannot be done.\n\nIt tests getting things done in a browser.",
            ),
            id="cards",
        ),
        Content.styled("You will watch, play and browse. It is all offline, and nothing is kept.", "$quiet"),
        go="Watch two CFOs",
        skip=False,
    )


def play(scenario: Scenario) -> Chapter:
    return Chapter(
        "Play",
        f"Your turn: {scenario.months} months as CFO",
        f"You start with {dollars(scenario.opening.cash, brief=True)} in the bank, "
        "at the desk that finance experts use in a study. Each month ends with one of three actions:",
        Content("\n").join(
            [
                _point("C", "Close the books, and see how the company really stands."),
                _point("P", "Pass, and let your figures grow old."),
                _point("A", "Ask for money. The answer takes months, and may be no."),
            ]
        ),
        "Keep cash above zero to the end. A hint: you have just seen what happens to those who wait.",
        Content.styled(
            "First comes the briefing that people and models get, word for word. You need not read it all.",
            "$quiet",
        ),
        go="Go to the desk",
    )


def browse() -> Chapter:
    return Chapter(
        "Browse",
        "Now a task in a real browser",
        "A browser window will open on the books of a made-up coffee company, in real accounting software "
        "that runs on this machine. When you have the answer, come back to this terminal.",
        "Clicks, pages and timings are recorded, and the answer is graded just as a model's would be.",
        go="Open the task",
    )


def no_browsing(reason: str) -> Chapter:
    return Chapter(
        "Browse",
        "The web task will have to wait",
        "Here a browser would open, with a task in a made-up company's books. "
        "Clicks, pages and timings are recorded, and the answer is graded just as a model's would be.",
        Content.styled(reason, "$quiet"),
        Content.assemble("Once you have a browser on screen, ", ("humanbase browse", "bold"), " opens it."),
        go="See the results",
        skip=False,
    )
