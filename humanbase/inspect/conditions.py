"""What defines an Inspect task for a run, and the task that those conditions stand for on this machine."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import JsonValue

from humanbase.benchmark.run_data import Stored
from humanbase.formats import listed
from humanbase.inspect.notes import TaskNote, task_note, task_spec
from humanbase.inspect.result import Scoring
from humanbase.inspect.roles import defining
from humanbase.inspect.settings import InspectSettings
from humanbase.inspect.task import TaskSpec
from humanbase.turns.environment import EnvironmentFaultError
from sessions import Conditions, Study
from sessions.record.values import Json

NAME = "inspect"
# Samples are dealt by their ids, so their order changes nothing.
_ORDER_ARGUMENT = "shuffle"
_known: dict[str, "InspectConditions"] = {}


class TaskChangedError(EnvironmentFaultError):
    """The task on this machine is no longer the one that a run began with."""


class InspectConditions(Stored):
    """`samples` has a digest of every sample, scored or not. `code` and `data` are those of its files."""

    task: str
    version: str
    code: str
    data: str
    arguments: Json
    samples: dict[str, str]
    time_limit: float | None
    scoring: Scoring
    speaker: str | None
    roles: dict[str, Json]

    @classmethod
    def today(cls, study: Study, note: TaskNote) -> Self:
        table, mark = InspectSettings.of(study), InspectSettings.of(study).pass_mark
        return cls(
            task=note.name,
            version=note.version,
            code=note.code,
            data=note.data,
            arguments=_defining(table.arguments),
            samples=note.samples,
            time_limit=note.time_limit,
            scoring=Scoring(
                scorer=_scorer(study, note),
                key=table.score_key,
                at_least=None if table.lower_is_better else mark,
                at_most=mark if table.lower_is_better else None,
            ),
            speaker=table.speaker,
            roles={role: defining(listed) for role, listed in table.roles.items()},
        )

    @classmethod
    def of(cls, conditions: Conditions) -> "InspectConditions":
        if conditions.hash not in _known:
            _known[conditions.hash] = cls.read(conditions.data, f"The conditions {conditions.hash}")
        return _known[conditions.hash]

    @classmethod
    def under(cls, study: Study, fingerprint: str) -> "InspectConditions":
        return _known.get(fingerprint) or cls.of(study.runs.conditions(fingerprint))

    @property
    def label(self) -> str:
        return self.task.rpartition("/")[2]

    def as_conditions(self) -> Conditions:
        return Conditions.of(NAME, self.label, self.model_dump(mode="json"))

    def spec(self, study: Study) -> TaskSpec:
        """Today's, with the name and the arguments that these conditions have. It may not give their task."""
        spec = task_spec(study)
        if not self.code and self.label != spec.task.rpartition("/")[2]:
            spec = replace(spec, task=self.task)
        return (
            spec
            if _defining(dict(spec.arguments)) == self.arguments
            else replace(spec, arguments=self.arguments)
        )

    def same_task(self, study: Study, item: str) -> TaskSpec:
        """Raises unless it gives this item as these conditions have it."""
        note = task_note(study, spec := self.spec(study))
        parts = {
            "name": (self.task, note.name),
            "version": (self.version, note.version),
            "code": (self.code, note.code),
            "data": (self.data, note.data),
            f"sample {item}": (self.samples.get(item), note.samples.get(item)),
        }
        if changed := [part for part, (then, now) in parts.items() if then != now]:
            raise TaskChangedError(f"The task's {listed(changed)} changed after this run began.")
        return spec


def _scorer(study: Study, note: TaskNote) -> str:
    named = InspectSettings.of(study).scorer
    if not note.scorers:
        raise study.mistake("inspect.task", f"{note.name} has no scorer, so nothing would grade it.")
    if (scorer := named or (note.scorers[0] if len(note.scorers) == 1 else "")) not in note.scorers:
        problem = f"has no scorer {named!r}" if named else "has several scorers"
        raise study.mistake(
            "inspect.scorer", f"{note.name} {problem}; set scorer to one of {', '.join(note.scorers)}."
        )
    return scorer


def _defining(arguments: Json) -> Json:
    """Without the order of samples, and without the folders of files, whose content the samples show."""

    def without_folder(value: JsonValue) -> JsonValue:
        if isinstance(value, list):
            return list(map(without_folder, value))
        is_path = isinstance(value, str) and Path(value).is_absolute() and os.path.exists(value)  # noqa: PTH110
        return Path(str(value)).name if is_path else value

    return {name: without_folder(value) for name, value in arguments.items() if name != _ORDER_ARGUMENT}
