"""Run one export, from one moment of the record."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from humanbase.errors import UserError
from humanbase.formats import counted
from humanbase.reports.export.rows import PASSES, table_rows
from humanbase.reports.export.run_files import write_ledgers, write_official
from humanbase.reports.export.writers import CELL_CHARACTERS, Cells, write_csv, write_jsonl, write_xlsx
from sessions import Run, Study
from sessions.copies import note_copy

_TABLE_WRITERS = {"csv": write_csv, "jsonl": write_jsonl, "xlsx": write_xlsx}
_RUN_WRITERS = {"beancount": write_ledgers, "webarena-verified": write_official}


@dataclass(frozen=True)
class Exported:
    """`remarks` tell of whatever was cut or left out."""

    paths: list[Path]
    remarks: list[str]


def export(
    study: Study, form: str, folder: Path, on_progress: Callable[[int, int], None] = lambda *_: None
) -> Exported:
    """`on_progress` is given the steps done and their total."""
    if form not in _TABLE_WRITERS | _RUN_WRITERS:
        raise UserError(f"There is no format {form!r}; choose {', '.join([*_TABLE_WRITERS, *_RUN_WRITERS])}.")
    cells, skipped, done = Cells(), Counter[str](), count(1)
    # Noted first, so that a withdrawal names even an export that was cut short.
    note_copy(study, "export", folder)
    with study.database.snapshot():
        (size,) = study.database.rows("SELECT count(*) FROM runs")[0]
        total = size * (PASSES if form in _TABLE_WRITERS else 1)

        def runs() -> Iterator[Run]:
            for run in study.runs.stream():
                yield run
                on_progress(next(done), total)

        if form in _TABLE_WRITERS:
            paths = list(_TABLE_WRITERS[form](table_rows(study, runs), folder, cells))
        else:
            paths = list(_RUN_WRITERS[form](study, runs(), folder, skipped))
    remarks = [f"Left out {counted(number, 'run')} {why}." for why, number in skipped.items()]
    if cells.cut:
        remarks.append(
            f"Cut {counted(cells.cut, 'cell')} to Excel's limit of {CELL_CHARACTERS:,} characters; "
            "`--format jsonl` keeps everything."
        )
    if not paths:
        kind = "CFO run" if form == "beancount" else "answered attempt at a webarena-verified task"
        remarks.append(f"Nothing was written, since the study has no {kind} to export.")
    return Exported(paths, remarks)
