"""Typed views of the JSON that the record keeps with a run: its result, provenance and event data."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sessions import Run, Study, StudyError
from sessions.record.runs import Status
from sessions.record.values import Json

Grade = Literal["pass", "fail", "needs_review", "error"]
# Stored studies mark a skipped tutorial with the status `gave_up` and this reason, so it is never reworded.
SKIPPED = "Skipped the rest of the tutorial"
FAILED_AFTER_BREAK = "failed after a break"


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
    after_break: bool | None = Field(
        default=None, description="People: they were cut off during the run, or had to start it again."
    )
    cut_short_by_us: bool | None = Field(
        default=None, description="People: our side cut this try short, so its time does not count."
    )

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls.read(run.result, f"The result of run {run.id}")

    @classmethod
    def in_full(cls, study: Study, run: Run) -> Self:
        """For comparisons and exports. Override it to work out a field that older runs did not store."""
        return cls.of(run)

    @property
    def verdict(self) -> Grade | None:
        """Whether the run succeeded, before any ruling. None if it was not graded."""
        return None

    @property
    def flags(self) -> list[str]:
        """What `study status` points out about the run. A flag changes no result."""
        return [FAILED_AFTER_BREAK] if self.after_break and self.verdict == "fail" else []


class Provenance(Stored):
    """How a run was made. Unlike its conditions, none of this splits a comparison."""

    program: str | None = None
    time_limit_seconds: float | None = None
    step_limit: int | None = None
    grader: str | None = None
    judge: str | None = None
    endpoint: str | None = None
    provider: str | None = None
    interface: str | None = None
    tutorial: bool = False
    graded_elsewhere: bool = False
    timed: bool = True
    # We made the recording ourselves, and the player saw only the briefing and its own replies.
    played_back: bool = False

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls.read(run.provenance, f"The provenance of run {run.id}")


class EndEvent(Stored):
    status: Status
    result: Json


def was_skipped(run: Run) -> bool:
    return run.status == "gave_up" and run.purpose != "scored" and Result.of(run).reason == SKIPPED


def status_words(run: Run) -> str:
    return "skipped" if was_skipped(run) else run.status.replace("_", " ")


class ReplayError(StudyError):
    """A run is not what its events, or its benchmark's rules, say that it must be."""


class CannotReplayError(StudyError):
    """This machine lacks what it takes to play a run again. That says nothing against the run."""


def check_result(stored: Json, expected: Json, source: str) -> None:
    for name, value in expected.items():
        if stored.get(name) != value:
            raise ReplayError(f"{name} is stored as {stored.get(name)}, but {source} {value}")
