"""The object that `compare --json` prints. Outside scripts rely on its names."""

from collections.abc import Sequence
from dataclasses import asdict

from pydantic_core import to_jsonable_python

from humanbase.analysis.background import Trait
from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.comparison import Comparison, Section
from humanbase.analysis.intervals import effective_size
from humanbase.analysis.pairs import Pair
from humanbase.reports.benchmark_report import publishing, report_of
from humanbase.reports.breakdowns import breakdowns_json, subgroups_json, success_json
from humanbase.reports.caveats import caveats
from humanbase.reports.costs import cost_json
from humanbase.reports.headline import headline, pair_sentence, view_warnings
from humanbase.reports.machines import machine_pair_json, trials_json
from humanbase.reports.wins import wins_json
from sessions.record.values import Json

_OUTCOME_KEYS = ("name", "title", "kind", "unit", "lower_is_better", "worst")


def comparison_json(comparison: Comparison, by: Sequence[Trait] = (), *, details: bool = False) -> Json:
    sections = comparison.sections
    return {
        "purposes": list(comparison.purposes),
        "exclusions_applied": comparison.exclusions,
        "warnings": view_warnings(comparison),
        "conditions": [
            {
                "conditions": section.conditions.hash,
                "benchmark": section.conditions.benchmark,
                "label": section.conditions.label,
                "primary_outcome": section.declared.name,
                "outcomes": [{key: getattr(each, key) for key in _OUTCOME_KEYS} for each in section.measures],
                "headline": headline(section),
                "headline_player": section.leading_pair and section.leading_pair.machine.name,
                "headline_rule": section.leading_pair and section.rule,
                "ceilings": dict(section.ceilings),
                "notes": caveats(comparison, section),
            }
            for section in sections
        ],
        "groups": [_group(section, cohort) for section in sections for cohort in section.cohorts],
        "repeats": [_group(section, section.repeats) for section in sections if section.repeats],
        "pairs": [_pair(pair) for section in sections for pair in section.pairs],
        "machine_pairs": [machine_pair_json(one, pair) for one in sections for pair in one.machine_pairs],
        "by": [row for section in sections for trait in by for row in subgroups_json(section, trait)],
        "details": [
            breakdowns_json(comparison, one, one.humans) for one in sections if details and one.humans
        ],
        "left_out": [
            {"group": cohort.name, **_place(cohort), "standing": standing, "runs": runs}
            for cohort in comparison.cohorts
            for standing, runs in sorted(cohort.left_out.items())
        ],
        "published": [
            {"benchmark": report.benchmark.name, **asdict(paper), "not_comparable": report.not_comparable}
            for report in publishing(comparison)
            for paper in report.publications
        ],
    }


def _place(cohort: Cohort) -> Json:
    return {"benchmark": cohort.benchmark.name, "conditions": cohort.conditions}


def _group(section: Section, cohort: Cohort) -> Json:
    common = {
        **success_json(cohort),
        "group": cohort.name,
        "kind": cohort.kind,
        **_place(cohort),
        "people": cohort.people or None,
        "items": len(cohort.items),
        "effective_runs": effective_size(cohort.passes) if cohort.rate else None,
        "unfinished": cohort.unfinished,
        "worst_case_rate": cohort.worst_case_rate if cohort.rate else None,
        "retries": sum(each.run.retry_of is not None for each in cohort.runs),
        "median_seconds": cohort.median_seconds,
        **cost_json(section, cohort),
        "trials": trials_json(section, cohort),
    }
    # A benchmark's own figure never takes the place of a common one.
    own: Json = to_jsonable_python(report_of(cohort.benchmark).figures(cohort))
    return common | own | common


def _pair(pair: Pair) -> Json:
    return {
        "player": pair.machine.name,
        "kind": pair.machine.kind,
        **_place(pair.machine),
        "items": pair.items,
        "people": pair.humans.people,
        "people_runs": len(pair.humans.runs),
        "machine_runs": len(pair.machine.runs),
        "outcome": pair.declared.name,
        "differences": {
            name: {**asdict(difference), "verdict": difference.verdict}
            for name, difference in pair.differences.items()
        },
        "wins": wins_json(pair),
        "holm_p": pair.holm_p,
        "gap": pair.primary.gap,
        "gap_interval": pair.primary.interval,
        "p": pair.primary.p,
        "verdict": pair.primary.verdict,
        "margin": pair.margin,
        "equivalent": pair.equivalent,
        "sentence": pair_sentence(pair),
    }
