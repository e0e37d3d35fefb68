"""What a participant is told of each benchmark before it counts, and the questions that check it."""

from sessions.questions import Question
from sessions.runs import Benchmark

TITLES: dict[Benchmark, str] = {"cfo": "Running a company's finances", "web": "Tasks on a web site"}

INTRODUCTIONS: dict[Benchmark, str] = {
    "cfo": """\
You will be the chief financial officer of a simulated lender, one month at a time.

- Each month you may look things up. Then you take **one action**: pass, close the books, or ask for money.
- If cash is **below zero** at the end of a month, the company is bankrupt and the run ends.
- Money that you ask for comes **after a wait**, and the answer may be no.
- A month **cannot be undone**, and a run cannot be played again.
- You can stop at any time and carry on later. Every step is saved.

The full rules come before the run, and your clock starts only when you have read them.""",
    "web": """\
You will be given short tasks to do on a test web site.

- A **browser window** opens for each task. Work in that window only, then give your answer here.
- Some tasks **cannot be done**. Saying so is then the right answer.
- If a site is broken or does not load, **report a problem**. That is no failure of yours.
- You hand in each task once. You can stop between tasks and carry on later.""",
}


def _check(benchmark: Benchmark, name: str, text: str, choices: list[str], right: int, why: str) -> Question:
    return Question(
        id=f"{benchmark}_{name}",
        benchmark=benchmark,
        text=text,
        choices=choices,
        accept=[choices[right]],
        explanation=why,
    )


CHECK_QUESTIONS = [
    _check(
        "cfo",
        "bankruptcy",
        "What happens if cash is below zero at the end of a month?",
        ["An overdraft covers it", "The company is bankrupt and the run ends", "The month is played again"],
        1,
        "There is no overdraft and no second try: cash below zero ends the run.",
    ),
    _check(
        "cfo",
        "funding",
        "You ask for money. When do you get it?",
        ["At once", "After a wait, for certain", "After a wait, and only if the answer is yes"],
        2,
        "The answer takes time, and it may be no.",
    ),
    _check(
        "cfo",
        "actions",
        "Can you close the books and ask for money in the same month?",
        ["No, a month has one action", "Yes, always", "Yes, for a fee"],
        0,
        "Each month has one action: pass, close the books, or ask for money.",
    ),
    _check(
        "web",
        "impossible",
        "You are sure that a task cannot be done on the site. What do you do?",
        ["Guess an answer", "Answer that it cannot be done", "Report a problem"],
        1,
        "Some tasks cannot be done, and saying so is the right answer. A problem is for a broken site.",
    ),
    _check(
        "web",
        "window",
        "Where do you work on a task?",
        ["In the browser window that opens for it", "In my usual browser", "In either"],
        0,
        "Only the window that opens for the task is recorded and graded.",
    ),
]
