"""Whether a task's runs are compared on a pass, on a number or on both."""

from dataclasses import replace

from humanbase.benchmark.interface import Metric
from humanbase.inspect.conditions import InspectConditions
from humanbase.inspect.notes import last_note, task_spec
from humanbase.inspect.settings import InspectSettings
from sessions import Conditions, Study
from sessions.record.values import unpack

SUCCESS = Metric("success", "success", "passed {} of samples")
REWARD = Metric("reward", "reward", "earned {} on average", "amount")


def outcomes_under(study: Study, conditions: Conditions) -> list[Metric]:
    """A task does not say what its scorer gives, so the runs decide: a plain number rules out a rate."""
    table, scoring = InspectSettings.of(study), InspectConditions.of(conditions).scoring
    reward = replace(
        REWARD,
        unit=table.unit or "",
        worst=table.worst,
        highest=table.highest,
        lower_is_better=table.lower_is_better,
    )
    if scoring.has_mark:
        return [SUCCESS, reward]
    sql = "SELECT result FROM runs WHERE benchmark = ? AND conditions = ? AND status = 'finished'"
    results = (
        unpack(stored) for (stored,) in study.database.rows(sql, (conditions.benchmark, conditions.hash))
    )
    seen = {(each.get("correct"), each["reward"]) for each in results if each.get("reward") is not None}
    if not (
        all(correct is not None for correct, _ in seen) if seen else _dry_run_gave_grades(study, conditions)
    ):
        return [reward]
    protocol = study.protocol
    is_named = REWARD.name in (
        protocol.primary_outcome,
        protocol.wins_on,
        *protocol.bonus,
        *protocol.equivalence_margin,
    )
    has_partial_credit = any(value not in (0, 1) for _, value in seen)
    return [SUCCESS, replace(reward, highest=1)] if is_named or has_partial_credit else [SUCCESS]


def _dry_run_gave_grades(study: Study, conditions: Conditions) -> bool:
    note = InspectSettings.of(study).task and last_note(study, task_spec(study))
    verdict = note.verdicts.get(conditions.hash) if note else None
    return verdict is None or verdict.has_grades
