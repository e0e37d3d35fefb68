"""What `study power` was asked: read what the coordinator stated, and take the rest from the study."""

import re
from dataclasses import dataclass, replace

from humanbase.amounts import AmountError, parse_money, parse_percent
from humanbase.analysis.comparison import Section
from humanbase.analysis.measures import Measure, PrimaryOutcome, measures_now, primary_outcome
from humanbase.benchmark.interface import Benchmark, installed_benchmarks
from humanbase.reports.benchmark_report import report_of
from humanbase.reports.power import Figure, Known, from_section
from sessions import Study
from sessions.protocol.protocol import WIN_SHARE, ListedModel


@dataclass(frozen=True)
class PowerQuestion:
    """As typed. A gap or spread is in the outcome's unit, or in percentage points."""

    outcome: str | None = None
    people: int | None = None
    gap: str | None = None
    spread: str | None = None
    rate: str | None = None
    against: str | None = None
    chance: float = 0.8
    mean: str | None = None
    item_share: int | None = None
    trials: int | None = None
    cheapest: bool = False
    # Only the assumptions and the gap that is found.
    brief: bool = False


def outcome_asked_about(
    study: Study, question: PowerQuestion, about: Benchmark | None
) -> tuple[Benchmark, PrimaryOutcome]:
    """The protocol's primary outcome, unless what was stated can only be about another."""
    protocol = study.protocol
    found = sorted(installed_benchmarks(study), key=lambda each: each.name not in protocol.benchmarks)
    found = [about] if about else found
    if (question.outcome or protocol.primary_outcome) == WIN_SHARE:
        # A stated rate can only be about wins on a rate.
        choices = [
            (each, primary_outcome(measures_now(study, each), WIN_SHARE, protocol.wins_on)) for each in found
        ]
        played = (each for each in choices if each[0].name in protocol.benchmarks)
        return next((each for each in played if question.rate and each[1].measure.is_rate), choices[0])
    benchmark, measure = _measure_asked_about(study, question, found)
    return benchmark, primary_outcome([measure], measure.name)


def _measure_asked_about(
    study: Study, question: PowerQuestion, found: list[Benchmark]
) -> tuple[Benchmark, Measure]:
    known = [(benchmark, measure) for benchmark in found for measure in measures_now(study, benchmark)]
    if question.outcome:
        if named := [each for each in known if each[1].name == question.outcome]:
            return named[0]
        raise AmountError(
            f"--outcome is one of {', '.join(measure.name for _, measure in known)}, {WIN_SHARE}."
        )
    declared = study.protocol.primary_outcome
    played = [each for each in known if each[0].name in study.protocol.benchmarks]
    primary = next((each for each in played if each[1].name == declared), known[0])
    if question.rate:
        return next((each for each in [primary, *known] if each[1].is_rate), primary)
    stated = f"{question.spread or ''}{question.gap or ''}{question.mean or ''}".lower()
    if primary[1].is_rate and set("$kmb") & set(stated):
        return next((each for each in known if each[1].kind == "score"), primary)
    return primary


def known_figures(
    question: PowerQuestion, section: Section | None, outcome: Measure, per_person: int
) -> Known:
    """What was stated, and then what the record has."""
    if question.against and (question.rate or question.spread or question.mean):
        raise AmountError(
            "--against takes its figures from the record; leave out --rate, --mean and --spread."
        )
    if outcome.is_rate and (question.mean or (question.spread and per_person == 1)):
        raise AmountError(
            f"For {outcome.title}, state the machine's --rate in place of a --spread or --mean."
        )
    if question.rate and not outcome.is_rate:
        raise AmountError(f"For {outcome.title}, state a --spread in place of a --rate.")
    known = from_section(section, outcome, question.against) if section else Known()
    option = "--rate" if outcome.is_rate else "--mean"
    if stated := question.rate or question.mean:
        known = replace(known, mean=Figure(_amount(option, stated, outcome, zero=True)), recorded=None)
    if question.spread:
        known = replace(known, spread=Figure(_amount("--spread", question.spread, outcome)), recorded=None)
    return replace(known, item_share=None if question.item_share is None else question.item_share / 100)


def planned_model(study: Study) -> ListedModel | None:
    """The listed model that the headline is to be about, or else the one with the fewest trials."""
    named = [each for each in study.protocol.models if each.model in study.protocol.compare_with[:1]]
    return min(named or study.protocol.models, key=lambda each: each.trials, default=None)


def with_planned_trials(known: Known, study: Study, question: PowerQuestion) -> Known:
    """As stated, or else as listed in the protocol, unless the machine has played more already."""
    if known.scripted:
        if (question.trials or 1) > 1:
            raise AmountError("A script plays an item the same way every time; leave out --trials.")
        return known
    listed = None if question.against else planned_model(study)
    return replace(known, trials=question.trials or max(known.trials, listed.trials if listed else 1))


def with_usual_mean(known: Known, benchmark: Benchmark, outcome: Measure) -> Known:
    """Where nothing gives the machine's mean: a published one, or else a guess."""
    if known.mean:
        return known
    papers = report_of(benchmark).publications if benchmark.items_are_seeds else ()
    value = {"rate": 0.5, "score": 0.0, "amount": (known.ceiling or 0) / 2}[outcome.kind]
    source, option = "a guess", "--rate" if outcome.is_rate else "--mean"
    if papers and outcome.kind != "amount" and (row := papers[0].rows[1]):
        value = row.rate if outcome.is_rate else row.score or 0
        source = f"the published {row.player.lower()}"
    return replace(known, mean=Figure(value, f"{source}; `{option}` states another"))


def stated_gap(text: str, declared: PrimaryOutcome) -> float:
    """A minus sign puts the machine ahead."""
    if declared.by_wins and "%" in text and not declared.measure.is_rate:
        raise AmountError(f"--gap: wins follow from the gap in {declared.measure.title}, so state that gap.")
    text = text.strip()
    size = _amount("--gap", text[1:] if text.startswith(("-", "−", "+")) else text, declared.measure)
    return -size if text.startswith(("-", "−")) else size


def _amount(option: str, text: str, outcome: Measure, *, zero: bool = False) -> float:
    try:
        if outcome.is_rate:
            value = _share(text)
        elif outcome.kind == "amount":
            value = _number(text.removesuffix(outcome.unit).strip())
        else:
            value = parse_money(text, 0 if zero else 1000, 1e12)
    except AmountError as error:
        raise AmountError(f"{option}: {error}") from None
    may_be_negative = zero and outcome.kind == "amount"
    if (value < 0 and not may_be_negative) or not (value or zero):
        raise AmountError(f"{option}: it must be above 0.")
    return value


def _share(text: str) -> float:
    value = parse_percent(text.removesuffix("points"), 100)
    if 0 < value <= 1 and "%" not in text:
        raise AmountError(f"That could mean {value:g}% or {value * 100:g}%; add the % sign.")
    return value / 100


def _number(digits: str) -> float:
    digits = digits.replace("−", "-")
    if not re.fullmatch(r"-?([0-9]{1,15}\.?|[0-9]{0,15}\.[0-9]{1,12})", digits):
        raise AmountError("That is not a number; write it like 12 or 7.5.")
    return float(digits)
