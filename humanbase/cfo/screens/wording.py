"""What the desk knows, in words. Nothing here has any source but the desk."""

from textual.content import Content

from humanbase.formats import counted, dollars
from sim_core.desk import Desk, Figure, FigureName
from sim_core.replies import FundingAnswer, Note
from sim_core.units import money

FIGURE_LABELS: dict[FigureName, str] = {
    "cash": "Cash",
    "loans": "Loans",
    "debt": "Debt",
    "revenue": "Revenue",
    "borrowers": "Borrowers",
}
VERDICTS = {
    "approved": ("✔ Approved", "$success"),
    "declined": ("✘ Declined", "$error"),
    "lapsed": ("– Lapsed", "$warning"),
}
SHORT_RUNWAY_MONTHS = 6


def when(desk: Desk) -> str:
    horizon = f" of {desk.terms.horizon}" if desk.terms.horizon else ""
    return f"Month {desk.month}{horizon} · {desk.observation.date}"


def price(desk: Desk) -> str:
    cost = desk.terms.tool_call_cost
    return "1 call" if cost is None else f"1 call, {money(cost)}"


def budget(desk: Desk) -> str:
    used = f"{desk.tool_calls:,} used" if desk.tool_cost is None else f"{money(desk.tool_cost)} spent"
    return f"{counted(desk.observation.tool_calls_left, 'call')} left · {used} so far"


def amount(name: FigureName, value: float, *, short: bool = False) -> str:
    return f"{value:,.0f}" if name == "borrowers" else dollars(value, brief=True) if short else money(value)


def age(figure: Figure) -> str:
    return f"{counted(figure.age, 'month')} old" if figure.age else "up to date"


def change(name: FigureName, figure: Figure, *, short: bool) -> str:
    if figure.change is None or figure.previous_month is None:
        return "at the start" if figure.month == 0 else "first figure"
    if round(figure.change) == 0:
        return "no change"
    arrow, size = "▲" if figure.change > 0 else "▼", amount(name, abs(figure.change), short=True)
    months = figure.month - figure.previous_month
    return f"{arrow}{size}, {months} mo" if short else f"{arrow} {size} in {counted(months, 'month')}"


def runway(desk: Desk) -> Content:
    known = desk.runway()
    if known is None:
        return Content.styled("Not known until you have cash figures for two months.", "$quiet")
    first, last = known.from_month + 1, known.to_month
    period = f"month {last}" if first == last else f"months {first}–{last}"
    if known.months is None:
        return Content(f"No burn: cash did not fall in {period}, not counting money raised.")
    burn = f", at the {dollars(known.burn, brief=True)} a month burned in {period}."
    length = "Under 1 month" if known.months < 1 else f"About {counted(int(known.months), 'month')}"
    if known.months < SHORT_RUNWAY_MONTHS:
        return Content.assemble((f"! {length}", "bold $error"), burn)
    return Content.assemble(("Over 5 years" if known.months > 60 else length, "bold"), burn)


def funding(desk: Desk) -> Content:
    for answer in desk.observation.news:
        verdict, colour = VERDICTS[answer.status]
        return Content.styled(f" {verdict}: {answered(answer)} ", f"bold reverse {colour}")
    if pending := desk.pending:
        asked = f"{dollars(pending.amount, brief=True)} of {pending.type}"
        due = f", to be answered by the end of month {pending.latest_month}."
        return Content.assemble((f"Pending: {asked}", "bold $accent"), due)
    return Content.styled("No request is pending.", "$quiet")


def answered(answer: FundingAnswer) -> str:
    asked = f"{dollars(answer.requested, brief=True)} of {answer.type}"
    if answer.status != "approved":
        return f"your request for {asked}."
    return f"{dollars(answer.amount, brief=True)} paid, of the {asked} asked for."


def news(answers: list[FundingAnswer]) -> Content:
    """Newest first."""
    return Content("\n").join(
        Content.assemble(
            (VERDICTS[answer.status][0], f"bold {VERDICTS[answer.status][1]}"),
            (f" in month {answer.month}", "$quiet"),
            f": {answered(answer)}",
        )
        for answer in reversed(answers)
    )


def last_month(desk: Desk) -> str:
    month = desk.months_played
    if month == 0:
        return "The company opens for business."
    if statements := desk.statements.get(month):
        earned = dollars(statements.income_statement.month["net_income"], brief=True)
        return f"Month {month} closed: net income {earned}."
    return f"Month {month} ran; its books were not closed."


def note(saved: Note) -> Content:
    return Content.assemble((f"Month {saved.month}  ", "$quiet"), saved.text)
