"""What can be said of a task without playing it."""

import gc
import hashlib
import json
import sys
import tokenize
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from types import FunctionType
from typing import Any

from inspect_ai import Task
from inspect_ai._util.registry import has_registry_params, registry_info
from inspect_ai.dataset import Sample
from inspect_ai.scorer._scorer import unique_scorer_name
from pydantic_core import to_jsonable_python

from . import models
from .line import Json
from .loading import Loaded
from .messages import NO_CONTAINER, media_refusal, server_tool_refusal
from .origins import task_packages

_SERVER_TOOLS = ("inspect_ai/web_search", "inspect_ai/code_execution")
_SHOWN_OF_AN_INPUT = 2000


def describe(loaded: Loaded, scratch: str) -> Json:
    task = loaded.task
    limits = [limit for limit in (task.time_limit, task.working_limit) if limit]
    return {
        "name": task.name,
        "version": str(task.version),
        "packages": dict(_versions()),
        "code": _code_digest(loaded),
        "location": _lasting(task.dataset.location, scratch),
        "scorers": scorer_names(task),
        "roles": sorted({*(task.model_roles or {}), *models.roles_seen}),
        "time_limit": min(limits, default=None),
        "message_limit": task.message_limit,
        "token_limit": task.token_limit,
        "refusals": list(dict.fromkeys([*refusals(loaded), *_server_tools()])),
        "samples": [
            {"id": item, "digest": digest(sample), "input": input_text(sample)[:_SHOWN_OF_AN_INPUT]}
            for item, sample in loaded.samples
        ],
    }


def _lasting(location: str | None, scratch: str) -> str | None:
    """Not a file that was unpacked for this process alone."""
    return None if location and Path(location).is_relative_to(scratch) else location


def scorer_names(task: Task) -> list[str]:
    names: list[str] = []
    for scorer in task.scorer or []:
        names.append(unique_scorer_name(scorer, names))
    return names


def input_text(sample: Sample) -> str:
    return sample.input if isinstance(sample.input, str) else "\n\n".join(each.text for each in sample.input)


def digest(sample: Sample) -> str:
    """The same wherever the study and the environment lie. A message's id is drawn by chance."""
    given = sample.input
    if not isinstance(given, str):
        given = [{key: value for key, value in message if key != "id"} for message in given]
    data = [given, sample.target, sample.choices, sample.metadata or {}]
    plain = to_jsonable_python(data, exclude_none=True, bytes_mode="base64", fallback=_plain)
    text = json.dumps(plain, sort_keys=True)
    for folder in (sys.prefix, str(Path.cwd())):
        text = text.replace(f'"{folder}/', '"/')
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _plain(value: Any) -> Any:
    """For what JSON cannot hold. An object's own text often has its address in memory."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return type(value).__name__ if " at 0x" in repr(value) else repr(value)


def _code_digest(loaded: Loaded) -> str:
    files = sorted(_without_layout(path) for path in map(Path, loaded.code) if path.suffix == ".py")
    return hashlib.sha256("\0".join(files).encode()).hexdigest()[:16] if files else ""


def _without_layout(path: Path) -> str:
    """Comments, blank lines and line ends do not change a task. This is the same in every Python."""
    with tokenize.open(path) as file:
        lines = file.readlines()
    for token in tokenize.generate_tokens(iter(lines.copy()).__next__):
        row, column = token.start
        if token.type in (tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE) and row <= len(lines):
            kept = lines[row - 1][:column].rstrip()
            lines[row - 1] = kept and kept + "\n"
    return "".join(lines)


def _versions() -> Iterator[tuple[str, str]]:
    for package in sorted({"inspect_ai", "inspect_evals", *task_packages} & sys.modules.keys()):
        try:
            yield package.replace("_", "-"), version(package)
        except PackageNotFoundError:
            continue


def refusals(loaded: Loaded) -> Iterator[str]:
    task, samples = loaded.task, [sample for _, sample in loaded.samples]
    if task.sandbox or any(sample.sandbox or sample.files or sample.setup for sample in samples):
        yield NO_CONTAINER
    if getattr(task, "sample_source", None):
        yield "The task makes its samples as it goes, so people and models would not get the same ones."
    if not task.scorer:
        yield "The task has no scorer, so nothing would grade its runs."
    for item, count in Counter(item for item, _ in loaded.samples).most_common(1):
        if count > 1:
            yield f"{count} of the task's samples have the id {item!r}; give each its own."
    for sample in samples:
        if not isinstance(sample.input, str) and (refusal := media_refusal(sample.input)):
            yield refusal


def _server_tools() -> Iterator[str]:
    """A solver does not list its tools, so we look among all that loading has made."""
    gc.unfreeze()
    for made in gc.get_objects():
        if type(made) is FunctionType and has_registry_params(made):
            info = registry_info(made)
            if info.type == "tool" and info.name in _SERVER_TOOLS:
                yield server_tool_refusal(info.name.rpartition("/")[2])
