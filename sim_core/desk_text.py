"""The desk in plain text, so that a model can be told what a person sees."""

from sim_core.desk import FIGURES, Desk, FigureName
from sim_core.statements import Statements
from sim_core.units import counted, money

_RECENT = 12
_LABELS = {
    "cash": "Cash",
    "loans": "Loans",
    "debt": "Debt",
    "revenue": "Monthly revenue",
    "borrowers": "Borrowers",
}


def desk_text(desk: Desk) -> str:
    """Every part of the desk, with long histories cut to their latest entries."""
    sections = {
        "Known figures": [*(_figure(desk, name) for name in FIGURES), _runway(desk)],
        "Known history, as month: value": _history(desk),
        "Funding": _funding(desk),
        "Latest statements": _statements(desk.statements[max(desk.statements)]) if desk.statements else [],
        "Market series bought, as month: value": _series(desk),
        "Latest projection": _projection(desk),
        "Documents read": [
            f"{document.title} (month {month}): {' '.join(document.text.split())}"
            for month, document in desk.documents.values()
            if not document.statements
        ],
        f"Notes (the latest of {len(desk.notes)})": [
            f"Month {note.month}{''.join(f' #{tag}' for tag in note.tags)}: {note.text}"
            for note in desk.notes[-_RECENT:]
        ],
    }
    parts = [
        "\n".join([f"{title}:", *(f"- {line}" for line in lines)])
        for title, lines in sections.items()
        if lines
    ]
    return "\n\n".join([_heading(desk), *parts])


def _heading(desk: Desk) -> str:
    seen = desk.observation
    horizon = f" of {desk.terms.horizon}" if desk.terms.horizon else ""
    cost = "" if desk.tool_cost is None else f", costing {money(desk.tool_cost)}"
    heading = (
        f"Month {seen.month}{horizon} ({seen.date}). Tool calls left this month: {seen.tool_calls_left}. "
        f"Used so far: {desk.tool_calls}{cost}."
    )
    if seen.outcome:
        ending = "survived" if seen.outcome.survived else "went bankrupt"
        heading += f" The run has ended: the company {ending}, and the score is {money(seen.outcome.score)}."
    return heading


def _amount(name: FigureName, value: float) -> str:
    return f"{value:,.0f}" if name == "borrowers" else money(value)


def _when(month: int) -> str:
    return f"the end of month {month}" if month else "the start"


def _figure(desk: Desk, name: FigureName) -> str:
    figure = desk.figure(name)
    if figure is None:
        return f"{_LABELS[name]}: not known"
    age = f"{counted(figure.age, 'month')} old" if figure.age else "up to date"
    line = f"{_LABELS[name]}: {_amount(name, figure.value)} at {_when(figure.month)} ({age})"
    if figure.change is not None and figure.previous_month is not None:
        sign = "+" if figure.change >= 0 else ""
        line += f", {sign}{_amount(name, figure.change)} since {_when(figure.previous_month)}"
    return line


def _runway(desk: Desk) -> str:
    runway = desk.runway()
    if runway is None:
        return "Runway: not known until cash is known for two months"
    period = f"from {_when(runway.from_month)} to {_when(runway.to_month)}, money raised aside"
    if runway.months is None:
        return f"Runway: cash was not falling {period}"
    return f"Runway: about {runway.months:.1f} months, at the {money(runway.burn)} a month used {period}"


def _history(desk: Desk) -> list[str]:
    lines = []
    for name in FIGURES:
        known = list(desk.known(name).items())
        if len(known) > 1:
            values = "; ".join(f"{month}: {_amount(name, value)}" for month, value in known[-_RECENT:])
            lines.append(f"{_LABELS[name]}: {values}")
    return lines


def _funding(desk: Desk) -> list[str]:
    status = "No request is pending."
    if pending := desk.pending:
        status = (
            f"Pending: {money(pending.amount)} of {pending.type}, asked for in month {pending.asked_month}; "
            f"the answer comes by the end of month {pending.latest_month}."
        )
    return [status, *(f"Month {answer.month}: {answer.text}" for answer in desk.news[-_RECENT:])]


def _statements(statements: Statements) -> list[str]:
    lines = [f"For month {statements.month} ({statements.date}), with the year to date in square brackets"]
    for title, rows in statements.tables():
        amounts = (
            f"{row.label} {money(row.month)}"
            + ("" if row.year_to_date is None else f" [{money(row.year_to_date)}]")
            for row in rows
            if row.month is not None
        )
        lines.append(f"{title}: {'; '.join(amounts)}")
    return lines


def _series(desk: Desk) -> list[str]:
    return [
        f"{series.series} ({', '.join(filter(None, (series.unit, series.source)))}): "
        + "; ".join(f"{month}: {value:g}" for month, value in list(series.values.items())[-_RECENT:])
        for _, series in desk.series.values()
    ]


def _projection(desk: Desk) -> list[str]:
    if not desk.projections:
        return []
    month, projection = desk.projections[-1]
    basis = f"Made in month {month}, at growth of {projection.growth:.2f}% a month"
    if projection.raise_amount is not None:
        basis += f", with {money(projection.raise_amount)} of {projection.raise_type}"
        basis += f" in month {projection.raise_month}"
    return [basis, "Cash: " + "; ".join(f"{row.month}: {money(row.cash)}" for row in projection.months)]
