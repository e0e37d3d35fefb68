"""Machines by themselves: how their trials vary, and how they do against each other."""

from dataclasses import asdict

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.comparison import Section
from humanbase.analysis.machine_pairs import MachinePair
from humanbase.analysis.trials import trials_of
from humanbase.formats import listed, p_value, percent
from humanbase.reports.benchmark_report import report_of
from humanbase.reports.notation import PERCENT, gap_notation, notation
from humanbase.reports.tables import Cell, ResultTable, Row, player_row
from sessions.record.values import Json


def trials_table(section: Section) -> ResultTable | None:
    outcome, item = section.outcome, section.benchmark.item_name
    written, rows, partial = notation(outcome), [], False
    for cohort in section.cohorts:
        if trials := trials_of(cohort, outcome):
            partial |= len(cohort.runs) != trials.k * trials.items
            cells: list[Cell | str] = [
                f"{trials.items:,}",
                str(trials.k),
                written(trials.mean),
                Cell(
                    gap_notation(outcome)(trials.spread),
                    f"{written(min(trials.means))} to {written(max(trials.means))}",
                ),
            ]
            if trials.pass_all_interval:
                cells += [
                    Cell(percent(trials.pass_all), PERCENT.span(trials.pass_all_interval)),
                    percent(trials.pass_any),
                ]
            rows.append(player_row(cohort, cells))
    if not rows:
        return None
    verb = report_of(section.benchmark).succeeded
    caption = (
        f"A trial plays each {item} once. The spread is the standard deviation of the trials' results, "
        "with the lowest and the highest."
    )
    if section.rate:
        caption += (
            f" Pass^k is the share of {item}s on which all k trials {verb}, with its 95% interval, and "
            "pass@k the share on which any did."
        )
    if partial:
        caption += (
            f" Not every {item} has k trials. Those with fewer are left out here; for those with more, the "
            f"spread uses the first k{', and the two shares every choice of k' if section.rate else ''}."
        )
    headings = ("Player", f"{item.title()}s", "Trials (k)", outcome.title.capitalize(), "Spread")
    shares = ("Pass^k", "Pass@k") if section.rate else ()
    return ResultTable("Repeated trials", (*headings, *shares), rows, caption)


def trials_json(section: Section, cohort: Cohort) -> Json | None:
    trials = trials_of(cohort, section.outcome)
    return {"outcome": section.outcome.name, **asdict(trials)} if trials else None


def machine_pairs_table(section: Section) -> ResultTable | None:
    if not (pairs := section.machine_pairs):
        return None
    item, written, rows = section.benchmark.item_name, gap_notation(section.outcome), []
    for pair in pairs:
        gap, interval = pair.means.gap, pair.means.interval
        verdict = "inconclusive"
        if pair.ahead:
            side = "first" if pair.ahead is pair.first else "second"
            verdict = f"{side} {'wins more' if section.declared.by_wins else 'ahead'}"
        cells: list[Cell | str] = [
            f"{pair.first.name} against {pair.second.name}",
            f"{pair.items:,}",
            Cell("+" * (gap > 0) + written(gap), written.bounds(interval) if interval else "no interval"),
            Cell(verdict, "" if pair.holm_p is None else p_value(pair.holm_p)),
        ]
        rows.append(Row(cells))
    caption = (
        f"The first minus the second, on the {item}s that both played, with the 95% interval. Each {item} "
        "counts once, however many trials it had."
    )
    caption += " Lower is better." * section.outcome.lower_is_better
    if tests := sorted({pair.primary.test for pair in pairs if pair.primary.test}):
        caption += f" The verdict is on {section.declared.title}, by {listed(tests)}."
    if (tested := sum(pair.holm_p is not None for pair in pairs)) > 1:
        caption += f" The p-values have Holm's correction for {tested} pairs, and the intervals do not."
    headings = ("Pair", f"{item.title()}s", f"Gap in {section.outcome.title}", "Verdict")
    return ResultTable("Machines against each other", headings, rows, caption)


def machine_pair_json(section: Section, pair: MachinePair) -> Json:
    return {
        "benchmark": section.benchmark.name,
        "conditions": section.conditions.hash,
        "first": pair.first.name,
        "second": pair.second.name,
        "items": pair.items,
        "outcome": section.declared.name,
        "first_mean": pair.means.people,
        "second_mean": pair.means.machine,
        "gap": pair.primary.gap,
        "gap_interval": pair.primary.interval,
        "test": pair.primary.test,
        "p": pair.primary.p,
        "holm_p": pair.holm_p,
        "ahead": pair.ahead and pair.ahead.name,
    }
