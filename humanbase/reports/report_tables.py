"""Tables that only the report has: how runs failed, and who took part."""

from collections import Counter, defaultdict
from statistics import median

from humanbase.analysis.cohorts import KIND_LABELS
from humanbase.analysis.comparison import Comparison, Section
from humanbase.cfo.report.failures import MODES, failures
from humanbase.formats import number
from humanbase.reports.tables import Cell, Row, Table
from sessions import Study
from sessions.answers import answer_rows


def failure_table(study: Study, section: Section) -> Table | None:
    if section.conditions.benchmark != "cfo":
        return None
    rows = []
    for cohort in (cohort for cohort in section.cohorts if cohort.kind != "policy"):
        found = failures(study, cohort)
        name = Cell(cohort.name, KIND_LABELS[cohort.kind])
        if found.bankruptcies:
            counts = [
                f"{found.bankruptcies:,} of {len(cohort.runs):,}",
                *(f"{found.modes[m]:,}" for m in MODES),
            ]
            rows.append(Row([name, *counts], cohort.kind == "human"))
    meanings = " ".join(f"{mode}: {meaning}." for mode, meaning in MODES.items())
    caption = f"A bankruptcy may show several of these, or none. {meanings}"
    return Table("How they failed", ("Player", "Bankrupt", *MODES), rows, caption) if rows else None


def background(study: Study, comparison: Comparison) -> list[tuple[str, str]]:
    """Each background question, with the answers of the people whose runs count."""
    ids = {run.player_id for section in comparison.sections if section.humans for run in section.humans.runs}
    names = {study.players.get(player).name for player in ids}
    answers: dict[str, list[str | float]] = defaultdict(list)
    for row in answer_rows(study):
        if row.form == "background" and row.player in names and row.answer is not None:
            answers[row.text].append(row.answer)
    return [(question, _summary(given)) for question, given in answers.items()]


def _summary(answers: list[str | float]) -> str:
    numbers = [answer for answer in answers if not isinstance(answer, str)]
    if len(numbers) == len(answers):
        return f"Median {number(median(numbers))}, from {number(min(numbers))} to {number(max(numbers))}"
    return "; ".join(f"{answer} ({times})" for answer, times in Counter(answers).most_common())


def exclusions(study: Study, comparison: Comparison) -> list[tuple[str, str]]:
    """Who or what was excluded, and why."""
    found = []
    for key, ruling in comparison.rulings.exclusions.items():
        player = study.players.find(key)
        found.append((player.name if player else f"Run {key}", str(ruling["reason"])))
    return sorted(found)
