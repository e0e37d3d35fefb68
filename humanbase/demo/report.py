"""The tour's report, and how it outlives the throwaway study."""

import contextlib
from itertools import count
from pathlib import Path

from humanbase.analysis.comparison import compare
from humanbase.errors import UserError
from humanbase.reports.report import html
from sessions import Study

NAME = "humanbase-demo-report"


def report_page(study: Study) -> str:
    return html(study, compare(study, include=["demo"]))


def save_report(study: Study) -> Path:
    """In the current folder, or else the home folder, and never over a file that is there."""
    page = report_page(study).encode()
    for folder in (Path.cwd, Path.home):
        with contextlib.suppress(OSError, RuntimeError):
            return _write_new(folder(), page)
    raise UserError("Neither this folder nor your home folder can be written to; run the tour from another.")


def _write_new(folder: Path, page: bytes) -> Path:
    paths = (folder / f"{NAME}{f'-{number}' if number > 1 else ''}.html" for number in count(1))
    path = next(path for path in paths if not path.exists())
    with path.open("xb") as file:
        file.write(page)
    return path
