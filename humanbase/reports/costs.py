"""Cost against result: each player's result, money and time for one item, as a table and a chart."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.comparison import Section
from humanbase.analysis.costs import DOLLAR, role_cost, role_counts
from humanbase.formats import UNKNOWN, duration, listed, price
from humanbase.reports.charts import Chart, Pen, as_svg, canvas, ticks
from humanbase.reports.notation import notation
from humanbase.reports.tables import Cell, ResultTable, estimate, player_row
from sessions.record.values import Json

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TITLE = "Cost against result"
_MONEY_MARKS = {
    10.0**power: f"${10**power:,.{max(2, -power) if power < 0 else 0}f}" for power in range(-6, 7)
}
_TIME_MARKS = {0.01: "0.01 s", 0.1: "0.1 s", 1: "1 s", 10: "10 s", 60: "1 min", 600: "10 min", 3600: "1 h"}


def _players(section: Section) -> list[Cohort]:
    """Nobody, unless some money is known or there are two times to compare."""
    players = [each for each in section.cohorts if each.kind != "policy"]
    timed = sum(each.median_seconds is not None for each in players)
    has_money = any(section.pay.cost(each) or role_cost(each) for each in players)
    return players if timed > 1 or has_money else []


def cost_table(section: Section) -> ResultTable | None:
    if not (players := _players(section)):
        return None
    item, rows = section.benchmark.item_name, []
    has_roles = any(map(role_counts, players))
    for cohort in players:
        money = Cell(UNKNOWN, "no pay stated" if cohort.people else "no price known")
        if cost := section.pay.cost(cohort):
            notes = [price(cost.dollars)] if cost.dollars and cost.currency != DOLLAR else []
            notes += [f"from {cost.runs:,} of {len(cohort.runs):,} runs"] * (cost.runs < len(cohort.runs))
            notes += ["estimated"] * any(each.result.tokens_estimated for each in cohort.runs)
            money = Cell(price(cost.amount, cost.currency), "; ".join(notes))
        figures: list[Cell | str] = [
            estimate(cohort, section.outcome),
            money,
            *[_on_roles(cohort)] * has_roles,
            duration(cohort.median_seconds),
        ]
        rows.append(player_row(cohort, [f"{len(cohort.items):,}", *figures]))
    caption = f"Mean money and median time for one run of one {item}, over all of that player's counted runs."
    if section.humans and section.pay.cost(section.humans):
        caption += (
            " People's money is their pay, with the tutorial, forms and any bonus, shared among their runs "
            "by time. It leaves out any platform's fee."
        )
    if any(section.pay.cost(each) for each in players if not each.people):
        caption += " A model's is what its tokens cost at the prices on record."
    if len({frozenset(each.items) for each in players}) > 1:
        caption += f" These players did not all have the same {item}s."
    if has_roles:
        caption += " What the models in other roles cost, such as a customer or a grader, comes on top."
    money_headings = ("Money", "Other roles") if has_roles else ("Money",)
    headings = ("Player", f"{item.title()}s", section.outcome.title.capitalize(), *money_headings, "Time")
    return ResultTable(_TITLE, headings, rows, caption)


def _on_roles(cohort: Cohort) -> Cell:
    cost = role_cost(cohort)
    return Cell(UNKNOWN, "no price known") if cost is None else Cell(price(cost))


def cost_json(section: Section, cohort: Cohort) -> Json:
    cost = section.pay.cost(cohort)
    return {
        "cost": cost and cost.amount,
        "cost_currency": cost and cost.currency,
        "cost_usd": cost and cost.dollars,
    } | ({} if (on_roles := role_cost(cohort)) is None else {"role_cost_usd": on_roles})


def cost_chart(section: Section, pen: Mapping[str, Pen]) -> Chart | None:
    players = _players(section)
    costs = {each.name: section.pay.cost(each) for each in players}
    money = {name: cost.dollars for name, cost in costs.items() if cost and cost.dollars}
    times = {each.name: each.median_seconds for each in players if each.median_seconds}
    panels = [each for each in (("Money", money, _MONEY_MARKS), ("Time", times, _TIME_MARKS)) if each[1]]
    if len(players) < 2 or not panels:
        return None
    item, outcome = section.benchmark.item_name, section.outcome
    with canvas(2.7) as (figure, whole):
        whole.remove()
        row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        for axes, (title, places, marks) in zip(row, panels, strict=True):
            for cohort in (each for each in players if each.name in places):
                mark, x = pen[cohort.name], places[cohort.name]
                if interval := cohort.interval(outcome):
                    axes.vlines(x, *interval, color=mark.colour, linewidth=1.3, alpha=0.6)
                y = cohort.measured(outcome).mean
                axes.plot(x, y, mark.marker, color=mark.colour, markersize=8, mec="white", clip_on=False)
            _log_axis(axes, marks, min(places.values()), max(places.values()))
            axes.set_xlabel(f"{title} for one {item}")
            ticks(axes, "y", notation(outcome))
        row[0].set_ylabel(outcome.title.capitalize())
        row[0].set_ylim(*((0, 1.02) if outcome.is_rate else (min(0, row[0].get_ylim()[0]), None)))
        svg = as_svg(figure, f"{section.conditions.hash} costs")
    better = "Lower" if outcome.lower_is_better else "Higher"
    caption = (
        f"{better} and further left is better. Lines are 95% intervals. Costs are on a logarithmic scale."
    )
    if unpriced := [each.label for each in players if each.name not in money]:
        caption += f" No money is drawn for {listed(unpriced)}: it is 0, or not known in dollars."
    if untimed := [each.label for each in players if each.name not in times]:
        caption += f" No time is on record for {listed(untimed)}."
    drawn = [pen[each.name] for each in players if each.name in money | times]
    return Chart(_TITLE, caption, svg, drawn, points=True)


def _log_axis(axes: "Axes", marks: Mapping[float, str], least: float, most: float) -> None:
    """With at most four of the marks."""
    low, high = least / 4, most * 4
    inside = [mark for mark in marks if low <= mark <= high]
    inside = inside[:: 1 + (len(inside) - 1) // 4] if inside else []
    axes.set_xscale("log")
    axes.set_xticks(inside, [marks[mark] for mark in inside])
    axes.minorticks_off()
    axes.set_xlim(low, high)
    axes.xaxis.grid(True)
