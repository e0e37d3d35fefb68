"""Answer `study power`: read what the coordinator stated, and take the rest from the study."""

from collections.abc import Iterator
from dataclasses import dataclass

from humanbase.amounts import AmountError, parse_money, parse_percent
from humanbase.analysis.comparison import compare
from humanbase.analysis.intervals import wilson
from humanbase.analysis.measures import Measure, measures_of
from humanbase.analysis.power import Assumption, from_section, of_rate, of_spread
from humanbase.benchmark import Benchmark, installed_benchmarks
from humanbase.errors import UserError
from humanbase.formats import counted, percent
from humanbase.reports.benchmark_report import report_of
from sessions import Study
from sessions.people import is_pilot, participants

_SIZES = (5, 8, 12, 20, 30, 50)
_USUAL_SIZE = 8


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


def plan(study: Study, question: PowerQuestion) -> list[str]:
    """Lines to print. `AmountError` means that the question itself is at fault."""
    benchmark, outcome = _meant(study, question)
    gap = _amount("--gap", question.gap, outcome) if question.gap else None
    assumed = _assumption(study, question, benchmark, outcome)
    invited = sum(not is_pilot(person) for person in participants(study))
    size, chance = question.people or (invited if invited > 1 else _USUAL_SIZE), question.chance
    lines = [assumed.basis, assumed.what_it_detects(size, chance)]
    if gap:
        lines.append(assumed.what_it_takes(gap, size, chance))
    lines += ["", f"People  Gap found with a chance of {percent(chance)}, at the 5% level"]
    for each in sorted({*_SIZES, size}):
        found = assumed.detects(each, chance)
        lines.append(f"{each:>6,}  {'none' if found is None else outcome.gap_written(found)}")
    return [*lines, "", *_cautions(study, benchmark, outcome, size)]


def _meant(study: Study, question: PowerQuestion) -> tuple[Benchmark, Measure]:
    """The protocol's primary outcome, unless what was stated can only be about another."""
    found = sorted(installed_benchmarks(study), key=lambda each: each.name not in study.protocol.benchmarks)
    known = [(benchmark, measure) for benchmark in found for measure in measures_of(benchmark)]
    if question.outcome:
        if named := [each for each in known if each[1].name == question.outcome]:
            return named[0]
        raise AmountError(f"--outcome is one of {', '.join(measure.name for _, measure in known)}.")
    declared = study.protocol.primary_outcome
    played = [each for each in known if each[0].name in study.protocol.benchmarks]
    primary = next((each for each in played if each[1].name == declared), known[0])
    if question.rate:
        return next(each for each in known if each[1].is_rate and each[0].items_are_seeds)
    if primary[1].is_rate and set("$kmb") & set(f"{question.spread or ''}{question.gap or ''}".lower()):
        return next(each for each in known if each[1].kind == "score")
    return primary


def _assumption(study: Study, question: PowerQuestion, benchmark: Benchmark, outcome: Measure) -> Assumption:
    by_rate, against = outcome.is_rate and benchmark.items_are_seeds, question.against
    if against and (question.rate or question.spread):
        raise AmountError("--against takes its figures from the record; leave out --rate and --spread.")
    if by_rate and question.spread:
        raise AmountError(f"For {outcome.title}, state the machine's --rate in place of a --spread.")
    if not by_rate and question.rate:
        raise AmountError(f"For {outcome.title}, state a --spread in place of a --rate.")
    if question.rate:
        return of_rate(outcome, _amount("--rate", question.rate, outcome, zero=True))
    if question.spread:
        return of_spread(outcome, _amount("--spread", question.spread, outcome))
    sections = [each for each in compare(study, ["pilot"]).sections if each.benchmark is benchmark]
    if against:
        sections = [
            each for each in sections if against in (one.name for one in each.cohorts if not one.people)
        ]
        if not sections:
            raise UserError(f"No run by {against!r} counts here; `humanbase compare` lists the players.")
    if sections and (found := from_section(sections[0], outcome, against)):
        return found
    if by_rate and (papers := report_of(benchmark).publications):
        typical = papers[0].rows[1]
        return of_rate(
            outcome, typical.rate, f"the published {typical.player.lower()}; `--rate` states another"
        )
    raise UserError(
        f"The study has no two people whose {outcome.title} differs, so it gives no spread; "
        "state one with `--spread`, or run a pilot."
    )


def _amount(option: str, text: str, outcome: Measure, *, zero: bool = False) -> float:
    try:
        if outcome.is_rate:
            value = _share(text)
        elif outcome.kind == "amount":
            value = _number(text.removesuffix(outcome.unit).strip())
        else:
            value = parse_money(text, 1000, 1e12)
    except AmountError as error:
        raise AmountError(f"{option}: {error}") from None
    if value < 0 or not (value or zero):
        raise AmountError(f"{option}: it must be above 0.")
    return value


def _share(text: str) -> float:
    value = parse_percent(text.removesuffix("points"), 100)
    if 0 < value <= 1 and "%" not in text:
        raise AmountError(f"That could mean {value:g}% or {value * 100:g}%; add the % sign.")
    return value / 100


def _number(digits: str) -> float:
    if not (digits.isascii() and digits.replace(".", "", 1).isdigit() and len(digits) < 7):
        raise AmountError("That is not a number; write it like 12 or 7.5.")
    return float(digits)


def _cautions(study: Study, benchmark: Benchmark, outcome: Measure, size: int) -> Iterator[str]:
    item = benchmark.item_name
    if not benchmark.items_are_seeds:
        yield f"This assumes that people's {item}s are unrelated. Shared or similar ones lower the power."
    elif (items := len(benchmark.pool(study).items)) < size:
        yield (
            f"This assumes that each person has their own {item}, but the protocol has "
            f"{counted(items, item)}, which will detect less. Add some in study.toml."
        )
    if outcome.kind == "score":
        yield (
            "The interval allows for failures that a small study may not see, so a gap under "
            f"{percent(1 - wilson(1, size).low)} of the higher mean will be inconclusive whatever the spread."
        )
