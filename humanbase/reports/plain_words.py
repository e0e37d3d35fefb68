"""For a reader who has never met the tool: the finding in everyday words, and the meaning of each term."""

import re
from collections.abc import Mapping

from markupsafe import Markup

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.comparison import Section
from humanbase.analysis.pairs import Pair
from humanbase.formats import counted, number, people, percent
from humanbase.reports.benchmark_report import Term, report_of
from humanbase.reports.headline import how_people_did
from humanbase.reports.notation import achieved, gap_notation, notation
from humanbase.reports.tables import why_missing

_MACHINES = {"model": "the AI model", "external": "the outside program", "policy": "the simple script"}
TERMS = (
    Term("Run", "One try by one player, from start to end.", r"\bruns?\b"),
    Term("Trial", "One of a machine's several runs of the same item.", r"\btrials?\b"),
    Term("Item", "One thing to play, such as one task.", r"\bitems?\b"),
    Term("Gap", "People's result minus the machine's, on the items that both played.", r"\bgaps?\b"),
    Term("Points", "Percentage points: from 50% to 60% is 10 points.", r"\d points\b"),
    Term(
        "95% interval",
        "The range that the true value probably lies in. A small study gives a wide range.",
        "95% interval",
    ),
    Term(
        "p",
        "The chance of so large a gap by luck alone, if the sides were equal. Below 0.05 is small.",
        r"\bp [=<]",
    ),
    Term("Holm's correction", "Makes up for the luck that comes with testing several machines.", r"\bHolm"),
    Term(
        "Machine", "Any player that is not a person: an AI model, an outside program or a script.", "machine"
    ),
    Term("Script", "A few fixed rules, with no AI, that show what a simple approach achieves.", r"\bscript"),
    Term("Unsupervised", "Played outside our control, so the player may have had help.", "unsupervised"),
    Term("Median", "The middle value: half of the values are lower, and half are higher.", "median"),
    Term("Primary outcome", "The one measure that the study's verdict rests on.", "primary outcome"),
    Term(
        "Fingerprint", "A code for the exact rules. Only runs with the same code are compared.", "fingerprint"
    ),
    Term("Protocol", "The study's written plan: who plays what, and how it is judged.", "protocol"),
    Term("Coordinator", "The person who ran the study.", "coordinator"),
    Term("Released", "Let go by the coordinator before finishing.", r"\breleased\b"),
    Term(
        "Krippendorff's alpha",
        "Agreement beyond chance: 1 is perfect, and 0 is no better than luck.",
        "Krippendorff",
    ),
)


class Glossary:
    """Gives each term's meaning once, after the first part of the page that uses it."""

    def __init__(self, terms: Mapping[str, Term]) -> None:
        self._left = dict(terms)

    def __call__(self, part: str) -> Markup:
        text = Markup(re.sub(r"(?s)<style.*?</style>", "", part).replace("<", " <")).striptags()
        used = {
            term: found.start()
            for term in self._left.values()
            if (found := re.search(term.pattern, text, re.I))
        }
        entries = Markup()
        for term in sorted(used, key=used.__getitem__):
            del self._left[term.name]
            entries += Markup("<div><dt>{}</dt> <dd>{}</dd></div>").format(term.name, term.meaning)
        return Markup(part) + (Markup('<dl class="terms">{}</dl>').format(entries) if entries else "")


def finding(section: Section, humans: Cohort) -> list[str]:
    """What people achieved, what the headline's machine achieved, and what follows."""
    if (pair := section.leading_pair) and section.declared.by_wins:
        lines = [*_who_won(pair), _what_follows(pair)]
    elif pair:
        lines = [_people_did(section, pair.humans), _machine_did(section, humans, pair), _what_follows(pair)]
    else:
        lines = [
            _people_did(section, humans),
            "No machine has played the same, so there is no comparison yet.",
        ]
    lines += ["Lower is better."] * section.outcome.lower_is_better
    lines += filter(None, [report_of(section.benchmark).speaks_for(section)])
    if humans.unfinished:
        left = counted(humans.unfinished, f"assigned {section.benchmark.item_name}")
        lines.append(
            f"People have no result for {left}: {why_missing(humans)}.{_worst_case(section, humans)}"
        )
    return lines


def _worst_case(section: Section, humans: Cohort) -> str:
    outcome = section.rate or section.outcome
    written = notation(outcome)
    mean = humans.worst_case_rate if section.rate else humans.worst_case_mean(outcome)
    if mean is None:
        return ""
    return (
        f" If {'that counts' if humans.unfinished == 1 else 'those count'} as "
        f"{'failed' if section.rate else written(outcome.worst or 0)}, their {outcome.title} over all that "
        f"they were assigned is {written(mean)}."
    )


def _named(machine: Cohort) -> str:
    if machine.is_played_back:
        return f"the recording of {machine.name}"
    return f"{_MACHINES[machine.kind]} “{machine.name}”"


def _who_won(pair: Pair) -> list[str]:
    wins, machine, item = pair.wins, pair.machine, pair.humans.benchmark.item_name
    ties = f", and they tied on {number(wins.ties)}" if wins.ties else ""
    return [
        f"{people(pair.humans.people)} won on {number(wins.people)} of {counted(wins.items, item)}.",
        f"Judged by {pair.outcome.title}, {_named(machine)} won on {number(wins.machine)}{ties}.",
    ]


def _machine_did(section: Section, humans: Cohort, pair: Pair) -> str:
    outcome, machine, item = section.outcome, pair.machine, section.benchmark.item_name
    did = achieved(outcome, pair.primary.machine, len(machine.runs))
    success = machine.success
    if outcome.is_rate and abs(success.successes / success.runs - pair.primary.machine) < 1e-9:
        did = _succeeded(section, machine)
    same = f"On the same {item}" + "s" * (pair.items > 1)
    if pair.items < len(humans.items):
        same = f"That is on the {counted(pair.items, item)} that both played. On those"
    if notation(outcome)(pair.primary.machine) != notation(outcome)(machine.measured(outcome).mean):
        did += f", counting each {item} as often as people played it"
    return f"{same}, {_named(machine)} {did}."


def _people_did(section: Section, humans: Cohort) -> str:
    outcome, success = section.outcome, humans.success
    if not outcome.is_rate:
        return f"{people(humans.people)} {achieved(outcome, humans.measured(outcome).mean, success.runs)}."
    if success.runs == humans.people:
        return f"{success.successes:,} of {people(humans.people)} {report_of(section.benchmark).succeeded}."
    return f"{people(humans.people)} {_succeeded(section, humans)}."


def _succeeded(section: Section, cohort: Cohort) -> str:
    success, verb = cohort.success, report_of(section.benchmark).succeeded
    tries = counted(success.runs, "try", "tries")
    return f"{verb} in {success.successes:,} of {tries} ({percent(success.successes / success.runs)})"


def _what_follows(pair: Pair) -> str:
    verdict = pair.primary.verdict
    if pair.humans.people == 1:
        return "One person says nothing about people in general."
    if pair.margin and pair.equivalent:
        return f"The two match: they differ by less than {gap_notation(pair.outcome)(pair.margin)}."
    if verdict == "inconclusive":
        return "This study cannot tell which of them is really better."
    did = how_people_did(pair)
    if pair.fails_holm:
        return f"People {did}, but with several machines compared, that could be luck."
    return f"People {did}{' on this one' * (pair.items == 1)}, by more than luck would explain."
