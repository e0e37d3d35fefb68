"""A data release: a folder for Hugging Face or Zenodo, with only what may be published."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from humanbase.analysis.background import AskedQuestions
from humanbase.analysis.comparison import Comparison, compare
from humanbase.benchmark.interface import find_benchmark, installed_benchmarks
from humanbase.errors import UserError
from humanbase.export.data_card import data_card
from humanbase.export.headlines import headlines_table
from humanbase.export.items import items_table
from humanbase.export.privacy import (
    FREE_TEXT,
    PERSONAL_TEXT,
    TASK_TEXT,
    ReleaseOptions,
    Withholding,
    people_left_out,
)
from humanbase.export.request_fields import without_request_text
from humanbase.export.tables import TableRows, tables_of, with_dictionary
from humanbase.formats import counted
from humanbase.reports.benchmark_report import BenchmarkReport, Column, report_of
from humanbase.reports.rows import PLAYER, RUN_ID, plain_columns
from sessions import Run, Study
from sessions.people.answers import answer_rows
from sessions.people.person import KeptColumns
from sessions.record.values import Json

CHECKSUMS = "SHA256SUMS"
_SCRIPT = Path(__file__).with_name("reproduce.py")
# Of a run's provenance, other text may name a machine or a folder.
_PLAIN_PROVENANCE = ("program", "grader", "judge", "interface")
# A player who gives up or reports a problem may say anything about themselves as the reason.
_ABOUT_PEOPLE = ("reason", "exclusion_reason", "ruling_reason", "ruled_by")
_STEP_COLUMNS = (
    RUN_ID,
    Column("step", "integer", "The step's place in its run, from 1."),
    Column("seconds", "number", "Time since the run began."),
    Column("action", "text", "What the player did."),
    Column("details", "json", "The action's arguments, apart from free text."),
    Column("reply", "json", "What the player was told."),
    Column("text", "json", "Free text that goes with the step."),
)
_PAGE_COLUMNS = (
    Column("url", "text", "The page's address."),
    Column("screenshot", "text", "The picture's path, from the top of this folder."),
)


def write_dataset(
    study: Study,
    runs: Callable[[], Iterator[Run]],
    drafts: Path,
    folder: Path,
    options: ReleaseOptions,
    unreviewed: int,
) -> list[str]:
    """Write into `drafts`, clear `folder` of an earlier release, and return remarks."""
    earlier = _earlier_release(folder)
    hidden, left_out, doubtful = people_left_out(study, options.consent)
    withholding = Withholding(study, options.including)
    study = without_request_text(study, withholding)
    release = _Release(study, runs, drafts, hidden, withholding)
    tables = release.tables()
    sizes = {name: release.write(name, table) for name, table in tables.items()}
    left_out += withholding.left_out()
    if unreviewed:
        left_out.append(f"{counted(unreviewed, 'run')} that must first be reviewed blind")
    of_pages = "network traces, and the text of pages and" if release.has_pages else "and the text"
    left_out.append(f"Hours and pay, raw events, {of_pages} of models' replies")
    card = data_card(study, release.comparison, tables, sizes, left_out, options)
    (drafts / "README.md").write_text(card, encoding="utf-8", newline="\n")
    shutil.copyfile(_SCRIPT, drafts / _SCRIPT.name)
    _write_checksums(drafts)
    for path in earlier:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    remarks = [f"Left out: {line}." for line in left_out]
    remarks += [
        f"If the consent text {version} allows publishing the pseudonymous record, add `--consent {version}`."
        for version in doubtful
    ]
    if release.pictures and withholding.allows(TASK_TEXT):
        remarks.append("With what people typed, the screenshots show it too. Look through them first.")
    return remarks + ["No licence is stated; name one with `--license`."] * (not options.license)


def _earlier_release(folder: Path) -> list[Path]:
    """What to replace. Any other file would be published by mistake, or lost. Hidden ones are a tool's."""
    tops = [path for path in folder.glob("*") if not path.name.startswith(".")]
    sums = folder / CHECKSUMS
    ours = set()
    if sums.is_file():
        ours = {CHECKSUMS, *(line[66:] for line in sums.read_text(encoding="utf-8").splitlines())}
    for path in (path for top in tops for path in (top, *top.glob("**/*")) if path.is_file()):
        if path.relative_to(folder).as_posix() not in ours:
            raise UserError(f"{path} is not part of a release; name a new or empty folder with `--out`.")
    return tops


def _write_checksums(folder: Path) -> None:
    lines = []
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        lines.append(f"{digest}  {path.relative_to(folder).as_posix()}\n")
    (folder / CHECKSUMS).write_text("".join(lines), encoding="utf-8", newline="\n")


class _Release:
    def __init__(
        self,
        study: Study,
        runs: Callable[[], Iterator[Run]],
        folder: Path,
        hidden: set[str],
        withholding: Withholding,
    ) -> None:
        self.comparison: Comparison = compare(study, without=hidden)
        self.withholding, self.pictures = withholding, 0
        self.has_pages = any(report_of(each).has_pages for each in installed_benchmarks(study))
        self._study, self._folder = study, folder
        self._runs: Callable[[], Iterator[Run]] = lambda: (
            run for run in runs() if run.player_id not in hidden
        )
        self._machines = {player.id for player in study.players.all() if player.kind != "human"}
        self._ids = {name: key for key, name in self.comparison.names.items() if key not in hidden}

    def tables(self) -> dict[str, TableRows]:
        found = tables_of(self._study, self._runs)
        reports = [report_of(each) for each in installed_benchmarks(self._study)]
        own = {name: table for report in reports for name, table in report.export_tables.items()}
        step_columns = (*_STEP_COLUMNS, *(_PAGE_COLUMNS if self.has_pages else ()))
        roster = Column("roster", "json", "The roster columns that the coordinator kept.")
        added = (
            Column("counted", "boolean", "The run enters the results."),
            Column("passed", "boolean", "For counted runs that pass or fail: which, after any ruling."),
            Column("cluster", "text", "For counted runs: those of one cluster are not independent."),
        )
        tables = {
            "runs": TableRows((*found["runs"].columns, *added), self._run_rows(found["runs"])),
            "players": TableRows((*found["players"].columns, roster), self._players(found["players"].rows)),
            **{name: self._without_text(found[name], table.never_released) for name, table in own.items()},
            "steps": TableRows(step_columns, (row for run in self._runs() for row in self._steps(run))),
            "answers": TableRows(found["answers"].columns, self._answers()),
            "conditions": found["conditions"],
            "items": items_table(self._study, self._runs(), self.comparison.rulings),
            "headlines": headlines_table(self.comparison),
        }
        if all(type(report).public_wording is BenchmarkReport.public_wording for report in reports):
            del tables["items"]
        return with_dictionary(tables, explains_itself=False)

    def write(self, name: str, table: TableRows) -> int:
        """Each column has one type, which `datasets` needs: an object or a mixed value is JSON text."""
        path, written = self._folder / "data" / f"{name}.jsonl", 0
        path.parent.mkdir(exist_ok=True)
        with path.open("w", encoding="utf-8", newline="\n") as file:
            for row in table.rows:
                cells = {column.name: self._cell(column, row.get(column.name)) for column in table.columns}
                file.write(json.dumps(cells, allow_nan=False) + "\n")
                written += 1
        return written

    def _cell(self, column: Column, value: object) -> object:
        if value is not None and column.type in ("json", "value"):
            value = json.dumps(value, ensure_ascii=False)
        if isinstance(value, str):
            return self.withholding.without_addresses(value.encode(errors="replace").decode())
        return value

    def _without_text(self, table: TableRows, never: Sequence[str]) -> TableRows:
        keep, names = self.withholding.keep, table.free_text
        by_machines = {run.id for run in self._study.runs.stream() if run.player_id in self._machines}
        rows = (
            row
            if row.get(RUN_ID.name) in by_machines
            else row | {name: keep(TASK_TEXT, row.get(name)) for name in names}
            for row in table.rows
        )
        return TableRows([column for column in table.columns if column.name not in never], rows)

    def _run_rows(self, table: TableRows) -> Iterator[Json]:
        keep = self.withholding.keep
        cohorts = self.comparison.cohorts
        in_results = {one.run.id: one for cohort in cohorts for one in cohort.runs}
        passed = {one.run.id: one.passed for cohort in cohorts if cohort.rate for one in cohort.runs}
        for row in table.rows:
            benchmark = find_benchmark(row["benchmark"])
            plain, report = plain_columns(benchmark), report_of(benchmark)
            plain_provenance = (*_PLAIN_PROVENANCE, *report.plain_provenance)
            for name, value in row.items():
                if isinstance(value, str | list | dict) and name not in plain:
                    kind = PERSONAL_TEXT if name in _ABOUT_PEOPLE else TASK_TEXT
                    row[name] = keep("site-addresses" if name in report.address_fields else kind, value)
            row["provenance"] = {
                name: keep("site-addresses", value)
                if isinstance(value, str | list | dict) and name not in plain_provenance
                else value
                for name, value in row["provenance"].items()
            }
            one = in_results.get(row["run_id"])
            yield row | {
                "counted": bool(one),
                "passed": passed.get(row["run_id"]),
                "cluster": one and one.cluster,
            }

    def _players(self, rows: Iterable[Json]) -> Iterator[Json]:
        kept, keep = KeptColumns.all(self._study), self.withholding.keep
        for row in (row for row in rows if row[PLAYER.name] in self._ids):
            roster = kept.get(self._ids[row[PLAYER.name]])
            typed = {"exclusion_reason": row["exclusion_reason"], "roster": roster and roster.values}
            yield row | {name: keep(PERSONAL_TEXT, value) for name, value in typed.items()}

    def _answers(self) -> Iterator[Json]:
        asked = AskedQuestions(self._study)
        for row in (row for row in answer_rows(self._study) if row.player in self._ids):
            # A number outside its bounds may be a year of birth.
            typed = asked.is_typed(row) or asked.is_out_of_bounds(row)
            answer = self.withholding.keep(PERSONAL_TEXT, row.answer) if typed else row.answer
            yield asdict(row) | {"answer": answer}

    def _steps(self, run: Run) -> Iterator[Json]:
        keep, report = self.withholding.keep, report_of(find_benchmark(run.benchmark))
        is_person = run.player_id not in self._machines
        for number, step in enumerate(report.steps(self._study, run), start=1):
            picture, url = keep("screenshots", step.screenshot), keep("site-addresses", step.url)
            if is_person if step.shows_typed is None else step.shows_typed:
                picture, url = keep(TASK_TEXT, picture), keep(TASK_TEXT, url)
            if step.shows_address:
                picture = keep("site-addresses", picture)
            is_held = is_person or step.is_raw or step.shows_answers
            text = keep(TASK_TEXT, step.text) if is_held else step.text or None
            if step.is_raw and text:
                # A whole event may also hold a reason or a reported problem.
                text = keep(PERSONAL_TEXT, text)
            holds = TASK_TEXT if step.reply_holds == FREE_TEXT else step.reply_holds
            reply = keep(holds, step.reply) if holds and (is_person or holds != TASK_TEXT) else step.reply
            reply = keep(TASK_TEXT, reply) if step.shows_answers else reply
            shown = {"screenshot": picture and self._copy_picture(picture, run, number), "url": url}
            yield step._asdict() | shown | {"run_id": run.id, "step": number, "reply": reply, "text": text}

    def _copy_picture(self, source: Path, run: Run, number: int) -> str:
        name = f"screenshots/{run.id}/{number:04}{source.suffix}"
        (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, self._folder / name)
        self.pictures += 1
        return name
