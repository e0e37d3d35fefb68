"""The bonus that a person has earned, by the rule that they were promised."""

from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal

from humanbase.analysis.standing import Rulings
from humanbase.benchmark.interface import Metric, MissingBenchmark, find_benchmark
from humanbase.benchmark.outcomes import counted_value, result_of
from humanbase.errors import UserError
from humanbase.formats import cents
from humanbase.participants.promised_bonus import rules_shown
from sessions import Player, Run, Study
from sessions.people.coverage import assigned_runs
from sessions.protocol.enrolment_settings import BonusRule
from sessions.record.runs import in_playing_order


def bonus_of(study: Study, player: Player, rulings: Rulings) -> tuple[int, int]:
    """In cents, and the number of answers that may add to it once they are reviewed."""
    if not (rules := rules_shown(study, player)):
        return 0, 0
    runs = [run for run in in_playing_order(assigned_runs(study, player)) if not rulings.exclusion(run)]
    first: dict[tuple[str, str], Run] = {}
    for run in runs:
        if isinstance(benchmark := find_benchmark(run.benchmark), MissingBenchmark):
            raise UserError(benchmark.notice)
        if rulings.ending(run) == "counted":
            first.setdefault((run.benchmark, run.item), run)
    values = defaultdict(list)
    for run in first.values():
        for outcome in (each for each in rulings.outcomes(run) if each.name in rules):
            values[run.benchmark, outcome.name].append(_achieved(study, run, outcome, rulings))
    waiting = sum(
        rulings.ending(run) == "awaiting_review" and any(each.name in rules for each in rulings.outcomes(run))
        for run in runs
    )
    return sum(_earned(rules[name], each) for (_, name), each in values.items()), waiting


def _achieved(study: Study, run: Run, outcome: Metric, rulings: Rulings) -> Decimal:
    """Where lower is better, it is how far the run stayed below the worst value."""
    if outcome.kind == "rate":
        return Decimal(rulings.grade(run) == "pass")
    value = Decimal(str(float(counted_value(outcome, result_of(study, run), stopped=rulings.stopped(run)))))
    return Decimal(str(outcome.worst)) - value if outcome.lower_is_better else value


def _earned(rule: BonusRule, values: Collection[Decimal]) -> int:
    """For one value from each run. A run with a loss takes nothing away."""
    total = sum(value for value in values if value > 0)
    earned = cents(cents(rule.amount) * total / Decimal(str(rule.per)) / 100)
    return earned if rule.maximum is None else min(earned, cents(rule.maximum))
