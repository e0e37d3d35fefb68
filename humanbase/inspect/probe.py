"""Playing a few turns of a sample with stand-ins, to learn what its description cannot show."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from humanbase.benchmark.run_data import Result
from humanbase.inspect.environment import STOP, InspectEnvironment
from humanbase.inspect.task import InspectFaultError, TaskSpec, UnfitTaskError
from humanbase.models.events import ModelReply
from humanbase.turns.environment import Reply, RoleRequest, UndoneError
from humanbase.turns.record import Opening
from sessions.record.values import Json

_WORDS = "These are the words of a stand-in."
_TURNS_IN_WORDS = 3
_NOT_REPEATABLE = (
    "The task gave other replies when it was sent the same commands again{}, "
    "so a run could be neither resumed nor verified."
)
_IN_A_SANDBOX = " (in a sandbox, with no network and only the files that `files` in [inspect] adds)"
_EXAMPLES: Json = {"integer": 1, "number": 1, "boolean": False, "array": [], "null": None}


@dataclass
class Probe:
    """`opening` is what a player sees first, with a stand-in's words for those of other roles.

    `scores` is empty if the scorers could make nothing of the stand-ins' words.
    """

    refusals: list[str] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    opening: Opening | None = None
    scores: Mapping[str, Any] = field(default_factory=dict)
    shown: list[Reply | RoleRequest] = field(default_factory=list)


def probe(spec: TaskSpec, item: str) -> Probe:
    """No model is called. An `InspectFaultError` says that the sample does not even start."""
    # Outside a sandbox first, to learn which files the sample opens as it starts.
    first = _play(replace(spec, sandboxed=False), item)
    if first.refusals:
        return first
    again, marked = _play(spec, item), _play(replace(spec, sandboxed=False), item, marked=True)
    first.refusals = list(dict.fromkeys(again.refusals + marked.refusals))
    if not first.refusals and (again.opening, again.shown) != (first.opening, first.shown):
        first.refusals.append(_NOT_REPEATABLE.format(_IN_A_SANDBOX if spec.sandboxed else ""))
    return first


def _play(spec: TaskSpec, item: str, *, marked: bool = False) -> Probe:
    """It tries every tool once. Made-up arguments may break one, and the others are then tried anew."""
    found = Probe()
    tried: set[str] = set()

    def ask(request: RoleRequest) -> ModelReply:
        found.roles = sorted({*found.roles, request.role})
        found.shown.append(request)
        grade = "\nGRADE: I" if request.role == "grader" else ""
        return ModelReply(text=f"(The model that plays {request.role} would speak here.){grade}")

    def graded(scores: Mapping[str, Any]) -> Result:
        found.scores = scores
        return Result()

    while True:
        tried_before, has_opened = len(tried), False
        with closing(InspectEnvironment(spec, item, ask, graded, marked=marked)) as environment:
            try:
                found.opening, has_opened = Opening.of(environment), True
                _take_turns(environment, tried, found.shown)
            except UnfitTaskError as error:
                found.refusals.append(str(error))
                return found
            except (InspectFaultError, UndoneError):
                if not (has_opened or marked):
                    raise
        if len(tried) == tried_before:
            return found


def _take_turns(environment: InspectEnvironment, tried: set[str], shown: list[Reply | RoleRequest]) -> None:
    in_words = 0
    while environment.result() is None:
        untried = [name for name in environment.commands if name not in {*tried, environment.text_command}]
        if untried:
            tried.add(untried[0])
            command = {**_example(environment.commands[untried[0]]), "command": untried[0]}
        elif in_words < _TURNS_IN_WORDS:
            in_words += 1
            name = next(iter(environment.commands))
            command = {**_example(environment.commands[name]), "command": name}
        else:
            command = {"command": STOP}
        shown.append(environment.step(command))


def _example(schema: Json) -> Any:
    """A value that fits the usual schemas."""
    if options := schema.get("enum"):
        return options[0]
    if options := schema.get("anyOf"):
        return _example(options[0])
    if schema.get("type") == "object":
        return {
            name: _example(schema.get("properties", {}).get(name, {})) for name in schema.get("required", [])
        }
    return _EXAMPLES.get(str(schema.get("type")), _WORDS)
