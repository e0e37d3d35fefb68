"""The record at one moment, as files for other programs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from humanbase.analysis.comparison import compare
from humanbase.analysis.looks import note_look
from humanbase.benchmark.interface import Benchmark, installed_benchmarks, missing_notices
from humanbase.export.dataset import write_dataset
from humanbase.export.inspect_logs import write_logs
from humanbase.export.privacy import ReleaseOptions
from humanbase.export.tables import tables_of, with_dictionary
from humanbase.export.writers import CELL_CHARACTERS, Cells, write_csv, write_jsonl, write_xlsx
from humanbase.formats import counted
from humanbase.reports.benchmark_report import report_of
from humanbase.reports.blind import without_grade_yet
from sessions import Run, Study
from sessions.copies.outputs import output_folder
from sessions.copies.register import EXPORT
from sessions.copies.restoring import require_current

_TABLE_WRITERS = {"csv": write_csv, "jsonl": write_jsonl, "xlsx": write_xlsx}
_WITHHELD = "To keep the review blind, this leaves out {}. Export again after `humanbase study review`."
_REVEALED = "This names the player of {} under review, so show it to no reviewer, or add `--blind`."


@dataclass(frozen=True)
class Exported:
    """`remarks` tell of whatever was cut or left out."""

    paths: list[Path]
    remarks: list[str]


def formats(benchmarks: Iterable[Benchmark]) -> list[str]:
    own = (name for benchmark in benchmarks for name in report_of(benchmark).export_formats)
    return [*_TABLE_WRITERS, "dataset", "inspect", *own]


def usual_folder(study: Study, form: str) -> Path:
    return study.folder / ("dataset" if form == "dataset" else "export")


def export(
    study: Study,
    form: str,
    folder: Path,
    on_progress: Callable[[int, int], None] = lambda *_: None,
    release: ReleaseOptions | None = None,
    *,
    blind: bool = False,
) -> Exported:
    """`form` is one of `formats`. `on_progress` gets the steps done and their total."""
    reports = list(map(report_of, installed_benchmarks(study)))
    own = {name: (report, each) for report in reports for name, each in report.export_formats.items()}
    remarks = missing_notices(study)
    cells, skipped, done = Cells(), Counter[str](), count(1)
    if form == "dataset":
        require_current(study, "publish its data")
    note_look(study, "export")
    with output_folder(study, EXPORT, folder) as drafts, study.database.snapshot():
        # Inspect's logs hold only counted runs.
        unreviewed = set() if form == "inspect" else without_grade_yet(study)
        withheld = unreviewed if blind else set()
        (size,) = study.database.rows("SELECT count(*) FROM runs")[0]
        # The runs, the events and each benchmark's own tables go through every run.
        total = size * (1 if form in own else 2 + sum(len(report.export_tables) for report in reports))

        def runs() -> Iterator[Run]:
            for run in study.runs.stream():
                if run.id not in withheld:
                    yield run
                on_progress(next(done), total)

        if form in own:
            report, chosen = own[form]
            its_runs = (run for run in runs() if run.benchmark == report.benchmark.name)
            paths = list(chosen.write(study, its_runs, drafts, skipped))
        elif form == "dataset":
            remarks += write_dataset(study, runs, drafts, folder, release or ReleaseOptions(), len(withheld))
            paths = sorted(drafts.iterdir())
        elif form == "inspect":
            comparison = compare(study)
            paths = list(write_logs(study, comparison, drafts))
            if outside := sum(len(each.set_aside) for each in comparison.cohorts):
                skipped["outside the results"] = outside
        else:
            tables = with_dictionary(tables_of(study, runs), explains_itself=True)
            paths = list(_TABLE_WRITERS[form](tables, drafts, cells))
    remarks += [f"Left out {counted(number, 'run')} {why}." for why, number in skipped.items()]
    remarks += _warnings(len(unreviewed), blind, cells)
    if not paths:
        subject = own[form][1].subject if form in own else "counted run"
        remarks.append(f"Nothing was written, since the study has no {subject} to export.")
    return Exported([folder / path.relative_to(drafts) for path in paths], remarks)


def _warnings(unreviewed: int, blind: bool, cells: Cells) -> Iterator[str]:
    if unreviewed:
        yield (_WITHHELD if blind else _REVEALED).format(counted(unreviewed, "run"))
    if cells.cut:
        yield (
            f"Cut {counted(cells.cut, 'cell')} to Excel's limit of {CELL_CHARACTERS:,} characters; "
            "`--format jsonl` keeps everything."
        )
