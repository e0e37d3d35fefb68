"""What can be said of an Inspect task without playing it."""

from humanbase.benchmark.run_data import Stored
from humanbase.inspect.task import TaskSpec
from humanbase.inspect.workers import look_at


class Sample(Stored):
    """`digest` covers the input, choices, target and metadata.

    `input` is the start of the input. It is not for players, since it may be another role's instructions.
    """

    id: str
    digest: str
    input: str


class Description(Stored):
    """`code` is a digest of the task's code, and is empty if that is all in installed packages.

    `files` are those that loading opened. `roles` are those that showed while loading, and play may show
    more. `time_limit` is in seconds: Inspect does not apply it, since its clock would run through a pause.
    """

    name: str
    version: str
    packages: dict[str, str]
    code: str
    files: list[str]
    location: str | None
    scorers: list[str]
    roles: list[str]
    time_limit: float | None
    message_limit: int | None
    token_limit: int | None
    refusals: list[str]
    samples: list[Sample]


def describe(spec: TaskSpec) -> Description:
    description, files = look_at(spec)
    return Description(**description, files=files)
