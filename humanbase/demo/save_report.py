"""The tour's report, saved where it outlives the throwaway study."""

import contextlib
from itertools import count
from pathlib import Path

from humanbase.analysis.comparison import Comparison
from humanbase.errors import UserError
from humanbase.reports.report import write_report
from sessions import Study

NAME = "humanbase-demo-report"


def save_report(study: Study, comparison: Comparison) -> Path:
    """In the current folder, or else the home folder, and never over a file that is there."""
    made = study.folder / f"{NAME}.html"
    write_report(study, comparison, made)
    for folder in (Path.cwd, Path.home):
        with contextlib.suppress(OSError, RuntimeError):
            return _write_new(folder(), made.read_bytes())
    raise UserError("Neither this folder nor your home folder can be written to; run the tour from another.")


def _write_new(folder: Path, page: bytes) -> Path:
    paths = (folder / f"{NAME}{f'-{number}' if number > 1 else ''}.html" for number in count(1))
    path = next(path for path in paths if not path.exists())
    with path.open("xb") as file:
        file.write(page)
    return path
