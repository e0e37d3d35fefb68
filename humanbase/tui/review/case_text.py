"""A case as the reviewer reads it."""

from textual.content import Content

from humanbase.runs.rulings import Case


def case_text(case: Case) -> Content:
    by = f", by {case.judged_by}" if case.judged_by else ""
    history = [f"First graded: {_words(case.original)}{by}", *(f"· {check}" for check in case.checks)]
    for ruling in case.rulings:
        reason = f": {ruling.data['reason']}" if ruling.data.get("reason") else ""
        history.append(f"Ruled {ruling.data['grade']} by the {ruling.data['by']} on {ruling.at[:10]}{reason}")
    sections = (
        (f"Task {case.task_id} of {case.suite}", case.intent, ""),
        ("Expected", "\n".join(case.reference), ""),
        ("Answer", case.answer, "bold"),
        (f"Grade: {_words(case.grade)}", "\n".join(history), "$quiet"),
    )
    return Content("\n\n").join(
        Content.assemble((heading, "bold $primary"), "\n", (body, style)) for heading, body, style in sections
    )


def _words(grade: str) -> str:
    return grade.replace("_", " ")
