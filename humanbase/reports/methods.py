"""The methods, written from the record. Nothing here is typed by hand but the coordinator's declarations."""

from collections.abc import Iterator

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.comparison import Comparison, Section
from humanbase.formats import counted, duration, listed, people
from humanbase.participants.design import describe_draw
from humanbase.participants.summary import Flow
from humanbase.reports.benchmark_report import report_of
from sessions import Study
from sessions.protocol_changes import protocol_changes


def methods(study: Study, comparison: Comparison, flow: Flow) -> list[str]:
    paragraphs = [
        _participants(study, flow),
        *(_benchmark(study, section) for section in comparison.sections if section.cohorts),
        _analysis(comparison),
    ]
    return [paragraph for sentences in paragraphs if (paragraph := " ".join(sentences))]


def played(section: Section) -> str | None:
    """How many people, runs and items there were."""
    if not (humans := section.humans):
        return None
    time = f", in a median of {duration(humans.median_seconds)} a run" if humans.median_seconds else ""
    items = counted(len(humans.items), section.benchmark.item_name)
    return f"{people(humans.people)} gave {counted(len(humans.runs), 'counted run')} on {items}{time}."


def _participants(study: Study, flow: Flow) -> Iterator[str]:
    if flow.invited:
        yield (
            f"Of {people(flow.invited)} invited, {flow.consented} consented, {flow.started} began their runs "
            f"and {flow.completed} completed the study; {flow.screened_out} were screened out, "
            f"{flow.withdrawn} withdrew and the coordinator excluded {flow.excluded}."
        )
    yield from describe_draw(study)
    if changes := protocol_changes(study):
        yield f"The protocol changed during the study. {' '.join(changes)}"


def _benchmark(study: Study, section: Section) -> Iterator[str]:
    yield from report_of(section.benchmark).methods(section)
    if sentence := played(section):
        yield sentence
    yield from (_machine(study, each) for each in section.cohorts if each.kind in ("model", "external"))
    if scripts := [cohort.name for cohort in section.cohorts if cohort.kind == "policy"]:
        yield f"Scripted policies, which are neither people nor models, set the scale: {listed(scripts)}."
    yield f"The primary outcome is {section.outcome.title}."


def _machine(study: Study, cohort: Cohort) -> str:
    runs = f"{counted(len(cohort.runs), 'run')} on {counted(len(cohort.items), cohort.benchmark.item_name)}"
    if cohort.kind == "external":
        imported = any(each.provenance.graded_elsewhere for each in cohort.runs)
        how = "unsupervised and graded elsewhere" if imported else "unsupervised"
        return f"The outside program {cohort.name} gave {runs}, {how}."
    settings = study.players.get(cohort.runs[0].run.player_id).settings
    names = ("mode", "temperature", "memory")
    chosen = ", ".join(f"{name} {settings[name]}" for name in names if settings.get(name) is not None)
    return f"The model {cohort.name}{f' ({chosen})' if chosen else ''} gave {runs}."


def _analysis(comparison: Comparison) -> Iterator[str]:
    if not comparison.sections:
        return
    yield (
        "The unit of analysis is the person. Rates have 95% Wilson intervals, on an effective sample size "
        "where runs cluster by person or by related items (Korn and Graubard)."
    )
    if any(each.kind == "score" for section in comparison.sections for each in section.benchmark.outcomes):
        yield (
            "Mean scores are means of each person's mean, with failed runs as 0. Their Student t interval is "
            "widened for skew, and for failures that a small sample may lack."
        )
    pairs = [pair for section in comparison.sections for pair in section.pairs]
    if tests := sorted({pair.primary.test for pair in pairs if pair.primary.test}):
        yield (
            "Gaps are paired on the items that both sides played, with intervals recovered from those of the "
            f"two sides (Newcombe; Zou and Donner), and tested two-sided at 5% by {listed(tests)}. A side is "
            "called ahead only where interval and test agree. Of several machines, the headline takes the "
            "one that did best beside people."
        )
    yield (
        "Giving up and running out of time count as failures. Technical faults and unfinished or ungraded "
        "runs are counted apart, and as failures in a worst-case rate."
    )
    runs = [run for section in comparison.sections for cohort in section.cohorts for run in cohort.runs]
    if versions := sorted({run.provenance.program for run in runs if run.provenance.program}):
        yield f"Runs were recorded by humanbase {listed(versions)}."
