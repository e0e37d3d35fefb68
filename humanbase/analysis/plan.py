"""Answer `study power`: read what the coordinator stated, and take the rest from the study."""

from dataclasses import dataclass

from humanbase.amounts import AmountError, parse_money, parse_percent
from humanbase.analysis.assumptions import Assumption, from_record, of_rate, of_spread
from humanbase.analysis.comparison import compare
from humanbase.analysis.intervals import wilson
from humanbase.analysis.outcomes import OUTCOMES, Outcome
from humanbase.cfo.settings import CfoSettings
from humanbase.formats import counted, percent
from sessions import Study
from sessions.people import is_pilot, participants

_SIZES = (5, 8, 12, 20, 30, 50)
_USUAL_SIZE = 8


@dataclass(frozen=True)
class Question:
    """As typed. A gap or spread is in dollars, months or percentage points, by the outcome."""

    outcome: str | None = None
    people: int | None = None
    gap: str | None = None
    spread: str | None = None
    rate: str | None = None
    against: str | None = None
    chance: float = 0.8


def plan(study: Study, question: Question) -> list[str]:
    """Lines to print. `AmountError` means that the question itself is at fault."""
    outcome = OUTCOMES[question.outcome or _meant(study, question)]
    gap = _amount("--gap", question.gap, outcome) if question.gap else None
    assumed = _assumption(study, question, outcome)
    invited = sum(not is_pilot(person) for person in participants(study))
    size, chance = question.people or (invited if invited > 1 else _USUAL_SIZE), question.chance
    lines = [assumed.basis, assumed.what_it_detects(size, chance)]
    if gap:
        lines.append(assumed.what_it_takes(gap, size, chance))
    lines += ["", f"People  Gap found with a chance of {percent(chance)}, at the 5% level"]
    for each in sorted({*_SIZES, size}):
        found = assumed.detects(each, chance)
        lines.append(f"{each:>6,}  {'none' if found is None else outcome.gap_written(found)}")
    return [*lines, "", *_cautions(outcome, size, len(CfoSettings.of(study).seeds))]


def _meant(study: Study, question: Question) -> str:
    """The protocol's primary outcome, unless what was stated can only be about another."""
    stated = f"{question.spread or ''}{question.gap or ''}".lower()
    primary = study.protocol.primary_outcome
    if question.rate:
        return "survival"
    if OUTCOMES[primary].is_rate and any(sign in stated for sign in "$kmb"):
        return "score"
    return "success" if study.protocol.benchmarks == ["web"] else primary


def _assumption(study: Study, question: Question, outcome: Outcome) -> Assumption:
    if question.against and (question.rate or question.spread):
        raise AmountError("--against takes its figures from the record; leave out --rate and --spread.")
    if outcome.name == "survival" and question.spread:
        raise AmountError(
            "Survival needs no --spread: state the machine's --rate, or name another --outcome."
        )
    if outcome.name != "survival" and question.rate:
        raise AmountError(f"--rate is for survival; for {outcome.title} state a --spread.")
    if question.rate:
        return of_rate(outcome, _amount("--rate", question.rate, outcome, zero=True))
    if question.spread:
        return of_spread(outcome, _amount("--spread", question.spread, outcome))
    return from_record(compare(study, ["pilot"]), outcome, question.against)


def _amount(option: str, text: str, outcome: Outcome, *, zero: bool = False) -> float:
    try:
        if outcome.is_rate:
            value = _share(text)
        elif outcome.name == "months_survived":
            value = _months(text)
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


def _months(text: str) -> float:
    digits = text.removesuffix("months").strip()
    if not (digits.isascii() and digits.replace(".", "", 1).isdigit() and len(digits) < 7):
        raise AmountError("That is no number of months; write it like 12 or 7.5.")
    return float(digits)


def _cautions(outcome: Outcome, size: int, seeds: int) -> list[str]:
    found = []
    if outcome.benchmark == "web":
        found.append("This takes people's tasks to come from different templates; shared ones cost power.")
    elif seeds < size:
        found.append(
            f"This takes each person to have a seed of their own, but the protocol has "
            f"{counted(seeds, 'seed')}, which will detect less; add to `seeds` in study.toml."
        )
    if outcome.name in ("score", "net_score"):
        found.append(
            "The interval allows for bankruptcies not seen, so a gap under "
            f"{percent(1 - wilson(1, size).low)} of the higher mean will be inconclusive whatever the spread."
        )
    return found
