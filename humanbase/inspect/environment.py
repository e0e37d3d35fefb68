"""One sample of an Inspect task, in which the player takes the main model's place."""

import json
import math
import os
import threading
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from humanbase.benchmark.run_data import Result
from humanbase.errors import UserError
from humanbase.inspect.conversation import Conversation
from humanbase.inspect.process import Connection
from humanbase.inspect.task import InspectFaultError, TaskSpec, UnfitTaskError
from humanbase.inspect.workers import worker_for
from humanbase.models.events import Message, ModelReply
from humanbase.turns.environment import AskRole, Environment, Reply, RoleRequest, UndoneError
from sessions.record.values import Json

# Not among the commands, so no player can send it. As at a limit, the solver ends and the scorers run.
STOP = ".stop"
# A role that calls tools for ever would otherwise spend money for ever.
MOST_ROLE_CALLS = 300

Graded = Callable[[Mapping[str, Any]], Result]


class InspectEnvironment(Environment):
    """`graded` makes the result from each scorer's value, by the scorer's name.

    `roles` are those that have a model, and with None every role reaches `ask`. With `digest`, the sample
    must be the one that was described. `marked` is for the probe, and spoils the score.
    """

    def __init__(
        self,
        spec: TaskSpec,
        item: str,
        ask: AskRole,
        graded: Graded,
        *,
        roles: Collection[str] | None = None,
        digest: str | None = None,
        speaker: str | None = None,
        marked: bool = False,
    ) -> None:
        self._spec, self._ask, self._graded, self._roles = spec, ask, graded, roles
        self._request = {"item": item, "digest": digest, "roles": sorted(roles or ()), "marked": marked}
        self._conversation = Conversation(speaker or ("Customer" if "tau2" in spec.task else "Task"))
        self._connection: Connection | None = None
        self._lock, self._is_closed = threading.Lock(), False
        self._result: Result | None = None
        self._sent = ""
        self._role_replies: dict[str, tuple[str, ModelReply]] = {}

    def start(self) -> Reply:
        worker = worker_for(self._spec)
        with self._lock:
            if self._is_closed:
                raise InspectFaultError("The run was closed before it began.")
            self._connection = Connection(worker)
        return self._go_on(lambda connection: connection.begin(**self._request))

    def step(self, command: Json) -> Reply:
        answer = {"stop": True} if command["command"] == STOP else self._conversation.answer(command)
        self._sent += json.dumps(command, ensure_ascii=False).lower()
        return self._go_on(lambda connection: connection.send(**answer))

    def result(self) -> Result | None:
        return self._result

    def close(self) -> None:
        with self._lock:
            connection, self._connection, self._is_closed = self._connection, None, True
        if connection:
            connection.close()

    def _go_on(self, send: Callable[[Connection], None]) -> Reply:
        """Any error ends the fork, so the task never sees a role fail, and cannot try again without it."""
        if (connection := self._connection) is None:
            raise InspectFaultError("The process that runs the task has ended.")
        role_calls = len(self._role_replies)
        try:
            send(connection)
            message = self._past_roles(connection)
            self._check_reach(connection, message["reach"])
            if "crash" in message:
                raise UndoneError(
                    f"The task could not take this ({message['crash']}), so nothing has changed; "
                    "check what you sent."
                )
            if "turn" in message:
                return self._show(message["turn"])
            self._result = self._grade(message["scores"], len(self._role_replies) > role_calls)
        except BaseException:
            self.close()
            raise
        self.close()
        return Reply()

    def _past_roles(self, connection: Connection) -> Json:
        for _ in range(MOST_ROLE_CALLS + 1):
            if "role" not in (message := connection.receive()):
                return message
            connection.send(**self._ask_role(message["role"]))
        raise InspectFaultError(f"The task called other models over {MOST_ROLE_CALLS} times in one turn.")

    def _ask_role(self, asked: Json) -> Json:
        role = asked["role"]
        if self._roles is not None and role not in self._roles:
            key = role if role.isidentifier() else json.dumps(role)
            raise UnfitTaskError(
                f"The task calls a model for the role {role!r}, which the player must not play; "
                f'add [inspect.roles.{key}] with model = "NAME" to study.toml.'
            )
        messages = [self._as_its_own(role, message) for message in asked["messages"]]
        reply = self._ask(RoleRequest(**{**asked, "messages": messages}))
        if not (reply.text.strip() or reply.tool_calls):
            raise InspectFaultError(f"The model that plays {role} gave an empty reply.")
        name = f"role-{len(self._role_replies) + 1}"
        self._role_replies[name] = role, reply
        return {"id": name, **reply.model_dump(include={"text", "tool_calls", "cut_off"})}

    def _as_its_own(self, role: str, message: Message) -> Message:
        """Some providers want their signatures back with each reply that they gave."""
        author, reply = self._role_replies.get(message.pop("id", ""), ("", ModelReply()))
        calls = message.get("tool_calls", [])
        if (author, reply.text, len(reply.tool_calls)) != (role, message["content"], len(calls)):
            return message
        for call, given in zip(calls, reply.tool_calls, strict=True):
            call.update(given.hand_back)
        return message | reply.hand_back

    def _show(self, turn: Json) -> Reply:
        conversation = self._conversation
        reply = conversation.reply_to(turn)
        self.briefing, self.commands = conversation.briefing, conversation.commands
        self.text_command = conversation.text_command
        return reply

    def _grade(self, scores: Json, has_asked_role: bool) -> Result:
        if not self._sent:
            roles = sorted({role for role, _ in self._role_replies.values()})
            why = f" The player takes the main model's place, and it calls only the roles {', '.join(roles)}."
            raise InspectFaultError(f"The sample ended before the player had a turn.{why if roles else ''}")
        # Inspect marks a sample that could not be scored with NaN.
        given = {name: value for name, value in scores.items() if not _is_missing(value)}
        # Without another model to blame, playing again would only give the player a second try.
        if not given and has_asked_role:
            raise InspectFaultError("The task's scorer gave no score from what its model said.")
        try:
            return self._graded(given)
        except UserError as error:
            raise InspectFaultError(str(error)) from None

    def _check_reach(self, connection: Connection, reach: Json) -> None:
        """A tool that fails only in the sandbox would silently make the task harder for people."""
        worker = connection.worker
        for shared in worker.confinement.tasks_own(reach["shared"], str(worker.confinement.cache)):
            raise UnfitTaskError(
                f"The task changes and reads {shared}, through which one run would reach another; "
                "have each sample keep it in Inspect's store(), or in a folder that it gets from tempfile."
            )
        if not worker.is_sandboxed:
            if not self._sent:
                worker.note_opened(reach["opened"])
            return
        for path in map(Path, worker.confinement.tasks_own(reach["missed"])):
            is_near = path.is_relative_to(self._spec.working_folder)
            if is_near and os.path.isfile(path) and path.name.lower() not in self._sent:  # noqa: PTH113
                raise UnfitTaskError(
                    f"The task reads {path.name}, which its sandbox hides; add it to `files` in [inspect]."
                )
        for host in reach["hosts"]:
            if host.lower() not in self._sent:
                raise UnfitTaskError(f"The task needs the network ({host}), and its sandbox has none.")


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))
