"""Typed views of the JSON that the record keeps with a run: its result, provenance and event data."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sessions import Run, StudyError
from sessions.values import Json

Grade = Literal["pass", "fail", "needs_review", "error"]
_latest: list[tuple[Json, object]] = [({}, None)]


class Stored(BaseModel):
    """Keys that a model does not know are passed over, and only the fields that were given are stored."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def read(cls, data: Json, what: str = "An entry in the record") -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            key = ".".join(map(str, error.errors()[0]["loc"]))
            raise StudyError(f"{what} is damaged at {key!r}; run `humanbase study verify`.") from None

    def stored(self) -> Json:
        return self.model_dump(mode="json", exclude_unset=True)


class ModelCounts(Stored):
    """What a model's run adds to its result."""

    model_calls: int | None = Field(default=None, description="Models: requests answered.")
    input_tokens: int | None = Field(default=None, description="Models: tokens sent.")
    output_tokens: int | None = Field(default=None, description="Models: tokens received.")
    tokens_estimated: bool | None = Field(
        default=None, description="Models: the server gave no counts, so they are estimates."
    )
    cost: float | None = Field(default=None, description="Models: at the prices given for the run.")
    model_seconds: float | None = None
    malformed_replies: int = Field(default=0, description="Models: replies that held no usable command.")
    refused_commands: int = Field(default=0, description="Models: commands that the benchmark refused.")
    forced_passes: int = Field(default=0, description="Models: turns skipped because no reply was valid.")


class Result(ModelCounts):
    """The view of `run.result`. A benchmark adds fields, and each that has a description is exported."""

    reason: str | None = Field(default=None, description="Why the run ended or was graded as it was.")

    @classmethod
    def of(cls, run: Run) -> Self:
        # Several questions are often asked of one run in a row, so the latest result is kept.
        data, result = _latest[0]
        if data is not run.result or type(result) is not cls:
            result = cls.read(run.result, f"The result of run {run.id}")
            _latest[0] = run.result, result
        return result

    @property
    def verdict(self) -> Grade | None:
        """Whether the run succeeded, before any ruling. None if it was not graded."""
        return None


class Provenance(Stored):
    """How a run was made. Unlike its conditions, none of this splits a comparison."""

    program: str | None = None
    time_limit_seconds: float | None = None
    step_limit: int | None = None
    grader: str | None = None
    judge: str | None = None
    endpoint: str | None = None
    interface: str | None = None
    tutorial: bool = False
    graded_elsewhere: bool = False
    timed: bool = True

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls.read(run.provenance, f"The provenance of run {run.id}")


class ReplayError(StudyError):
    """A run is not what its events, or its benchmark's rules, say that it must be."""


def check_result(stored: Json, expected: Json, source: str) -> None:
    for name, value in expected.items():
        if stored.get(name) != value:
            raise ReplayError(f"{name} is stored as {stored.get(name)}, but {source} {value}")
