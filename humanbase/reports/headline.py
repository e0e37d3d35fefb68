"""The headline, the sentence about each pair, and the warnings that go with them."""

from humanbase.analysis.comparison import Comparison, Section
from humanbase.analysis.looks import EarlyLooks
from humanbase.analysis.pairs import Pair
from humanbase.formats import counted, listed, p_value, people
from humanbase.reports.notation import achieved, gap_notation, notation
from humanbase.reports.wins import evidence, tally

_ONE_PERSON = "One person gives no interval, so nothing follows about people in general."


def headline(section: Section) -> str:
    if section.leading_pair:
        return pair_sentence(section.leading_pair)
    if not (humans := section.humans):
        return "No person has a run that counts under these conditions, so there is no human baseline yet."
    outcome = section.outcome_alone
    bounds = humans.interval(outcome)
    return (
        f"On {counted(len(humans.items), section.benchmark.item_name)}, {people(humans.people)} "
        f"{achieved(outcome, humans.measured(outcome).mean, len(humans.runs))}"
        f"{f' (95% interval {notation(outcome).span(bounds)})' if bounds else ''}. "
        "No machine has played the same under these conditions, so there is no comparison yet."
    )


def pair_sentence(pair: Pair) -> str:
    if pair.declared.by_wins:
        return _wins_sentence(pair)
    outcome, difference, item = pair.outcome, pair.primary, pair.humans.benchmark.item_name
    shared = f"the one {item}" if pair.items == 1 else f"the {counted(pair.items, item)}"
    written, gap_written = notation(outcome), gap_notation(outcome)
    facts = (
        f"On {shared} that both played, {people(pair.humans.people)} "
        f"{achieved(outcome, difference.people, len(pair.humans.runs))} and {pair.machine.label} "
        f"{written(difference.machine)}: a gap of {gap_written(difference.gap)}"
    )
    if gap_written.seems_to_miscount(difference.people, difference.machine):
        facts += ", worked out before rounding"
    if pair.humans.people == 1:
        ending = f". {_ONE_PERSON}"
    elif difference.interval is None or difference.p is None:
        ending = ". The gap never varied, so it has no interval and the result is inconclusive."
    else:
        figures = f"95% interval {gap_written.span(difference.interval)}; {p_value(difference.p)}"
        ending = f" ({figures}). {_conclusion(pair)}{_equivalence(pair)}"
    return f"{facts}{ending}{' Lower is better.' * outcome.lower_is_better}{_against_overall(pair)}"


def _wins_sentence(pair: Pair) -> str:
    if pair.humans.people == 1:
        return f"{tally(pair)}. {_ONE_PERSON}"
    if figures := evidence(pair.wins):
        return f"{tally(pair)} ({figures}). {_conclusion(pair)}"
    return f"{tally(pair)}. Ties alone give no interval, so the result is inconclusive."


def _against_overall(pair: Pair) -> str:
    """Why a figure here is not the one in the table of outcomes."""
    written, item = notation(pair.outcome), pair.humans.benchmark.item_name
    names, shared = ("people", pair.machine.name), (pair.primary.people, pair.primary.machine)
    sides = zip(names, map(written, pair.overall), map(written, shared), strict=True)
    others = [f"{whole} for {name}" for name, whole, here in sides if whole != here]
    if not others:
        return ""
    return (
        f" Over all runs the figure is {' and '.join(others)}; here only shared {item}s count, each as "
        "often as people played it."
    )


def _equivalence(pair: Pair) -> str:
    if pair.margin is None or pair.primary.interval is None:
        return ""
    margin, (low, high) = f"the margin of {gap_notation(pair.outcome)(pair.margin)}", pair.primary.interval
    if pair.equivalent:
        return f" The whole interval lies within {margin}, so the two match."
    if low > pair.margin or high < -pair.margin:
        return f" The whole interval lies beyond {margin}, so the two do not match."
    return f" The interval reaches beyond {margin}, so a match cannot be concluded."


def _conclusion(pair: Pair) -> str:
    difference = pair.primary
    if difference.verdict == "inconclusive":
        if pair.equivalent:
            return "Neither side is shown to be ahead."
        return "The result is inconclusive, which does not mean that they are equal."
    verdict = f"People {how_people_did(pair)}"
    if pair.items == 1:
        verdict += f" on this {pair.humans.benchmark.item_name}, which says nothing of others"
    if pair.holm_p and pair.fails_holm:
        verdict += f", though not after correcting for several comparisons (Holm {p_value(pair.holm_p)})"
    return f"{verdict}."


def how_people_did(pair: Pair) -> str:
    """For a verdict that is not inconclusive."""
    ahead, behind = (
        ("won more often", "lost more often") if pair.declared.by_wins else ("did better", "did worse")
    )
    return ahead if pair.primary.verdict == "people_ahead" else behind


def view_warnings(comparison: Comparison) -> list[str]:
    """How this view departs from the study's own result."""
    found = list(comparison.missing)
    if extra := [purpose for purpose in comparison.purposes if purpose != "scored"]:
        found.append(f"This includes {listed(extra)} runs, so it is not the study's result.")
    if not comparison.exclusions:
        found.append("Exclusions are ignored here: excluded players and runs count like any other.")
    if comparison.awaits_runs:
        found.append("No run counts yet, so nothing can be concluded.")
    return found


def looks_sentence(looks: EarlyLooks) -> str:
    times, first = ("once", "That") if looks.times == 1 else (f"{looks.times:,} times", "The first time")
    return (
        f"The results were looked at {times} while people were still playing or had yet to play. {first} was "
        f"on {looks.first.at[:10]}, when people had ended {counted(looks.first.runs, 'run')}. They have now "
        f"ended {looks.runs_now:,}. Intervals and tests are not adjusted for early looks."
    )
