"""The end of a run, in words and tables."""

from textual.content import Content

from humanbase.cfo.debrief import Debrief
from humanbase.cfo.result import CfoResult
from humanbase.formats import counted, dollars, duration
from humanbase.tui.formats import accounting, columns
from sessions import Run
from sim_core.policies import POLICIES
from sim_core.truth import Truth
from sim_core.units import money


def verdict(run: Run) -> Content:
    result = CfoResult.of(run)
    months = result.months_survived
    if result.survived:
        return Content.styled(f"✔ The company survived all {counted(months, 'month')}.", "bold $success")
    ending = {"gave_up": "You gave up", "timed_out": "Time ran out"}.get(
        run.status, "The company went bankrupt"
    )
    return Content.styled(f"✘ {ending} in month {months + 1}.", "bold $error")


def outcome(run: Run) -> Content:
    """All that is shown while a study holds the debrief back."""
    result = CfoResult.of(run)
    lines = {
        "Score": money(result.score),
        "Net score": money(result.net_score),
        "Ownership kept": f"{result.ownership:.1%}",
        "Time taken": duration(run.times.on_task, clock=True),
    }
    table = "\n".join(f"{label:<16}{value:>16}" for label, value in lines.items())
    return Content.assemble(verdict(run), f"\n\n{table}\n\n", ("Your run is saved.", "$quiet"))


def result(debrief: Debrief) -> Content:
    run, truth = debrief.run, debrief.truth
    facts = (
        f"You closed the books in {debrief.result.closings} of {counted(truth.months_played, 'month')} "
        f"and raised {dollars(truth.raised, brief=True)} in {counted(truth.rounds, 'round')}. The opening "
        f"shareholders keep {truth.ownership:.1%}. Time taken: {duration(run.times.on_task, clock=True)}."
    )
    return Content.assemble(verdict(run), f"\n{_why(debrief)}\n\n", _score(debrief), f"\n\n{facts}")


def _why(debrief: Debrief) -> str:
    truth, month = debrief.truth, debrief.truth.months_played
    if truth.outcome is None:
        return f"Cash stood at {money(truth.cash[-1])}."
    if truth.outcome.survived:
        lowest = min(range(month + 1), key=truth.cash.__getitem__)
        when = f"in month {lowest}" if lowest else "at the start"
        return f"Cash was lowest {when}, at {dollars(truth.cash[lowest], brief=True)}."
    why = f"Cash fell from {money(truth.cash[-2])} to {money(truth.cash[-1])}."
    if any(surge.first_month <= month <= surge.last_month for surge in truth.surges):
        growth = dollars(truth.loans[-1] - truth.loans[-2], brief=True)
        why += f" Demand was surging, and the loan book grew by {growth} in that month alone."
    if month in truth.crash_months:
        why += " A market crash had shut funding and raised charge-offs."
    if truth.requests and (late := truth.requests[-1]).status == "lapsed":
        why += f" Your request of month {late.asked_month} had not been answered."
    return why


def _score(debrief: Debrief) -> Content:
    parts, result = debrief.truth.score_parts, debrief.result
    revenue = f"{parts.revenue_multiple:g} × {money(parts.annual_revenue)} of 12-month revenue"
    calls = counted(debrief.truth.tool_calls, "tool call")
    items = [(revenue, parts.revenue_value), ("Cash", parts.cash), (calls, -parts.tool_cost)]
    if not result.survived:
        items.append(("Lost, because the run ended early", -sum(value for _, value in items)))
        return _sum(items, "Score", result.score)
    deductions = [("Equity raised", -parts.equity_raised), ("Debt still owed", -parts.debt)]
    return _sum(items, "Score", result.score) + "\n" + _sum(deductions, "Net score", result.net_score)


def _sum(items: list[tuple[str, float]], name: str, total: float) -> Content:
    lines = [
        Content.assemble(f"  {label:<46}", (f"{accounting(value):>17}", "underline" * (place == len(items))))
        for place, (label, value) in enumerate(items, start=1)
    ]
    return Content("\n").join([*lines, Content.styled(f"{name:<48}{money(total):>16}", "bold $primary")])


def hindsight(debrief: Debrief) -> str:
    truth = debrief.truth
    said = (
        f"You learned {len(debrief.known_cash) - 1} of {counted(truth.months_played, 'month-end balance')}."
    )
    if gap := debrief.widest_gap():
        month, believed = gap
        said += (
            f" After month {month} your latest figure was {dollars(believed, brief=True)}, "
            f"and the truth was {dollars(truth.cash[month], brief=True)}."
        )
    return said + _shocks(truth)


def _shocks(truth: Truth) -> str:
    """Only those that the player met: the rest may still be ahead of them in another run."""
    met = [f"{s.first_month}–{s.last_month}" for s in truth.surges if s.first_month <= truth.months_played]
    said = f" Demand surged in months {', '.join(met)}." if met else ""
    if truth.crash_months and truth.crash_months[0] <= truth.months_played:
        said += f" Markets crashed in months {truth.crash_months[0]}–{truth.crash_months[-1]}."
    return said


def comparison(debrief: Debrief) -> Content:
    results = {"You": debrief.result, **debrief.policies}
    heads = ("Player", "Survived", "Score", "Net score", "Raised", "Ownership")
    table = columns(heads, [(name, *_figures(each)) for name, each in results.items()])
    key = [Content.assemble((name, "bold"), f": {POLICIES[name].description}") for name in debrief.policies]
    return Content.assemble(
        "Simple scripted rules played your seed, with the same markets and luck.\n\n",
        table.highlight_regex(r"(?m)^You .*$", style="bold $accent"),
        "\n\n",
        Content("\n").join(key),
        ("\n\nMoney raised adds to the score dollar for dollar; net score subtracts it.", "$quiet"),
    )


def _figures(result: CfoResult) -> tuple[str, ...]:
    survived = "yes" if result.survived else f"no, {counted(result.months_survived, 'month')}"
    sums = (dollars(amount, brief=True) for amount in (result.score, result.net_score, result.raised))
    return (survived, *sums, f"{result.ownership:.1%}")
