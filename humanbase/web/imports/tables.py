"""A plain table of task ids and outcomes."""

import re
from collections.abc import Iterator
from pathlib import Path

from humanbase.errors import UserError
from humanbase.web.imports.results import (
    ORIGINAL,
    VERIFIED,
    Found,
    OutsideResult,
    Skipped,
    UnusableResultError,
    quantity,
    suite_named_in,
    verdict_of_reward,
)
from sessions.tables import read_table
from web_tasks import Verdict

# Each in order of preference.
_TASK_COLUMNS = ("task_id", "taskid", "task", "task_name", "env_task_name", "id")
_OUTCOME_COLUMNS = (
    "outcome",
    "grade",
    "result",
    "success",
    "passed",
    "pass",
    "reward",
    "cum_reward",
    "score",
    "status",
)
_PLAYER_COLUMNS = ("player", "model", "agent", "agent_agent_name")
_WORDS = {
    Verdict.PASS: ("pass", "passed", "success", "succeeded", "correct", "true", "yes", "y", "✓"),
    Verdict.FAIL: ("fail", "failed", "failure", "incorrect", "partial_match", "false", "no", "n", "✗"),
    Verdict.ERROR: ("error", "crash", "crashed", "technical_fault"),
}
_VERDICTS = {word: verdict for verdict, words in _WORDS.items() for word in words}
_NOTHING = ("", "none", "null", "nan", "n/a", "na", "-", "no", "false", "0")
_GROUPED = re.compile(
    r"[1-9]\d{0,2}(?P<separator>[,.'\s])\d{3}((?P=separator)\d{3})*(?!(?P=separator))[.,]\d+"
)
_TASK = re.compile(
    r"(?:task[ _-]?|webarena\.)?([0-9]{1,9})(?:[.,]0+)?|webarena_verified\.[0-9]+\.([0-9]{1,9})\.([0-9]{1,9})"
)


def read_results_table(path: Path) -> Iterator[Found]:
    def is_header(names: list[str]) -> bool:
        return bool(set(names) & set(_TASK_COLUMNS) and set(names) & set(_OUTCOME_COLUMNS))

    table = read_table(path, is_header, "the columns task_id and outcome")
    rows = {row.line: dict(zip(table.header, row.cells, strict=True)) for row in table.rows}
    players = sorted({_cell(cells, _PLAYER_COLUMNS) for cells in rows.values()} - {""})
    if len(players) > 1:
        raise UserError(
            f"{path} holds results of several agents ({players[0]!r}, {players[1]!r}); "
            "give each its own file."
        )
    for line, cells in rows.items():
        try:
            yield _result(f"line {line}", cells)
        except UnusableResultError as error:
            yield Skipped(f"line {line}", str(error))


def _cell(cells: dict[str, str], columns: tuple[str, ...]) -> str:
    return next((cells[column] for column in columns if column in cells), "")


def _result(source: str, cells: dict[str, str]) -> OutsideResult:
    task_text = _cell(cells, _TASK_COLUMNS)
    task = _TASK.fullmatch(task_text.lower())
    if task is None:
        raise UnusableResultError(f"{task_text[:40]!r} is no task id")
    crash = _cell(cells, ("err_msg", "error"))
    crash = "" if crash.lower() in _NOTHING else crash
    if crash or _VERDICTS.get(cells.get("status", "").lower()) is Verdict.ERROR:
        verdict, reward = Verdict.ERROR, None
    else:
        verdict, reward = _outcome(_cell(cells, _OUTCOME_COLUMNS))
    edition = _cell(cells, ("suite", "edition")).lower()
    steps = quantity(_number(_cell(cells, ("steps", "n_steps"))))
    trial = _cell(cells, ("trial", "seed", "attempt", "env_task_seed"))
    return OutsideResult(
        source=source,
        format="table",
        task_id=int(task[1] or task[2]),
        verdict=verdict,
        reason=crash[:500],
        suite={"original": ORIGINAL, "verified": VERIFIED}.get(edition)
        or suite_named_in(f"{edition} {task_text}"),
        revision=int(task[3]) if task[3] else None,
        trial=re.sub(r"[.,]0+$", "", trial) or None,
        reward=reward,
        steps=None if steps is None else int(steps),
        seconds=quantity(_number(_cell(cells, ("seconds",)))),
    )


def _outcome(text: str) -> tuple[Verdict, float | None]:
    if text.lower() in _VERDICTS:
        return _VERDICTS[text.lower()], None
    number = _number(text.removesuffix("%").strip())
    if number is None:
        raise UnusableResultError(
            f"the outcome {text[:40]!r} is not pass, fail, error or a reward from 0 to 1"
        )
    reward = number / 100 if text.endswith("%") else number
    return verdict_of_reward(reward), reward


def _number(text: str) -> float | None:
    """With a decimal point or comma. 1,000 could be either one or a thousand, so it is not read."""
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", text):
        return None
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped["separator"], "")
    is_number = re.fullmatch(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?", text)
    return float(text.replace(",", ".")) if is_number else None
