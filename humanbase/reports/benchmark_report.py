"""What a benchmark may add to results and exports. Every part has a default that works."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.comparison import Comparison, Section
from humanbase.benchmark.interface import Benchmark, find_benchmark
from humanbase.formats import dollars, duration
from humanbase.reports.charts import Chart, Pen
from humanbase.reports.notation import heading
from humanbase.reports.tables import Cell, ResultTable, Row, estimate, players_table
from sessions import Run, Study
from sessions.record.recorder import END
from sessions.record.values import Json

ColumnType = Literal["text", "integer", "number", "boolean", "json", "value"]


class Column(NamedTuple):
    """A `json` column is an object or list in JSON Lines, and its JSON text in a spreadsheet."""

    name: str
    type: ColumnType
    meaning: str


class ExportTable(NamedTuple):
    """`rows` gives those of one run.

    A data release has people's `free_text` only if asked to, and never the columns in `never_released`.
    """

    columns: Sequence[Column]
    rows: Callable[[Study, Run], Iterable[Json]]
    free_text: Sequence[str] = ()
    never_released: Sequence[str] = ()


class RunStep(NamedTuple):
    """One thing that a player did. Whatever they typed belongs in `text`, and never in `details`."""

    seconds: float
    action: str
    details: Json | None = None
    reply: Json | None = None
    # "task-text", or one of the benchmark's `release_switches`.
    reply_holds: str | None = None
    text: Json | None = None
    url: str | None = None
    screenshot: Path | None = None
    # Whether the picture or the address may show what any person typed. None: if the player is a person.
    shows_typed: bool | None = None
    shows_address: bool = False
    # `text` is a whole event, which may hold anything, also for a machine.
    is_raw: bool = False
    # `text` and `reply` may give a task's answers away, so a machine's are held back as a person's are.
    shows_answers: bool = False


class ExportFormat(NamedTuple):
    """`write` gets the benchmark's runs and a folder, and counts by reason the runs that it leaves out."""

    subject: str
    write: Callable[[Study, Iterable[Run], Path, Counter[str]], Iterator[Path]]


@dataclass(frozen=True)
class PublishedRow:
    player: str
    rate: float
    score: float | None = None
    remark: str = ""


@dataclass(frozen=True)
class Publication:
    """Figures from a paper. They stand apart, and are never pooled or paired with a study's own."""

    title: str
    source: str
    rows: tuple[PublishedRow, ...]


class Term(NamedTuple):
    """The report explains it where its text first matches `pattern`."""

    name: str
    meaning: str
    pattern: str


class Wording(NamedTuple):
    text: str
    licence: str = ""


class BenchmarkReport:
    # Whether a run has a grade of its own, which the export gives with rulings.
    has_grades = True
    # Whether a person may rate a graded run's difficulty and their own confidence.
    has_ratings = True
    # Whether its steps have addresses and screenshots.
    has_pages = False
    # Each lists people first, and then the typical machine.
    publications: Sequence[Publication] = ()
    not_comparable = ""
    # For a newcomer: what the task is, and the verb for a run that went well.
    about = ""
    succeeded = "succeeded"
    # Words for fields of the provenance, and for parts of the conditions. An empty one is never mentioned.
    provenance_names: Mapping[str, str] = {}
    condition_names: Mapping[str, str] = {}
    # The settings of a model that only this benchmark uses, for the methods.
    model_settings: Sequence[str] = ()
    # A data release takes a result's other text fields for free text, and leaves them out.
    plain_fields: Sequence[str] = ()
    address_fields: Sequence[str] = ()
    # Text fields of the provenance that a data release may show, and fields that no export shows.
    plain_provenance: Sequence[str] = ()
    private_provenance: Sequence[str] = ()
    # What else a data release holds only after `--with NAME`: each name, and the words for it.
    release_switches: Mapping[str, str] = {}
    # Keys of a run's last reply that the table of events leaves out, and the dictionary's sentence on it.
    omitted_from_end: Sequence[str] = ()
    omitted_note = ""
    export_tables: Mapping[str, ExportTable] = {}
    export_formats: Mapping[str, ExportFormat] = {}

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark

    def figures(self, cohort: Cohort) -> Json:
        """What a group has in `compare --json` beside its rate."""
        found: Json = {}
        for measure in (each for each in cohort.measures if not each.is_rate):
            found[measure.name] = cohort.measured(measure).mean
            found[f"{measure.name}_interval"] = cohort.interval(measure)
        return found

    def main_table(self, section: Section) -> ResultTable:
        measures = section.measures

        def cells(cohort: Cohort) -> list[Cell | str]:
            figures = (estimate(cohort, measure) for measure in measures)
            time = Cell(duration(cohort.median_seconds), self.time_note(cohort))
            return [f"{len(cohort.items):,}", *figures, time]

        titles = (f"{self.benchmark.item_name}s", *map(heading, measures), "median time")
        return players_table(section, [title.capitalize() for title in titles], cells)

    def time_note(self, cohort: Cohort) -> str:
        """What stands under a group's median time."""
        return ""

    def detail_tables(self, section: Section) -> Iterable[ResultTable]:
        return ()

    def event_tables(self, study: Study, section: Section) -> Iterable[ResultTable]:
        """Tables that read the runs' events. Only the report has them, so that `compare` stays fast."""
        return ()

    def charts(self, study: Study, section: Section, pens: Mapping[str, Pen]) -> Iterable[Chart]:
        return ()

    def caveats(self, section: Section) -> Iterable[str]:
        return ()

    def speaks_for(self, section: Section) -> str:
        """A sentence, where the way of drawing items changes what the figures stand for."""
        return ""

    def item_clusters(self, study: Study) -> dict[str, str]:
        """For `study power`: the cluster of each item that could be scored. One not listed stands alone."""
        return {}

    def most_counted_runs(self, study: Study) -> int | None:
        """For `study power`: how many of one person's runs can count, if the later ones are repeats."""
        return None

    def task_text(self, study: Study, run: Run) -> str:
        return f"{self.benchmark.title}: {self.benchmark.item_name} {run.item}"

    def public_wording(self, study: Study, run: Run, pooled_under: str) -> Wording | None:
        """What the run's item asked, for a data release. None if it may not be published."""
        return None

    def steps(self, study: Study, run: Run) -> Iterable[RunStep]:
        events = (event for event in study.runs.events(run.id) if event.data and event.kind != END)
        return (RunStep(event.times.wall, event.kind, text=event.data, is_raw=True) for event in events)

    def terms(self) -> Iterable[Term]:
        return ()

    def same_instructions(self, section: Section) -> str:
        """What people and the machines that played here were given."""
        return ""

    def methods(self, section: Section) -> Iterable[str]:
        yield f"{section.title} (fingerprint {section.conditions.hash})."

    def amendments(self, study: Study, section: Section) -> Iterable[str]:
        """What was corrected after it had been played, for the methods."""
        return ()

    def differences(self, study: Study, section: Section) -> Iterable[str]:
        """What people had that machines had not, for the methods."""
        return ()

    def published_tables(self) -> Iterator[ResultTable]:
        for paper in self.publications:
            scores = ["Score"] if any(row.score is not None for row in paper.rows) else []
            headings = ("Published", self.benchmark.outcomes[0].title.capitalize(), *scores, "Remark")
            rows = [
                Row([row.player, f"{row.rate * 100:.4g}%", *(dollars(row.score) for _ in scores), row.remark])
                for row in paper.rows
            ]
            yield ResultTable(paper.title, headings, rows, f"Source: {paper.source}.", remarks=True)


@cache
def report_of(benchmark: Benchmark) -> BenchmarkReport:
    return benchmark.extension(benchmark.report, BenchmarkReport)


def publishing(comparison: Comparison) -> list[BenchmarkReport]:
    """The reports whose published figures stand beside the results. Without results, the protocol's."""
    found = [each.benchmark for each in comparison.sections] or map(find_benchmark, comparison.planned)
    return [report for report in map(report_of, dict.fromkeys(found)) if report.publications]
