"""The CFO simulation as an Inspect task. Each sample is a seed, and its run is recorded in a study.

It runs in Inspect's own environment, and plays through `humanbase stdio`.
"""

import asyncio
import json
from asyncio.subprocess import PIPE, Process
from collections import defaultdict
from pathlib import Path
from typing import Any

from inspect_ai import Task, task
from inspect_ai.agent import AgentState, as_solver, react
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolParams

Json = dict[str, Any]
SILENT_REPLIES = 4
MESSAGE_LIMIT = 3_000
LONGEST_LINE = 2**24


class Game:
    """One run. humanbase saves each command before it answers."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._one_at_a_time = asyncio.Lock()
        self.observation: Json = {}

    async def read(self) -> Json:
        line = await self._process.stdout.readline()
        if not line:
            raise RuntimeError((await self._process.stderr.read()).decode().strip() or "humanbase stopped.")
        reply = json.loads(line)
        self.observation = reply["observation"]
        return reply

    async def send(self, command: Json) -> Json:
        async def exchange() -> Json:
            async with self._one_at_a_time:
                self._process.stdin.write(json.dumps(command).encode() + b"\n")
                return await self.read()

        # A time limit must not part a command from its reply.
        return await asyncio.shield(exchange())

    def tool(self, name: str, schema: Json) -> Tool:
        async def execute(**kwargs: Any) -> str:
            reply = await self.send({**kwargs, "command": name})
            if not reply["ok"]:
                raise ToolError(reply["error"])
            return json.dumps(reply)

        parameters = ToolParams(
            properties={key: field for key, field in schema["properties"].items() if key != "command"},
            required=[key for key in schema["required"] if key != "command"],
        )
        return ToolDef(execute, name, schema["description"], parameters, parallel=False).as_tool()

    async def close(self) -> None:
        self._process.stdin.close()
        await self._process.wait()


# By sample. A process cannot go into Inspect's store, which is written to the log.
_games: dict[str, Game] = {}
# A player has only one open run of a seed, so a seed's epochs take turns.
_seeds: dict[tuple[str, object], asyncio.Lock] = defaultdict(asyncio.Lock)


@solver
def open_game(command: list[str], player: str | None, trials: int) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        name, seed = player or f"{state.model} in Inspect", state.sample_id
        options = [f"--player={name}", f"--seed={seed}", f"--trials={max(trials, state.epoch)}"]
        await _seeds[str(state.model), seed].acquire()
        try:
            process = await asyncio.create_subprocess_exec(
                *command, *options, stdin=PIPE, stdout=PIPE, stderr=PIPE, limit=LONGEST_LINE
            )
        except BaseException:
            _seeds[str(state.model), seed].release()
            raise
        _games[state.uuid] = game = Game(process)
        opening = await game.read()
        state.user_prompt.text = f"{opening['briefing']}\n\nYou see:\n{json.dumps(game.observation)}"
        state.tools = [game.tool(name, schema) for name, schema in opening["commands"].items()]
        return state

    return solve


async def close_game(state: TaskState) -> None:
    if game := _games.pop(state.uuid, None):
        try:
            await game.close()
        finally:
            _seeds[str(state.model), state.sample_id].release()


@solver
def play() -> Solver:
    """Inspect's own agent. Any solver that uses `state.tools` can take its place."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        game, silent = _games[state.uuid], 0

        async def go_on(agent: AgentState) -> bool | str:
            nonlocal silent
            silent = 0 if agent.output.message.tool_calls else silent + 1
            if game.observation["outcome"] or silent == SILENT_REPLIES:
                return False
            return "The run is not over. Call one of the tools." if silent else True

        agent = react(prompt=None, tools=state.tools, submit=False, on_continue=go_on, truncation="auto")
        return await as_solver(agent)(state, generate)

    return solve


@scorer(metrics={"*": [mean(), stderr()]})
def company() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        game, passed = _games[state.uuid], 0
        # An open run enters no comparison, so an agent that stopped in trouble would look better than it is.
        while not game.observation["outcome"]:
            await game.send({"command": "pass"})
            passed += 1
        outcome = game.observation["outcome"]
        return Score(
            value={key: float(outcome[key]) for key in ("survived", "months_survived", "score", "net_score")},
            metadata={"months_passed_for_the_agent": passed},
        )

    return score


def numbers(seeds: int | str | list[int | str]) -> list[int]:
    """Inspect gives `7` as a number, `1-20` as text, and `3,7-9` as a list."""
    ranges = [str(part).split("-") for part in (seeds if isinstance(seeds, list) else str(seeds).split(","))]
    return list(dict.fromkeys(seed for ends in ranges for seed in range(int(ends[0]), int(ends[-1]) + 1)))


@task
def cfo(
    study: str,
    seeds: int | str | list[int | str] = "1-20",
    scenario: str | None = None,
    player: str | None = None,
    trials: int = 1,
    humanbase: str = "humanbase",
) -> Task:
    """`study` is the folder of the study, and `humanbase` the program that records the runs."""
    # Inspect loads a task in the folder of its file, so a relative path would start there.
    if not (folder := Path(study).expanduser()).is_absolute():
        raise ValueError(f"Give the whole path of the study, not {study!r}.")
    command = [humanbase, "stdio", f"--study={folder}", *([f"--scenario={scenario}"] if scenario else [])]
    return Task(
        dataset=[Sample(id=seed, input=f"Seed {seed}") for seed in numbers(seeds)],
        setup=open_game(command, player, trials),
        solver=play(),
        scorer=company(),
        cleanup=close_game,
        epochs=trials,
        message_limit=MESSAGE_LIMIT,
    )
