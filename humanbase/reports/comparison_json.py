"""The object that `compare --json` prints. Outside scripts rely on its names."""

from dataclasses import asdict

from humanbase.analysis.comparison import Comparison
from humanbase.analysis.pairs import Pair
from humanbase.analysis.published import NOT_COMPARABLE
from sessions.values import Json


def comparison_json(comparison: Comparison) -> Json:
    sections = comparison.sections
    return {
        "purposes": list(comparison.purposes),
        "exclusions_applied": comparison.exclusions,
        "warnings": comparison.warnings,
        "conditions": [
            {
                "conditions": section.conditions.hash,
                "benchmark": section.conditions.benchmark,
                "label": section.conditions.label,
                "primary_outcome": section.outcome.name,
                "headline": section.headline,
                "notes": section.notes,
            }
            for section in sections
        ],
        "groups": [asdict(group) for section in sections for group in section.groups],
        "repeats": [asdict(section.repeats) for section in sections if section.repeats],
        "pairs": [_pair(pair) for section in sections for pair in section.pairs],
        "left_out": [
            {
                "group": cohort.name,
                "benchmark": cohort.benchmark,
                "conditions": cohort.conditions,
                "standing": standing,
                "runs": runs,
            }
            for cohort in comparison.cohorts
            for standing, runs in sorted(cohort.left_out.items())
        ],
        "published": [
            {**asdict(publication), "not_comparable": NOT_COMPARABLE[publication.benchmark]}
            for publication in comparison.publications
        ],
    }


def _pair(pair: Pair) -> Json:
    return {
        **vars(pair),
        "outcome": pair.outcome.name,
        "differences": {
            name: {**asdict(difference), "verdict": difference.verdict}
            for name, difference in pair.differences.items()
        },
        "gap": pair.primary.gap,
        "gap_interval": pair.primary.interval,
        "p": pair.primary.p,
        "verdict": pair.primary.verdict,
        "sentence": pair.sentence,
    }
