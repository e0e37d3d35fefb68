"""The report: one HTML page that needs nothing else, and its tables for a paper."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from humanbase.analysis.comparison import Comparison, Section, compare
from humanbase.analysis.published import NOT_COMPARABLE
from humanbase.errors import UserError
from humanbase.participants.summary import participant_flow
from humanbase.reports import report_tables, tables
from humanbase.reports.charts import charts
from humanbase.reports.checklist import checklist
from humanbase.reports.drawing import Chart, pens
from humanbase.reports.methods import methods
from humanbase.reports.paper_tables import latex, markdown
from sessions import Study
from sessions.copies import note_copy
from sessions.files import write_whole

_TABLE_FORMATS = {".md": markdown, ".tex": latex}


@dataclass(frozen=True)
class _Chapter:
    section: Section
    main: tables.Table
    scores: str | None
    pairs: tables.Table | None
    charts: list[Chart]
    details: list[tables.Table]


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
    note_copy(study, "report", path)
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
        flow, background = participant_flow(study), report_tables.background(study, comparison)
        return pages.get_template("report.html").render(
            comparison=comparison,
            written=datetime.now(UTC).date().isoformat(),
            chapters=[_chapter(study, comparison, section) for section in comparison.sections],
            flow=flow,
            background=background,
            left_out=tables.left_out(comparison),
            exclusions=report_tables.exclusions(study, comparison),
            without_exclusions=_without_exclusions(study, comparison),
            methods=methods(study, comparison, flow),
            checklist=checklist(study, comparison, flow, has_background=bool(background)),
            published=[(each.benchmark, tables.published_table(each)) for each in comparison.publications],
            not_comparable=NOT_COMPARABLE,
        )


def _chapter(study: Study, comparison: Comparison, section: Section) -> _Chapter:
    failed = report_tables.failure_table(study, section)
    return _Chapter(
        section,
        tables.main_table(section),
        tables.single_scores(section),
        tables.pairs_table(section),
        list(charts(study, section, pens([each for each in comparison.cohorts if each.runs]))),
        [*tables.detail_tables(section), *([failed] if failed else [])],
    )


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
