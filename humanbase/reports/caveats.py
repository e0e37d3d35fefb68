"""What a reviewer must know in order to read a result, in plain sentences."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter

from humanbase.analysis.cohorts import Cohort, GradedRun
from humanbase.analysis.comparison import Comparison, Section
from humanbase.analysis.measures import Measure
from humanbase.analysis.standing import Rulings
from humanbase.formats import counted, duration, listed, percent
from humanbase.reports.benchmark_report import report_of
from humanbase.reports.headline import looks_sentence
from humanbase.reports.notation import notation
from sessions import Conditions

_LIMITS = ("time_limit_seconds", "step_limit")
_PROVENANCE = {
    "program": "The humanbase version",
    "grader": "The grader",
    "judge": "The judge of fuzzy answers",
    "time_limit_seconds": "The time limit",
    "step_limit": "The step limit",
    "endpoint": "The endpoint",
}


def caveats(comparison: Comparison, section: Section) -> list[str]:
    report = report_of(section.benchmark)
    first = next(each.conditions for each in comparison.sections if each.benchmark is section.benchmark)
    found = []
    if first is not section.conditions:
        found.append(
            f"These runs never pool with those under {first.hash} ({first.label}). "
            f"What differs here: {what_differs(section.conditions, first, report.condition_names)}."
        )
    for cohort in section.cohorts:
        found += [*_of_figures(cohort, section.outcome), *_of_runs(cohort, comparison.rulings)]
    found += [*report.caveats(section), *_of_provenance(section, {**_PROVENANCE, **report.provenance_names})]
    if section.humans:
        found += filter(None, [report.speaks_for(section), *_of_design(section, section.humans)])
        if comparison.early_looks:
            found.append(looks_sentence(comparison.early_looks))
    return found


def what_differs(here: Conditions, there: Conditions, names: Mapping[str, str]) -> str:
    return listed(list(_differences("", here.data, there.data, names)), most=6)


def _differences(path: str, here: object, there: object, names: Mapping[str, str]) -> Iterator[str]:
    if here == there:
        return
    if path in names:
        yield from filter(None, [names[path]])
    elif isinstance(here, dict) and isinstance(there, dict):
        for key in here | there:
            yield from _differences(f"{path}.{key}" if path else key, here.get(key), there.get(key), names)
    elif isinstance(here, dict | list) or isinstance(there, dict | list):
        yield path
    else:
        yield f"{path} ({json.dumps(here, ensure_ascii=False)}, not {json.dumps(there, ensure_ascii=False)})"


def _of_figures(cohort: Cohort, outcome: Measure) -> Iterator[str]:
    """What can and cannot be concluded from one row."""
    rate, success = cohort.rate and cohort.rate.title, cohort.success
    trials = Counter(each.run.item for each in cohort.runs).values() if cohort.has_trials else [1]
    fewest, most = min(trials), max(trials)
    unit = f"assigned {cohort.benchmark.item_name}" if cohort.people else "run"
    if cohort.unfinished and rate:
        # Where trials are uneven, the rate is not a plain share of the runs.
        share = f" ({success.successes:,} of {success.runs + cohort.unfinished:,})" * (fewest == most)
        yield (
            f"Worst case for {cohort.label}: counting {counted(cohort.unfinished, unit)} without a result as "
            f"failed, {rate} is {percent(cohort.worst_case_rate)}{share}."
        )
    if cohort.unfinished and (outcome.kind == "amount" or not rate):
        yield from _worst_mean(cohort, outcome, counted(cohort.unfinished, unit))
    for measure in (each for each in cohort.measures if each.kind == "amount"):
        if without := cohort.at_worst(measure):
            yield (
                f"{counted(without, 'run')} by {cohort.label} stopped early or had no number. The figure "
                f"for {measure.title} counts such a run as {notation(measure)(measure.worst or 0)}."
            )
    if fewest < most:
        item = cohort.benchmark.item_name
        yield (
            f"{cohort.label} played each {item} between {fewest} and {most} times. Each {item} counts the "
            "same, so its figures are not plain means of its runs."
        )
    if cohort.people == 1:
        yield "One person gives no interval: the figures describe that person, and not people in general."
    elif cohort.people and rate and success.successes in (0, success.runs) and success.rate_interval:
        low, high = success.rate_interval
        limit = f"as low as {percent(low)}" if success.successes else f"as high as {percent(high)}"
        yield f"All the people's runs ended alike, but with so few the true {rate} rate may be {limit}."


def _worst_mean(cohort: Cohort, outcome: Measure, missing: str) -> Iterator[str]:
    written, mean = notation(outcome), cohort.worst_case_mean(outcome)
    if mean is None:
        yield f"{missing.capitalize()} without a result could make {outcome.title} worse for {cohort.label}."
    else:
        yield (
            f"Worst case for {cohort.label}: counting {missing} without a result as "
            f"{written(outcome.worst or 0)}, the mean of {outcome.title} is {written(mean)}."
        )


def _of_runs(cohort: Cohort, rulings: Rulings) -> Iterator[str]:
    """What sets some of a group's counted runs apart."""

    def regraded(one: GradedRun) -> bool:
        return one.run.id in rulings.grades and rulings.grades[one.run.id].regraded

    def reviewed(one: GradedRun) -> bool:
        return one.run.id in rulings.grades and not regraded(one)

    def overruled(one: GradedRun) -> bool:
        return reviewed(one) and one.result.verdict == ("fail" if one.passed else "pass")

    if cohort.is_played_back:
        yield (
            f"The run of {cohort.name} is a recording. It saw only the briefing and the replies to its own "
            "commands. One run is an example, and not a measurement."
        )
    elif cohort.kind == "external" and not all(one.provenance.graded_elsewhere for one in cohort.runs):
        yield f"{cohort.name} played unsupervised, so it may have seen the rules or the answers."
    failed = "counted as failed" if cohort.rate else "counted as stopped early"
    marks: dict[str, Callable[[GradedRun], object]] = {
        "imported, so played unsupervised and graded elsewhere": lambda one: one.provenance.graded_elsewhere,
        "played unsupervised on a pack": lambda one: one.run.id in rulings.played_on_packs,
        "retried after an interruption": lambda one: one.run.retry_of,
        "graded by a ruling on review": lambda one: reviewed(one) and not overruled(one),
        "with a new grade under a corrected check": regraded,
        "with the grader's verdict overruled": overruled,
        f"{failed} because a reported fault was rejected": lambda one: rulings.fault_rejected(one.run),
        f"{failed} for giving up": lambda one: one.run.status == "gave_up",
        f"{failed} for running out of time or steps": lambda one: one.run.status == "timed_out",
    }
    found = [f"{n:,} {mark}" for mark, has in marks.items() if (n := sum(map(bool, map(has, cohort.runs))))]
    if found:
        yield f"Of {counted(len(cohort.runs), 'counted run')} by {cohort.label}: {'; '.join(found)}."
    if malformed := sum(one.result.malformed_replies for one in cohort.runs):
        forced = sum(one.result.forced_passes for one in cohort.runs)
        cost = f", and skipped {counted(forced, 'turn')} with no valid reply" if forced else ""
        yield f"{cohort.label} gave {counted(malformed, 'malformed reply', 'malformed replies')}{cost}."


def _of_provenance(section: Section, names: Mapping[str, str]) -> Iterator[str]:
    """Differences that do not split a comparison, but could sway it."""
    seen: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for cohort in section.cohorts:
        # For these, no limit on record means that there was none.
        limits_apply = cohort.kind != "policy" and not cohort.runs[0].provenance.graded_elsewhere
        for values in dict.fromkeys(map(attrgetter(*names), (one.provenance for one in cohort.runs))):
            for key, value in zip(names, values, strict=True):
                if value is not None or (key in _LIMITS and limits_apply):
                    seen[key][_written(key, value)][cohort.label] = None
    for key, subject in names.items():
        if len(seen[key]) > 1:
            sides = "; ".join(f"{value} for {listed(list(who))}" for value, who in seen[key].items())
            yield f"{subject} differs: {sides}."


def _written(key: str, value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if key == "time_limit_seconds" and isinstance(value, int | float):
        return duration(value)
    return "none" if value is None else str(value)


def _of_design(section: Section, humans: Cohort) -> Iterator[str]:
    for machine in section.cohorts[1:]:
        if missing := humans.items - machine.items:
            extent = "none" if missing == humans.items else f"{len(humans.items) - len(missing):,}"
            wanted = counted(len(humans.items), section.benchmark.item_name)
            yield f"{machine.label} has played {extent} of the people's {wanted}."
    if section.plan.named and section.leading_pair and section.rule != "named":
        yield (
            f"The protocol names {listed(section.plan.named)} for the headline, but no such player has a "
            f"counted run on the people's {section.benchmark.item_name}s, so another takes its place."
        )
    if section.rule == "named" and not section.plan.named_beforehand:
        yield "The machine in the headline was named after people had begun to play."
    if section.leading_pair and section.leading_pair.margin and not section.plan.margin_beforehand:
        yield "The margin for a match was set after people had begun to play."
    if len(versions := {one.run.protocol_version for one in humans.runs}) > 1:
        yield f"People played under {len(versions)} versions of the protocol."
    if section.has_guests:
        yield "All runs made without a study code count as one person's, whether first runs or later ones."
    if earlier := listed(section.plan.earlier_outcomes):
        yield f"The primary outcome is now {section.declared.title}, but was {earlier} when people played."
