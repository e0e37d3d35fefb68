"""The calls to the models that play other roles, such as a customer or a grader, as the record keeps them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict

from humanbase.benchmark.run_data import ReplayError, Stored
from humanbase.models.events import Completion, Message, ModelReply
from humanbase.turns.environment import RoleRequest
from sessions import Event
from sessions.record.values import Json, fingerprint

ROLE_CALL = "role_call"


class RoleCall(Completion):
    """Call `number` within a step, where the start is step 0. `request` is the request's fingerprint.

    The conversation is the first `kept` messages of this role's previous call, and then `prompt`.
    `tools` is None if they were the same as in that call.
    """

    role: str
    step: int
    number: int
    request: str
    kept: int
    prompt: list[Message]
    tools: list[Json] | None


class RoleCounts(Stored):
    """What a run with other roles adds to its result. The cost is None unless every call had a price."""

    role_calls: int = 0
    role_cost: float | None = None


class RecordedRoles:
    """Answers from the record where it can, so that no call is paid for twice.

    `call` makes a new call, and `keep` commits it. Without them, only recorded calls are answered.
    """

    def __init__(
        self,
        events: Iterable[Event],
        call: Callable[[RoleRequest], Completion] | None = None,
        keep: Callable[[RoleCall], None] = lambda _: None,
    ) -> None:
        self._call, self._keep = call, keep
        self._calls: dict[tuple[int, int, str], RoleCall] = {}
        self._latest: dict[str, tuple[list[Message], list[Json]]] = {}
        self._step = self._number = 0
        self._is_replay = True
        for event in events:
            if event.kind == ROLE_CALL:
                self._remember(RoleCall.read(event.data))

    def begin(self, step: int, *, replay: bool) -> None:
        self._step, self._number, self._is_replay = step, 0, replay

    def ask(self, request: RoleRequest) -> ModelReply:
        self._number += 1
        key = (self._step, self._number, fingerprint(asdict(request)))
        if key not in self._calls:
            if self._is_replay or self._call is None:
                where = f"in step {self._step}" if self._step else "at the start"
                raise ReplayError(f"the role {request.role} is asked something {where} that is not on record")
            call = self._as_stored(request, key[2], self._call(request))
            self._keep(call)
            self._remember(call)
        return self._calls[key].reply

    def counts(self) -> Stored:
        costs = [call.cost for call in self._calls.values()]
        if not costs:
            return Stored()
        total = None if None in costs else round(sum(filter(None, costs)), 6)
        return RoleCounts(role_calls=len(costs), role_cost=total)

    def _as_stored(self, request: RoleRequest, key: str, completion: Completion) -> RoleCall:
        messages, tools = self._latest.get(request.role, ([], []))
        kept = _shared_start(messages, request.messages)
        return RoleCall(
            **completion.model_dump(),
            role=request.role,
            step=self._step,
            number=self._number,
            request=key,
            kept=kept,
            prompt=list(request.messages[kept:]),
            tools=None if list(request.tools) == tools else list(request.tools),
        )

    def _remember(self, call: RoleCall) -> None:
        self._calls[call.step, call.number, call.request] = call
        messages, tools = self._latest.get(call.role, ([], []))
        self._latest[call.role] = (
            messages[: call.kept] + call.prompt,
            tools if call.tools is None else call.tools,
        )


def _shared_start(first: Sequence[Message], second: Sequence[Message]) -> int:
    differing = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differing, min(len(first), len(second)))
