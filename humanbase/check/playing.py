"""Play an environment with random commands, and then again as a resumed run would."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from random import Random

from humanbase.benchmark.interface import Finding
from humanbase.benchmark.outcomes import has_rate, outcome_problems, outcomes_of, own_value
from humanbase.benchmark.run_data import Result
from humanbase.check.faults import failed, reporting, what_raised
from humanbase.check.schemas import random_command, schema_problems, text_command_problems
from humanbase.formats import counted
from humanbase.models.events import ModelReply
from humanbase.turns.benchmark import TurnBenchmark
from humanbase.turns.commands import checked_command
from humanbase.turns.environment import Environment, EnvironmentFaultError, RefusedError, Reply, RoleRequest
from humanbase.turns.record import Opening, as_json, take_step
from sessions import Conditions, Study
from sessions.record.values import Json, fingerprint, to_json

_SUBJECT = "environment"
_MOST_COMMANDS, _MOST_SECONDS = 1000, 20
_MOST_PLAYS, _ENOUGH_STEPS = 8, 40
SAME_EVERY_TIME = "take all luck from the item, read no clock, and keep no state outside the environment"


@dataclass(frozen=True)
class Play:
    """The commands that were accepted, and a fingerprint of the start and of each step."""

    item: str
    commands: list[Json]
    trace: list[str]


class MistakesError(Exception):
    """Playing cannot go on. Each argument says what is wrong."""


class Sitting:
    """One environment, with all that it has shown. Any other role gives a fixed reply."""

    def __init__(self, benchmark: TurnBenchmark, study: Study, conditions: Conditions, item: str) -> None:
        self.trace: list[str] = []
        self.sent: list[Json] = []
        self.accepted: list[Json] = []
        # All that was sent, up to the last command that was accepted.
        self.with_refusals: list[Json] = []
        self.requests: list[RoleRequest] = []
        self.result: Result | None = None
        self.words = ["a"]
        self._result_type = benchmark.result
        made: object = benchmark.environment(study, item, conditions, self._ask)
        if not isinstance(made, Environment):
            raise MistakesError(f"`environment` gave {type(made).__name__}; return an Environment.")
        self.environment = made

    def start(self) -> None:
        environment = self.environment
        reply = _as_reply("start", environment.start())
        _require(schema_problems(environment.commands))
        _require(text_command_problems(environment.text_command, environment.commands))
        opening = Opening(
            briefing=environment.briefing,
            commands=dict(environment.commands),
            text_command=environment.text_command,
            reply=reply,
        )
        self._note(as_json(opening), 0)

    def send(self, command: Json) -> RefusedError | None:
        self.sent.append(command)
        asked = len(self.requests)
        try:
            checked_command(command, self.environment.commands)
            reply = _as_reply("step", take_step(self.environment, command))
        except RefusedError as refusal:
            return refusal
        if reply.commands is not None:
            _require(schema_problems(reply.commands))
        self.accepted.append(command)
        self.with_refusals = list(self.sent)
        self._note(as_json(reply), asked)
        return None

    def close(self) -> None:
        self.environment.close()

    def _ask(self, request: RoleRequest) -> ModelReply:
        self.requests.append(request)
        return ModelReply(text="Yes.")

    def _note(self, shown: Json, asked: int) -> None:
        result: object = self.environment.result()
        if not isinstance(result, self._result_type | None):
            name = self._result_type.__name__
            raise MistakesError(
                f"`result` gave {type(result).__name__}; return a {name}, or None until the end."
            )
        self.result = result
        self.trace.append(
            fingerprint([shown, list(map(asdict, self.requests[asked:])), result and result.stored()])
        )
        self.words = [*self.words, *re.findall(r"[#\w@-]+", to_json(shown))][-300:]


def _as_reply(method: str, reply: object) -> Reply:
    if not isinstance(reply, Reply):
        raise MistakesError(f"`{method}` gave {type(reply).__name__}; return a Reply.")
    return reply


def _require(problems: Iterator[str]) -> None:
    if found := list(problems):
        raise MistakesError(*found)


def trace_of(
    benchmark: TurnBenchmark, study: Study, conditions: Conditions, item: str, commands: Sequence[Json]
) -> list[str]:
    with closing(Sitting(benchmark, study, conditions, item)) as sitting:
        sitting.start()
        for command in commands:
            if sitting.result is None:
                sitting.send(command)
        return sitting.trace


def play_findings(
    benchmark: TurnBenchmark, study: Study, conditions: Conditions, item: str, given: Sequence[Json]
) -> tuple[list[Finding], Play | None]:
    """With the play, if it repeats exactly. One short play may miss a mistake, so more follow it."""
    plays, steps = [], 0
    for seed in range(_MOST_PLAYS):
        found, play = _one_play(benchmark, study, conditions, item, () if seed else given, Random(seed))
        if play is None or any(each.level == "FAIL" for each in found):
            return found, play
        plays.append((found, play))
        steps += len(play.commands)
        if steps >= _ENOUGH_STEPS or any(each.level == "note" for each in found):
            break
    return plays[0]


def _one_play(
    benchmark: TurnBenchmark,
    study: Study,
    conditions: Conditions,
    item: str,
    given: Sequence[Json],
    random: Random,
) -> tuple[list[Finding], Play | None]:
    found: list[Finding] = []
    with reporting(found, _SUBJECT, "Making, playing again or closing it"):
        try:
            with closing(Sitting(benchmark, study, conditions, item)) as sitting:
                found += _explore(sitting, given, random)
        except MistakesError as mistakes:
            return [failed(_SUBJECT, text) for text in mistakes.args], None
        found += (failed(_SUBJECT, text) for text in _other_problems(benchmark, study, conditions, sitting))
        if sitting.trace:
            problem = _repeating_problem(benchmark, study, conditions, item, sitting)
            play = None if problem else Play(item, sitting.accepted, sitting.trace)
            return [*found, *([failed(_SUBJECT, problem)] if problem else [])] or [
                _summary(item, sitting)
            ], play
    return found, None


def _explore(sitting: Sitting, given: Sequence[Json], random: Random) -> Iterator[Finding]:
    deadline = time.monotonic() + _MOST_SECONDS
    try:
        sitting.start()
        for command in given:
            if sitting.result is None and (refusal := sitting.send(command)):
                yield Finding("note", _SUBJECT, f"Your command {to_json(command)} was refused: {refusal}")
        while sitting.result is None:
            guess = random_command(sitting.environment.commands, sitting.words, random)
            if guess is None or len(sitting.sent) >= _MOST_COMMANDS or time.monotonic() > deadline:
                break
            sitting.send(guess)
    except MistakesError as mistakes:
        yield from (failed(_SUBJECT, text) for text in mistakes.args)
    except Exception as error:
        if isinstance(error, EnvironmentFaultError) and sitting.requests:
            yield Finding("note", _SUBJECT, f"With a fixed reply for other roles, it got no further: {error}")
        elif sitting.sent:
            remedy = "raise RefusedError for a command that cannot be carried out, and reply only with JSON"
            yield failed(
                _SUBJECT, what_raised(f"The command {to_json(sitting.sent[-1])[:200]}", error, remedy)
            )
        else:
            yield failed(_SUBJECT, what_raised("Starting it", error))


def _other_problems(
    benchmark: TurnBenchmark, study: Study, conditions: Conditions, sitting: Sitting
) -> Iterator[str]:
    for role in {request.role for request in sitting.requests} - set(
        benchmark.role_models(study, conditions)
    ):
        yield f"It asks the role {role!r}, which has no model; give one in `role_models`."
    if sitting.trace and sitting.result is None and not sitting.environment.commands:
        yield "It has no command and no result, so a player is stuck; set `commands`, or end the item."
    declared = benchmark.outcomes_for(study, conditions)
    if (result := sitting.result) is None or any(outcome_problems(benchmark, declared)):
        return
    outcomes = outcomes_of(benchmark, study, conditions)
    if has_rate(outcomes) and result.verdict is None:
        yield 'A finished item has no verdict, so it would not count; return "pass" or "fail".'
    for each in (each for each in outcomes if each.kind == "amount"):
        if (value := own_value(each, result, stopped=False)) is None:
            if each is outcomes[0] and result.verdict is None:
                yield f"A finished item has no {each.name}, so it would not count; set that field."
        elif each.direction * (value - (each.worst or 0)) < 0:
            yield (
                f"A finished item has {value:g} in {each.name}, which is worse than the {each.worst:g} for "
                "giving up; give the outcome its true `worst`, and say whether `lower_is_better`."
            )
        elif each.highest is not None and value > each.highest:
            yield f"A finished item has {value:g} in {each.name}; raise the outcome's `highest`."


def _repeating_problem(
    benchmark: TurnBenchmark, study: Study, conditions: Conditions, item: str, first: Sitting
) -> str | None:
    again = trace_of(benchmark, study, conditions, item, first.accepted)
    if again == first.trace:
        return None
    if again[0] != first.trace[0]:
        return f"Its start differs from one time to the next, so no run could be resumed; {SAME_EVERY_TIME}."
    if trace_of(benchmark, study, conditions, item, first.with_refusals) == first.trace:
        return (
            "A refused command changes what comes later, so no run could be resumed; raise RefusedError "
            "before you change anything, or answer with `Reply(ok=False, error=...)`, which takes a step."
        )
    return f"The same commands bring other replies, so no run could be resumed; {SAME_EVERY_TIME}."


def _summary(item: str, sitting: Sitting) -> Finding:
    refused = counted(len(sitting.sent) - len(sitting.accepted), "refusal")
    played = f"{counted(len(sitting.accepted), 'step')} and {refused}"
    if sitting.result is None:
        advice = "To check a result too, give the commands that finish the first item."
        return Finding("note", _SUBJECT, f"Item {item} had not ended after {played}. {advice}")
    return Finding("ok", _SUBJECT, f"Item {item} ended after {played}, and repeats exactly.")
