"""Grading, in two steps: `collection` reads evidence from the live page, and `grade` rules on the record."""

from web_tasks.grading.grader import describe_reference, grade, grader_of, grader_version, warm_up
from web_tasks.grading.grades import CheckResult, Evidence, Grade, Verdict
from web_tasks.grading.judging import Judge

__all__ = [
    "CheckResult",
    "Evidence",
    "Grade",
    "Judge",
    "Verdict",
    "describe_reference",
    "grade",
    "grader_of",
    "grader_version",
    "warm_up",
]
