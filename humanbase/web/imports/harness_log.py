"""The log that WebArena's own harness writes."""

import re
from collections.abc import Iterator

from humanbase.web.imports.results import Found, OutsideResult, Skipped
from web_tasks import Verdict

_ENTRY = re.compile(
    r"\[(?P<kind>Result|Config file|Unhandled Error|OpenAI Error)\]:? "
    r"(?:\((?P<grade>PASS|FAIL)\) )?(?P<rest>.*)"
)
_TASK = re.compile(r"(?:.*[/\\])?(\d{1,9})\.json")
_SIGN = re.compile(rb"\[Result\] \((PASS|FAIL)\) |\[Config file\]: ")


def is_harness_log(content: bytes) -> bool:
    # Windows PowerShell redirects output as UTF-16.
    return not content.startswith(b"PK") and bool(_SIGN.search(content.replace(b"\0", b"")))


def read_harness_log(text: str) -> Iterator[Found]:
    """A task's lines begin with its config file, and end with its result or an error."""
    begun: tuple[str, int] | None = None
    for number, line in enumerate(text.split("\n"), start=1):
        # What follows [Intent] is the task's own text.
        if not (entry := _ENTRY.search(line.partition("[Intent]")[0])):
            continue
        source, task = f"line {number}", _TASK.fullmatch(entry["rest"].strip())
        earlier, begun = begun, None
        if entry["kind"] == "Config file":
            begun = (source, int(task[1])) if task else None
            if earlier:
                yield Skipped(earlier[0], "the task was begun but has no result")
        elif entry["grade"] and task:
            yield OutsideResult(source, "webarena", int(task[1]), Verdict(entry["grade"].lower()))
        elif entry["kind"] != "Result" and earlier:
            yield OutsideResult(source, "webarena", earlier[1], Verdict.ERROR, entry["rest"][:500])
        else:
            yield Skipped(source, "the log does not show which task this is about")
    if begun:
        yield Skipped(begun[0], "the task was begun but has no result")
