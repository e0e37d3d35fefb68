"""The bonus that a person is promised, and its words. It is fixed when they first agree to take part."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from humanbase.benchmark.interface import Benchmark, Metric, find_benchmark
from humanbase.benchmark.outcomes import outcomes_of
from humanbase.formats import cents, money
from sessions import Player, Study
from sessions.people.consent import Consent
from sessions.people.protocol_changes import ProtocolVersion
from sessions.protocol.enrolment_settings import BonusRule


@dataclass(frozen=True)
class Bonus:
    benchmark: Benchmark
    outcome: Metric
    rule: BonusRule

    def sentence(self, currency: str) -> str:
        rule, title = self.rule, self.outcome.title
        if self.outcome.kind == "rate":
            what = f"each {self.benchmark.run_name} that ends in {title}"
        else:
            per = f"{'$' * (self.outcome.kind == 'score')}{rule.per:,.15g}"
            what = f"every {per} of your {title}, and a share of that for less"
            if self.outcome.lower_is_better:
                worst = f"{self.outcome.worst:,.15g} {self.outcome.unit}".strip()
                what = f"every {per} below {worst} in your {title}, and a share of that for less"
        most = "" if rule.maximum is None else f", up to {money(cents(rule.maximum), currency)} in all"
        amount = money(cents(rule.amount), currency)
        return f"In “{self.benchmark.title}”, you earn a bonus of {amount} for {what}{most}."


def rules_shown(study: Study, player: Player) -> dict[str, BonusRule]:
    """By outcome. Until the person has agreed, they are today's."""
    agreed = next((consent for consent in Consent.history(study, player.id) if consent.agreed), None)
    if agreed is None:
        return study.protocol.bonus
    then = ProtocolVersion.latest(study, agreed.bonus_protocol)
    return {name: BonusRule(**rule) for name, rule in then.bonus.items()} if then else {}


def bonuses(study: Study, rules: dict[str, BonusRule], benchmarks: Collection[str]) -> Iterator[Bonus]:
    for benchmark in map(find_benchmark, sorted(benchmarks) if rules else ()):
        outcomes = outcomes_of(benchmark, study)
        yield from (Bonus(benchmark, one, rules[one.name]) for one in outcomes if one.name in rules)
