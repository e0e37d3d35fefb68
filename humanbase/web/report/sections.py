"""The web tasks' figures, tables and sentences in results."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean, median

from humanbase.analysis.agreement import agreement
from humanbase.analysis.cohorts import Cohort, Rate
from humanbase.analysis.comparison import Section
from humanbase.formats import UNKNOWN, counted, listed, number, percent
from humanbase.reports.benchmark_report import (
    BenchmarkReport,
    Publication,
    PublishedRow,
    RunStep,
    Term,
    Wording,
)
from humanbase.reports.charts import Chart, Pen, rates_chart
from humanbase.reports.tables import Cell, ResultTable, Row, player_row, successes
from humanbase.web.attempt.steps import read_steps
from humanbase.web.report.corrections import correction_sentences, corrections_table
from humanbase.web.report.official import OFFICIAL
from humanbase.web.report.side_effects import side_effect_caveats, side_effects_of, with_clean_success
from humanbase.web.report.steps import recorded_steps
from humanbase.web.report.templates import templates_sentence, weighted_table
from humanbase.web.report.wording import intent_of, public_wording, wording_table
from humanbase.web.result import SuiteConditions, WebResult
from humanbase.web.suites import find_suite
from sessions import Run, Study
from sessions.record.runs import item_order
from sessions.record.values import Json
from web_tasks.suites.faults import ON_ORIGINAL_MAP, known_fault
from web_tasks.suites.tasks import Edition

_GROUPS_ACROSS = 4
_MINIWOB_PUBLISHED = ResultTable(
    "Published for MiniWoB++, and not comparable",
    ("Published", "Success"),
    [Row(["People", "93.5%"])],
    "Source: Humphreys et al., arXiv 2202.08137, at second hand. It is of other people, pages and limits. "
    "Here, success is a reward of 1 before any discount for time, within 1,000 s or the protocol's limit.",
)
_TERMS = (
    Term("Suite", "A named collection of tasks.", r"\bsuite\b"),
    Term("Template", "A pattern from which several similar tasks were made.", "template"),
    Term("Grader", "The program that marks an answer as passed or failed.", "grader"),
    Term("Failed on form", "The content was right, but it was not written in the required way.", "on form"),
    Term("Side effect", "A change to a site beyond what the task asked for.", "side effect"),
    Term("Writes", "Requests from the browser that could change the site.", r"\bwrites\b"),
    Term(
        "Retrieve, navigate, mutate",
        "The kinds of task: find a fact, open a page, change something.",
        "retrieve|navigate|mutate",
    ),
)


class WebFigures:
    """What an import did not bring is None."""

    def __init__(self, cohort: Cohort) -> None:
        def rates(keys: Iterable[str]) -> dict[str, Rate]:
            return {key: part.success for key, part in cohort.split(keys).items()}

        def count(flags: Iterable[tuple[bool | None, bool | None]]) -> int | None:
            known = [bool(flag and applies) for flag, applies in flags if flag is not None]
            return sum(known) if known else None

        results = cohort.results(WebResult)
        steps = [each.steps for each in results if each.steps is not None]
        writes = [each.write_requests for each in results if each.write_requests is not None]
        passes = zip(results, cohort.runs, strict=True)
        self.by_site = rates(_site(each.sites or ["unknown"]) for each in results)
        self.by_kind = rates(each.kind or "unknown" for each in results)
        self.achievable = sum(bool(each.achievable) for each in results)
        self.called_impossible = count((each.called_impossible, each.achievable) for each in results)
        self.failed_on_form = count((result.failed_on_form, not run.passed) for result, run in passes)
        self.median_steps = median(steps) if steps else None
        self.mean_write_requests = fmean(writes) if writes else None
        delays = [each.round_trip_ms for each in results if each.round_trip_ms is not None]
        self.by_link = len(delays)
        self.median_round_trip_ms = median(delays) if delays else None
        waits = [each.host_delay_seconds for each in results if each.host_delay_seconds is not None]
        self.median_host_delay_seconds = median(waits) if waits else None
        effects = cohort.figures(side_effects_of)
        self.with_side_effects = effects.with_any if effects.measured else None
        self.success_without_side_effects = effects.clean_success
        self.agreement = agreement((one.run.item, one.run.player_id, one.passed) for one in cohort.runs)


def _site(sites: list[str]) -> str:
    return sites[0] if len(sites) == 1 else "several sites"


class WebReport(BenchmarkReport):
    has_pages = True
    model_settings = ("observe",)
    publications = (
        Publication(
            "WebArena, original edition",
            "Zhou et al., arXiv 2307.13854",
            (
                PublishedRow("Five graduate students", 0.7824, None, "170 tasks, one a template; mean 110 s"),
                PublishedRow("GPT-4", 0.1441, None, "called 54.9% of achievable tasks impossible"),
                PublishedRow("GPT-3.5", 0.0875),
                PublishedRow("text-bison-001", 0.0505),
            ),
        ),
    )
    not_comparable = (
        "These come from other people and another sample of tasks, and belong to the original WebArena "
        "edition alone. They say nothing of the verified edition, the practice site or a study's own tasks."
    )
    about = "Each player did short tasks on test web sites, such as finding a fact or changing a setting."
    provenance_names: Mapping[str, str] = {"browser": "The browser", "headless": "Running without a window"}
    condition_names: Mapping[str, str] = {"tasks": "the task data", "ledger": "the practice site's ledger"}
    plain_fields = ("ending", "sites", "kind", "template", "judged_by", "viewport")
    address_fields = ("other_sites",)
    plain_provenance = ("suite", "browser")
    # A participant's own site addresses may tell who they are.
    private_provenance = ("sites",)
    export_formats = OFFICIAL

    def figures(self, cohort: Cohort) -> Json:
        return vars(cohort.figures(WebFigures))

    def main_table(self, section: Section) -> ResultTable:
        return with_clean_success(super().main_table(section), section)

    def event_tables(self, study: Study, section: Section) -> Iterator[ResultTable]:
        yield from corrections_table(study, section)
        yield from wording_table(study, section)

    def amendments(self, study: Study, section: Section) -> Iterator[str]:
        return correction_sentences(study, section)

    def time_note(self, cohort: Cohort) -> str:
        delay = cohort.figures(WebFigures).median_round_trip_ms
        return "" if delay is None else f"{delay:,.0f} ms round trip"

    def detail_tables(self, section: Section) -> Iterator[ResultTable]:
        groups = [(cohort, cohort.figures(WebFigures)) for cohort in section.cohorts]
        yield from filter(None, [weighted_table(section)])
        yield _conduct(groups)
        for start in range(0, len(groups), _GROUPS_ACROSS):
            yield _breakdown(groups[start : start + _GROUPS_ACROSS])
        if SuiteConditions.read(section.conditions.data).suite == "miniwob":
            yield _MINIWOB_PUBLISHED

    def charts(self, study: Study, section: Section, pens: Mapping[str, Pen]) -> Iterator[Chart]:
        rates = {cohort.name: cohort.figures(WebFigures).by_site for cohort in section.cohorts}
        yield rates_chart(section, "Success by site", rates, pens)

    def caveats(self, section: Section) -> Iterator[str]:
        for cohort in section.cohorts:
            if affected := sum(bool(each.possibly_affected) for each in cohort.results(WebResult)):
                runs = counted(affected, "run")
                yield f"Another attempt may have changed the site for {runs} by {cohort.label}."
            results = zip(cohort.results(WebResult), cohort.runs, strict=True)
            if refused := sum(bool(result.failed_on_address) and not run.passed for result, run in results):
                yield (
                    f"{counted(refused, 'run')} by {cohort.label} sent the right change to an address "
                    "that the official grader refuses, and count as failed."
                )
        yield from side_effect_caveats(section.cohorts)
        yield from _fairness(section)
        if section.humans and (faulty := _faulty_tasks(section.conditions.data, section.humans.items)):
            yield f"People's results include tasks whose checks are known to be faulty: {listed(faulty)}."

    def methods(self, section: Section) -> Iterator[str]:
        conditions = section.conditions
        yield f"Web tasks came from the {conditions.label} suite (fingerprint {conditions.hash})."
        people = section.humans.figures(WebFigures) if section.humans else None
        if people and people.by_link:
            yield (
                f"People made {counted(people.by_link, 'attempt')} in a browser that was streamed to them. "
                "Their times include the delay of the connection (median round trip "
                f"{people.median_round_trip_ms:,.0f} ms), but not the time while it was lost."
            )
        if people and (delay := people.median_host_delay_seconds) is not None:
            yield f"In the median attempt, that browser waited {delay:,.1f} s for the server's processor."

    def speaks_for(self, section: Section) -> str:
        return templates_sentence(section)

    def item_clusters(self, study: Study) -> dict[str, str]:
        return {str(task.id): task.template for task in find_suite(study, None)}

    def task_text(self, study: Study, run: Run) -> str:
        return intent_of(study, run) or super().task_text(study, run)

    def public_wording(self, study: Study, run: Run, pooled_under: str) -> Wording | None:
        return public_wording(study, run, pooled_under)

    def steps(self, study: Study, run: Run) -> Iterator[RunStep]:
        recorded = read_steps(study, run.id)
        if not recorded:
            yield from super().steps(study, run)
        yield from recorded_steps(study, run, recorded)

    def terms(self) -> Iterable[Term]:
        return _TERMS

    def same_instructions(self, section: Section) -> str:
        if not any(cohort.kind == "model" for cohort in section.cohorts):
            return ""
        return (
            "On the web the wording is the same; people see the page, and our agent reads its text "
            "unless its name says that it observes a screenshot."
        )


def _fairness(section: Section) -> Iterator[str]:
    sizes = {
        one.label: Counter(each.viewport for each in one.results(WebResult) if each.viewport)
        for one in section.cohorts
    }
    usual = {label: found.most_common(1)[0][0] for label, found in sizes.items() if found}
    if sum(map(bool, sizes.values())) > 1 and len({size for found in sizes.values() for size in found}) > 1:
        had = [f"{'mostly ' * (len(sizes[label]) > 1)}{size} for {label}" for label, size in usual.items()]
        yield f"The page's window was not the same size for everyone: {listed(had)}."
    for cohort in section.cohorts:
        if hosts := sorted({host for each in cohort.results(WebResult) for host in each.refused_hosts or ()}):
            yield f"The browser of {cohort.label} was refused {listed(hosts)}; see extra_hosts in the manual."


def _faulty_tasks(conditions: Json, items: set[str]) -> list[str]:
    known = SuiteConditions.read(conditions)
    if known.suite not in ("webarena", "webarena-verified"):
        return []
    faults = {item: known_fault(Edition(known.edition), int(item)) for item in sorted(items, key=item_order)}
    return [
        f"{item} (only on the original map)" if fault == ON_ORIGINAL_MAP else item
        for item, fault in faults.items()
        if fault
    ]


def _conduct(groups: Sequence[tuple[Cohort, WebFigures]]) -> ResultTable:
    def of(part: int | None, whole: int) -> str:
        return UNKNOWN if part is None or not whole else f"{part:,} of {whole:,}"

    rows = []
    for cohort, found in groups:
        failures = cohort.success.runs - cohort.success.successes
        mistakes = of(found.called_impossible, found.achievable), of(found.failed_on_form, failures)
        rows.append(
            player_row(cohort, [*mistakes, number(found.median_steps), number(found.mean_write_requests)])
        )
    headings = ("Player", "Wrongly called impossible", "Failed on form alone", "Median steps", "Mean writes")
    caption = (
        "Out of achievable tasks, and out of failures. A person's steps are all their actions, or only "
        "clicks and fields typed in where the others were not counted."
    )
    if alike := groups[0][1].agreement:
        alpha = "" if alike.alpha is None else f" (Krippendorff's alpha {alike.alpha:.2f})"
        caption += (
            f" On the {counted(alike.tasks, 'task')} that several people did, two of them had the same "
            f"result {percent(alike.share)} of the time{alpha}."
        )
    return ResultTable("How they worked", headings, rows, caption)


def _breakdown(groups: Sequence[tuple[Cohort, WebFigures]]) -> ResultTable:
    def cell(rate: Rate | None) -> Cell:
        return successes(rate) if rate else Cell(UNKNOWN)

    ways = {"site": [found.by_site for _, found in groups], "kind": [found.by_kind for _, found in groups]}
    rows = [
        Row([f"{way}: {key}", *(cell(rates.get(key)) for rates in columns)])
        for way, columns in ways.items()
        for key in sorted({key for rates in columns for key in rates})
    ]
    return ResultTable("Success by site and kind of task", ("Tasks", *(one.label for one, _ in groups)), rows)
