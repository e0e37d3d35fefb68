"""The report: one HTML page that needs nothing else, and its tables for a paper."""

import re
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from humanbase.analysis.comparison import Comparison, Section, compare
from humanbase.errors import UserError
from humanbase.formats import number
from humanbase.participants.summary import participant_flow
from humanbase.reports import tables
from humanbase.reports.benchmark_report import publishing, report_of
from humanbase.reports.caveats import caveats
from humanbase.reports.charts import gaps_chart, pens
from humanbase.reports.checklist import checklist
from humanbase.reports.methods import methods
from humanbase.reports.paper_tables import latex, markdown
from sessions import Study
from sessions.answers import answer_rows
from sessions.copies import note_copy
from sessions.files import write_whole

_TABLE_FORMATS = {".md": markdown, ".tex": latex}


def write_report(study: Study, comparison: Comparison, path: Path) -> list[Path]:
    """An .html file gets its tables beside it, as NAME-table.md and .tex. A .md or .tex is just those."""
    suffix = path.suffix.lower()
    if suffix in _TABLE_FORMATS:
        texts = {path: _TABLE_FORMATS[suffix](comparison)}
    elif suffix in (".html", ".htm"):
        texts = {path: html(study, comparison)}
        for ending, written in _TABLE_FORMATS.items():
            texts[path.with_name(f"{path.stem}-table{ending}")] = written(comparison)
    else:
        raise UserError(f"{path} does not say which format is wanted; end its name in .html, .md or .tex.")
    written_files = [write_whole(target, text) for target, text in texts.items()]
    note_copy(study, "report", path, files=written_files)
    return written_files


def html(study: Study, comparison: Comparison) -> str:
    pages = Environment(
        loader=PackageLoader("humanbase.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(with_code=_with_code, unbroken=_unbroken)
    with study.database.snapshot():
        flow, background = participant_flow(study), _background(study, comparison)
        return pages.get_template("report.html").render(
            comparison=comparison,
            written=datetime.now(UTC).date().isoformat(),
            chapters=[_chapter(study, comparison, section) for section in comparison.sections],
            flow=flow,
            background=background,
            left_out=tables.left_out(comparison),
            exclusions=_exclusions(study, comparison),
            without_exclusions=_without_exclusions(study, comparison),
            methods=methods(study, comparison, flow),
            checklist=checklist(study, comparison, flow, has_background=bool(background)),
            published=[(each.not_comparable, each.published_tables()) for each in publishing(comparison)],
        )


def _chapter(study: Study, comparison: Comparison, section: Section) -> dict[str, object]:
    report, all_pens = report_of(section.benchmark), pens([each for each in comparison.cohorts if each.runs])
    pen = {cohort.name: all_pens[cohort.name] for cohort in section.cohorts}
    charts, details = [gaps_chart(section, pen)] if section.pairs else [], []
    if section.cohorts:
        charts += report.charts(study, section, pen)
        details = [*report.detail_tables(section), *report.event_tables(study, section)]
    shown = {"main": report.main_table(section), "pairs": tables.pairs_table(section), "details": details}
    return {"section": section, "notes": caveats(comparison, section), "charts": charts, **shown}


def _background(study: Study, comparison: Comparison) -> list[tuple[str, str]]:
    """Each background question, with the answers of the people whose runs count."""
    ids = {one.run.player_id for each in comparison.sections if each.humans for one in each.humans.runs}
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


def _exclusions(study: Study, comparison: Comparison) -> list[tuple[str, str]]:
    """Who or what was excluded, and why."""
    found = []
    for key, ruling in comparison.rulings.exclusions.items():
        player = study.players.find(key)
        found.append((player.name if player else f"Run {key}", ruling.reason))
    return sorted(found)


def _without_exclusions(study: Study, comparison: Comparison) -> list[Section]:
    """The sections that an exclusion bears on, as they would be without it."""
    touched = {cohort.conditions for cohort in comparison.cohorts if cohort.left_out["excluded"]}
    if not touched:
        return []
    sections = compare(study, comparison.purposes, exclusions=False).sections
    return [section for section in sections if section.conditions.hash in touched]


def _with_code(text: str) -> Markup:
    """For our own sentences, which name commands in backquotes."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _unbroken(text: str) -> Markup:
    """No line may end between a minus sign and its amount, or within a p-value."""
    whole = r"−\$[\d.,]+[kMB]?|\bp (=|&lt;) [\d.]+"
    return Markup(re.sub(whole, r'<span class="whole">\g<0></span>', str(escape(text))))
