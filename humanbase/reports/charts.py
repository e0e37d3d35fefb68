"""The report's charts."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.comparison import Section
from humanbase.analysis.groups import CfoGroup, WebGroup
from humanbase.cfo.report.failures import truth_of
from humanbase.formats import counted, dollars, percent
from humanbase.reports.drawing import INK, Chart, Pen, as_svg, canvas, label_rows, ticks
from sessions import Study

_MOST_PATHS = 20
_ROW_INCHES = 0.46


def charts(study: Study, section: Section, all_pens: dict[str, Pen]) -> Iterator[Chart]:
    if not section.groups:
        return
    pen = {cohort.name: all_pens[cohort.name] for cohort in section.cohorts}
    if section.pairs:
        yield _gaps(section, pen)
    if section.conditions.benchmark == "web":
        yield _success_by_site(section, pen)
        return
    yield _scores(section, pen)
    yield _survival(study, section, pen)
    scripts = [cohort for cohort in section.cohorts if cohort.kind == "policy"]
    others = [cohort for cohort in section.cohorts if cohort.kind in ("model", "external")]
    for machine in others or [each for each in scripts if each.name == "prudent"] or scripts[:1]:
        yield _cash(study, section, machine, pen)


def _gaps(section: Section, pen: dict[str, Pen]) -> Chart:
    outcome = section.outcome
    with canvas(0.7 + _ROW_INCHES * len(section.pairs)) as (figure, axes):
        axes.axvline(0, color=INK, linewidth=0.9)
        for row, pair in enumerate(section.pairs):
            mark = pen[pair.player]
            if pair.primary.interval:
                axes.hlines(row, *pair.primary.interval, color=mark.colour, linewidth=2.2)
            axes.plot(pair.primary.gap, row, mark.marker, color=mark.colour, markersize=7, mec="white")
        reach = 1.04 if outcome.is_rate else max(1, *map(abs, axes.get_xlim()))
        axes.set_xlim(-reach, reach)
        ticks(axes, "x", outcome.gap_written)
        axes.set_xlabel("← people behind\N{EM SPACE}\N{EM SPACE}people ahead →")
        label_rows(axes, [pair.label for pair in section.pairs])
        svg = as_svg(figure, f"{section.conditions.hash} gaps")
    unit = ", in percentage points" if outcome.is_rate else ""
    caption = f"People less each machine on the items that both played{unit}, with the 95% interval."
    return Chart(f"The gap in {outcome.title}", caption, svg)


def _scores(section: Section, pen: dict[str, Pen]) -> Chart:
    groups = [group for group in section.groups if isinstance(group, CfoGroup)]
    jitter = Random(0)
    with canvas(0.4 + 0.56 * len(groups)) as (figure, axes):
        for row, (group, cohort) in enumerate(zip(groups, section.cohorts, strict=True)):
            scores, mark = [run.result["score"] for run in cohort.runs], pen[group.group]
            heights = [row + jitter.uniform(-0.15, 0.08) for _ in scores]
            size, alpha = (5.5, 0.7) if len(scores) <= 50 else (3, 0.35)
            axes.plot(scores, heights, mark.marker, color=mark.colour, ms=size, alpha=alpha, mew=0)
            if group.score_interval:
                axes.hlines(row + 0.25, *group.score_interval, color=INK, linewidth=1)
            axes.plot(group.score, row + 0.25, "|", color=INK, markersize=7, mew=1.8)
        top = max(1e6, axes.get_xlim()[1])
        axes.set_xlim(min(-0.02 * top, axes.get_xlim()[0] if top > 1e6 else 0), top)
        ticks(axes, "x", dollars)
        label_rows(axes, [group.label for group in groups], [_at_zero(each) for each in section.cohorts])
        svg = as_svg(figure, f"{section.conditions.hash} scores")
    caption = "A point for each run; bankruptcies lie at $0. Beneath them, the mean and its 95% interval."
    return Chart("Every run's score", caption, svg)


def _at_zero(cohort: Cohort) -> str:
    """Points at zero hide one another."""
    zeros = sum(run.result["score"] == 0 for run in cohort.runs)
    return f"{zeros:,} of {len(cohort.runs):,} at $0" if zeros else ""


def _survival(study: Study, section: Section, pen: dict[str, Pen]) -> Chart:
    with canvas(2.9) as (figure, axes):
        horizon, shaded = _month_axis(axes, study, section)
        months = range(horizon + 1)
        for cohort in reversed(section.cohorts):
            lasted, mark = [run.result["months_survived"] for run in cohort.runs], pen[cohort.name]
            shares = [sum(each >= month for each in lasted) / len(lasted) for month in months]
            axes.step(months, shares, where="post", color=mark.colour, lw=mark.width, ls=mark.line_style)
        axes.set_ylim(-0.03, 1.04)
        ticks(axes, "y", percent)
        svg = as_svg(figure, f"{section.conditions.hash} survival")
    caption = f"The share of each player's runs still going at each month's end.{shaded}"
    return Chart("Survival", caption, svg, list(pen.values()))


def _cash(study: Study, section: Section, machine: Cohort, pen: dict[str, Pen]) -> Chart:
    humans = section.humans if section.humans and section.humans.items & machine.items else None
    seeds = sorted(machine.items & humans.items if humans else machine.items, key=int)[:_MOST_PATHS]
    sides = [humans, machine] if humans else [machine]
    marks = [replace(pen[each.name], width=1.1, dashes=(5, 1.5) if each is machine else ()) for each in sides]
    with canvas(2.9) as (figure, axes):
        _, shaded = _month_axis(axes, study, section)
        axes.axhline(0, color=INK, linewidth=0.8)
        for cohort, mark in zip(sides, marks, strict=True):
            for run in (run for run in cohort.runs if run.item in seeds):
                cash = truth_of(study, run)["cash"]
                axes.plot(cash, color=mark.colour, linewidth=mark.width, alpha=0.75, ls=mark.line_style)
                if not run.result["survived"]:
                    axes.plot(len(cash) - 1, cash[-1], "x", color=mark.colour, ms=6, mew=1.7, zorder=3)
        ticks(axes, "y", dollars)
        svg = as_svg(figure, f"{section.conditions.hash} cash {machine.name}")
    caption = (
        f"True cash at each month's end, on {counted(len(seeds), 'seed')}. A cross ends a failed run.{shaded}"
    )
    title = f"Cash: people and {machine.label}" if humans else f"Cash: {machine.label}"
    return Chart(title, caption, svg, marks)


def _month_axis(axes: Axes, study: Study, section: Section) -> tuple[int, str]:
    """Shades the surges if every run met them in the same months, and gives the words for that."""
    runs = [run for cohort in section.cohorts for run in cohort.runs]
    horizon: int = runs[0].result["horizon"]
    axes.set_xlim(0, horizon * 1.01)
    axes.set_xlabel("Month")
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 1.2, 2, 2.4, 3, 6, 10], integer=True))
    if len({tuple(run.result["surge_ends"]) for run in runs}) > 1 or not runs[0].result["surge_ends"]:
        return horizon, ""
    for surge in truth_of(study, runs[0])["surges"]:
        axes.axvspan(surge["first_month"], surge["last_month"], color="#f6efdd", linewidth=0, zorder=0)
    return horizon, " Surges are shaded."


def _success_by_site(section: Section, pen: dict[str, Pen]) -> Chart:
    groups = [group for group in section.groups if isinstance(group, WebGroup)]
    sites = sorted({site for group in groups for site in group.by_site})
    step = 0.55 / len(groups)
    with canvas(0.5 + len(sites) * (0.3 + 0.13 * len(groups))) as (figure, axes):
        for place, group in enumerate(groups):
            mark = pen[group.group]
            for site, rate in group.by_site.items():
                height = sites.index(site) - 0.2 + step * (place + 0.5)
                if rate.rate_interval:
                    axes.hlines(height, *rate.rate_interval, color=mark.colour, linewidth=1.3, alpha=0.6)
                axes.plot(rate.rate, height, mark.marker, color=mark.colour, markersize=6.5, mec="white")
        axes.set_xlim(-0.02, 1.02)
        ticks(axes, "x", percent)
        label_rows(axes, sites)
        svg = as_svg(figure, f"{section.conditions.hash} sites")
    caption = "The share of attempts that passed, with its 95% interval, over all of each player's tasks."
    return Chart("Success by site", caption, svg, list(pen.values()), points=True)
