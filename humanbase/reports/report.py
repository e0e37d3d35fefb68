"""The report: one HTML page that needs nothing else, and its tables for a paper."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from markupsafe import Markup, escape

from humanbase.analysis.background import POOLED, Trait, named_traits, traits
from humanbase.analysis.breakdowns import by_time
from humanbase.analysis.comparison import Comparison, Section, compare
from humanbase.analysis.participant_flow import participant_flow
from humanbase.errors import UserError
from humanbase.formats import counted, number
from humanbase.reports import tables
from humanbase.reports.benchmark_report import publishing, report_of
from humanbase.reports.breakdowns import breakdown_tables, rivals, subgroup_table
from humanbase.reports.caveats import caveats
from humanbase.reports.charts import finding_chart, gaps_chart, pens, rates_chart
from humanbase.reports.checklist import checklist
from humanbase.reports.costs import cost_chart, cost_table
from humanbase.reports.headline import headline, pair_sentence, view_warnings
from humanbase.reports.html_templates import template
from humanbase.reports.machines import machine_pairs_table, trials_table
from humanbase.reports.methods import methods
from humanbase.reports.paper_tables import latex, markdown
from humanbase.reports.plain_words import TERMS, Glossary, finding
from humanbase.reports.wins import wins_table
from sessions import Study
from sessions.copies.outputs import output_file

REPORT_FILE = "report.html"
_NOT_SHOWN = "Not shown"
_TABLE_FORMATS = {".md": markdown, ".tex": latex}


def write_report(study: Study, comparison: Comparison, path: Path, by: Sequence[str] = ()) -> list[Path]:
    """An .html file gets its tables beside it, as NAME-table.md and .tex. A .md or .tex is just those."""
    suffix = path.suffix.lower()
    if suffix in _TABLE_FORMATS:
        texts = {path: _TABLE_FORMATS[suffix](comparison)}
    elif suffix in (".html", ".htm"):
        texts = {path: html(study, comparison, by)}
        for ending, written in _TABLE_FORMATS.items():
            texts[path.with_name(f"{path.stem}-table{ending}")] = written(comparison)
    else:
        raise UserError(f"{path} does not say which format is wanted; end its name in .html, .md or .tex.")
    with output_file(study, "report", path) as draft:
        for target, text in texts.items():
            draft.with_name(target.name).write_bytes(text.encode(errors="backslashreplace"))
    return list(texts)


def checklist_gaps(study: Study) -> list[str]:
    missing = ", ".join(key for key, text in study.protocol.declarations if not text)
    advice = f"To complete the checklist, fill in under [declarations] in study.toml: {missing}."
    return [advice] if missing else []


def html(study: Study, comparison: Comparison, by: Sequence[str] = ()) -> str:
    own = [term for section in comparison.sections for term in report_of(section.benchmark).terms()]
    glossary = Glossary({term.name: term for term in (*own, *TERMS)})
    with study.database.snapshot():
        flow, background = participant_flow(study), _background(study, comparison)
        named = named_traits(study, by)
        return template(
            "report.html",
            unbroken=_unbroken,
            explained=glossary,
            headline=headline,
            pair_sentence=pair_sentence,
        ).render(
            warnings=view_warnings(comparison),
            comparison=comparison,
            written=datetime.now(UTC).date().isoformat(),
            chapters=[_chapter(study, comparison, section, named) for section in comparison.sections],
            flow=flow,
            background=background,
            left_out=tables.left_out(comparison),
            exclusions=_exclusions(study, comparison),
            without_exclusions=_without_exclusions(study, comparison),
            methods=methods(study, comparison, flow),
            checklist=checklist(study, comparison, flow, background=_background_answer(background)),
            published=[(each.not_comparable, each.published_tables()) for each in publishing(comparison)],
        )


def _chapter(study: Study, comparison: Comparison, section: Section, named: list[Trait]) -> dict[str, object]:
    report, all_pens = report_of(section.benchmark), pens([each for each in comparison.cohorts if each.runs])
    pen = {cohort.name: all_pens[cohort.name] for cohort in section.cohorts}
    charts, details = [gaps_chart(section, pen)] if section.pairs else [], []
    charts += filter(None, [cost_chart(section, pen)])
    if section.cohorts:
        charts += report.charts(study, section, pen)
        details = [*report.detail_tables(section), *report.event_tables(study, section)]
    humans, smallest = section.humans, study.protocol.smallest_group
    if humans and section.rate and not section.benchmark.items_are_seeds and (bands := by_time(humans)):
        rates = {
            side.name: {band: side.on(items).success for band, items in bands.items() if side.items & items}
            for side in (humans, *rivals(section))
        }
        charts.append(rates_chart(section, "Success by the time that people took", rates, pen))
    # Unless questions are named, every one about people's background is shown that gives two groups.
    shown = named or [trait for trait in traits(study) if trait.form != "exit"]
    groups = [subgroup_table(section, trait, smallest) for trait in shown if humans]
    return {
        "section": section,
        "about": report.about,
        "finding": humans and finding(section, humans),
        "picture": humans and finding_chart(section, humans, pen),
        "main": report.main_table(section),
        "pairs": tables.pairs_table(section),
        "wins": wins_table(section),
        "more": list(
            filter(None, (trials_table(section), machine_pairs_table(section), cost_table(section)))
        ),
        "notes": caveats(comparison, section),
        "charts": charts,
        "details": [
            *details,
            *(table for table in groups if named or len(table.rows) > 1),
            *breakdown_tables(comparison, section),
        ],
    }


def _background(study: Study, comparison: Comparison) -> list[tuple[str, str]]:
    """Each background question, with the answers of the people whose runs count."""
    ids = {person for each in comparison.sections if each.humans for person in each.humans.players}
    return [
        (trait.title, _summary(trait, ids, study.protocol.smallest_group))
        for trait in traits(study)
        if trait.form != "exit" and ids & {*trait.values, *trait.out_of_bounds}
    ]


def _background_answer(background: list[tuple[str, str]]) -> str:
    """For the checklist, which must not point to answers that are not shown."""
    shown = sum(not summary.startswith(_NOT_SHOWN) for _, summary in background)
    if shown == len(background):
        return "Yes: see the section on participants." if background else ""
    why = "so few people gave some answers that they could be picked out"
    if shown:
        return (
            f"Partly: the section on participants shows {shown} of {len(background)} questions, since {why}."
        )
    return f"It is on record, but this report does not show it, since {why}."


def _summary(trait: Trait, ids: set[str], smallest: int) -> str:
    given = {person: value for person, value in trait.values.items() if person in ids}
    numbers = [value for value in given.values() if not isinstance(value, str)]
    groups = Counter(trait.labels(given, smallest).values())
    if len(given) < smallest:
        text = f"{_NOT_SHOWN}, since fewer than {smallest} people answered"
    elif len(numbers) == len(given):
        text = f"Median {number(median(numbers))}, from {number(min(numbers))} to {number(max(numbers))}"
    elif list(groups) == [POOLED]:
        text = f"{_NOT_SHOWN}, since some answers were given by fewer than {smallest} people"
    else:
        text = "; ".join(f"{answer} ({times})" for answer, times in groups.most_common())
    wrong = len(trait.out_of_bounds & ids)
    return f"{text}. Left out: {counted(wrong, 'answer')} outside the question's bounds." if wrong else text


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


def _unbroken(text: str) -> Markup:
    """No line may end between a minus sign and its amount, or within a p-value."""
    whole = r"−\$[\d.,]+[kMB]?|\bp (=|&lt;) [\d.]+"
    return Markup(re.sub(whole, r'<span class="whole">\g<0></span>', str(escape(text))))
