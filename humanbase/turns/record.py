"""How a run in turns stands in the record, and playing it again from there."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Self, TypeVar

from humanbase.benchmark.run_data import ReplayError, Stored
from humanbase.turns.environment import Environment, RefusedError, Reply
from humanbase.turns.roles import RecordedRoles
from sessions import Event, Run, Study
from sessions.record.recorder import COMMAND
from sessions.record.values import Json

OPENED = "opened"
REFUSED = "refused"
# It stands in the stored reason of a run that this ended, so it is never reworded.
NOT_RESUMED = "cannot be resumed"

_Stored = TypeVar("_Stored", bound=Stored)


class Opening(Stored):
    """What the player was given before their first command."""

    briefing: str
    commands: dict[str, Json]
    text_command: str | None
    reply: Reply

    @classmethod
    def of(cls, environment: Environment) -> Self:
        """Starts the environment."""
        reply = environment.start()
        return cls(
            briefing=environment.briefing,
            commands=dict(environment.commands),
            text_command=environment.text_command,
            reply=reply,
        )


class Refusal(Stored):
    sent: str
    error: str


Exchange = tuple[Json, Reply]


@dataclass
class History:
    """All that the player has sent and been shown. It needs no environment."""

    opening: Opening | None
    exchanges: list[Exchange]

    @classmethod
    def of(cls, events: Iterable[Event]) -> Self:
        history = cls(None, [])
        for event in events:
            if event.kind == OPENED:
                history.opening = Opening.read(event.data)
            elif event.kind == COMMAND:
                if event.step != len(history.exchanges) + 1:
                    raise ReplayError(f"command {len(history.exchanges) + 1} is missing")
                history.exchanges.append((event.data, Reply.read(event.reply)))
        return history

    @classmethod
    def read(cls, study: Study, run_id: str) -> Self:
        return cls.of([*study.runs.events(run_id, OPENED), *study.runs.events(run_id, COMMAND)])

    @property
    def commands(self) -> dict[str, Json]:
        """Those that the player may send next."""
        changes = (reply.commands for _, reply in reversed(self.exchanges) if reply.commands is not None)
        return next(changes, self.opening.commands if self.opening else {})


def take_step(environment: Environment, command: Json) -> Reply:
    """The environment's reply, with its commands if the step has changed them."""
    before = dict(environment.commands)
    reply = environment.step(command)
    after = dict(environment.commands)
    return reply if after == before else reply.model_copy(update={"commands": after})


def play_again(environment: Environment, roles: RecordedRoles, history: History) -> Opening:
    """Start a new environment, send it the stored commands, and compare its replies with the record."""
    roles.begin(0, replay=history.opening is not None)
    opening = as_recorded(Opening.of(environment))
    if history.opening and opening != history.opening:
        raise ReplayError("its stored opening is not what the rules give")
    for number, exchange in enumerate(history.exchanges, start=1):
        roles.begin(number, replay=True)
        send_again(partial(take_step, environment), number, exchange)
    return opening


def send_again(step: Callable[[Json], Reply], number: int, stored: Exchange) -> None:
    command, reply = stored
    with suppress(RefusedError):
        if as_recorded(step(command)) == reply:
            return
    raise ReplayError(f"the stored reply to command {number} is not what the rules give")


def as_json(value: Stored) -> Json:
    """With the fields that were left at their defaults, which outside programs rely on."""
    return value.model_dump(mode="json")


def as_recorded(value: _Stored) -> _Stored:
    """As it will be read from the record, so that a resumed run shows the same."""
    return value.model_validate_json(value.model_dump_json())


def check_steps(environment: Environment, roles: RecordedRoles, run: Run, events: Sequence[Event]) -> None:
    """The stored commands must bring the stored replies, and end the item if the run is finished."""
    history = History.of(events)
    is_over = False
    if history.opening or history.exchanges:
        play_again(environment, roles, history)
        is_over = environment.result() is not None
    if is_over != (run.status == "finished"):
        raise ReplayError(f"its status is stored as {run.status}, which its commands do not lead to")
