"""What a benchmark that is played in turns must give: its commands, a start, a step and a result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from humanbase.benchmark.run_data import Result, Stored
from humanbase.errors import UserError
from humanbase.models.events import Message, ModelReply
from sessions.protocol.settings import added
from sessions.record.values import Json


class Said(Stored):
    """A line of the conversation. `speaker` is the word that the player sees, such as "Customer"."""

    speaker: str
    text: str


class Reply(Stored):
    """All that a player learns from one step.

    `result` answers the command, and `observation` says how things stand now. Each is text or any JSON.
    `messages` are what others have said since the last step. If the step has changed the environment's
    `commands`, the run adds them.
    """

    ok: bool = True
    error: str | None = None
    result: Any = None
    observation: Any = None
    messages: Sequence[Said] = added(())
    commands: dict[str, Json] | None = added(None)


class RefusedError(UserError):
    """The command has changed nothing. The player is told why, and it takes no step."""


class UndoneError(RefusedError):
    """The command has broken the environment, so a new one is played up to the step before it."""


class EnvironmentFaultError(UserError):
    """Something other than the player has spoilt a step, such as another role's model that is down."""


@dataclass(frozen=True)
class RoleRequest:
    """A call to the model that plays `role`. What the protocol sets for that model comes before the rest."""

    role: str
    messages: Sequence[Message]
    tools: Sequence[Json] = ()
    temperature: float | None = None
    max_output_tokens: int | None = None


AskRole = Callable[[RoleRequest], ModelReply]


class Environment(ABC):
    """One item, from its start to its result.

    The same commands must always bring the same replies, since a run is resumed and verified by sending
    them again. Methods may block: they are called on a thread of their own, with the player's clock stopped.
    """

    # The instructions, in Markdown. They are read after `start`.
    briefing: str = ""
    # By name, the JSON schema of each command's arguments, with a `description`. A step may change them.
    commands: Mapping[str, Json] = {}
    # The command that plain words stand for. Its one argument is `text`.
    text_command: str | None = None

    @abstractmethod
    def start(self) -> Reply:
        """What the player sees first."""

    @abstractmethod
    def step(self, command: Json) -> Reply:
        """Carry out `{"command": NAME, ARGUMENT: VALUE}`, which fits its schema, or raise `RefusedError`."""

    @abstractmethod
    def result(self) -> Result | None:
        """None until the item is over."""

    def close(self) -> None:  # noqa: B027
        """Free what the environment holds. It may be called from another thread, to break off a step."""
