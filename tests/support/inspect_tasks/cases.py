"""One task with a sample for each case, so that the tests load Inspect once. It runs in Inspect's Python."""

import asyncio
import datetime
import os
import random
import secrets
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import numpy
from inspect_ai import Task, task
from inspect_ai.agent import as_solver, react
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    ContentImage,
    GenerateConfig,
    get_model,
)
from inspect_ai.scorer import Score, accuracy, choice, includes, model_graded_qa, scorer
from inspect_ai.solver import chain, generate, multiple_choice, prompt_template, solver, use_tools
from inspect_ai.tool import ToolError, ToolFunction, bash, tool, web_search
from inspect_ai.util import message_limit, time_limit, token_limit

SECRET = "Rayleigh scattering"
NAMED = get_model("openai/gpt-4o", base_url="http://127.0.0.1:9")
NOTES = Path(tempfile.gettempdir(), "notes.txt")
CASES = {}
calls = []


def case(name, steps=None, score=None, question="Why is the sky blue?", target=SECRET, **more):
    def add(solve):
        CASES[name] = (Sample(question, target=target, id=name, **more), solve, score or includes())
        return solve

    return add(chain(steps)) if steps else add


@tool
def say():
    async def execute(command: str):
        """Run something.

        Args:
            command: What to run.
        """
        print("Printed: " + SECRET)
        match command:
            case "fail":
                raise ToolError("That did not work.")
            case "crash" | "no disk":
                raise ValueError(SECRET) if command == "crash" else OSError(SECRET)
            case "exit":
                os._exit(1)
            case "picture":
                return ContentImage(image="data:image/png;base64,AAAA")
            case "look up":
                return f"The book says {SECRET}."
            case "variables":
                return repr(dict(os.environ))
            case "spin":
                waiter = [sys.executable, "-c", "import time; time.sleep(600)"]
                subprocess.Popen(waiter, start_new_session=True)
                while True:
                    pass
        return f"Ran {command}."

    return execute


@tool
def chance():
    async def execute():
        """Draw lots."""
        calls.append(1)
        note = Path(tempfile.gettempdir(), "note")
        was_there = note.exists()
        note.touch()
        drawn = [random.random(), random.Random().random(), numpy.random.rand(), uuid.uuid4()]
        drawn += [numpy.random.default_rng().random(), secrets.token_hex(), {*"abcdefgh"}]
        clock = [time.time(), datetime.datetime.now(), datetime.date.today(), time.strftime("%c")]  # noqa: DTZ005, DTZ011
        return repr([len(calls), was_there, drawn, clock])

    return execute


@tool
def ask_customer():
    async def execute():
        """Ask the customer."""
        return (await get_model().generate("You are a customer who hides a wish.")).completion

    return execute


def scoring(score):
    async def run(state, target):
        value = score(target)
        return Score(value=(await value).completion if asyncio.iscoroutine(value) else value)

    return run


async def near(state, target):
    return Score(value=abs(float(state.output.completion) - float(target.text)))


case("tools", [use_tools(say()), generate()])
case("chance", [use_tools(chance()), generate()], model_graded_qa())
case("react", [as_solver(react(tools=[say()], attempts=2))])
case("choice", [multiple_choice()], choice(), target="B", choices=["Paint", SECRET])
case("reading", [generate()], question=f"It is {SECRET}. What is it?")
case("passage", [prompt_template("{text} {prompt}"), generate()], metadata={"text": f"It is {SECRET}."})
case("graded", [generate()], model_graded_qa())
case("graded by name", [generate()], model_graded_qa(model="openai/gpt-4o"))
case("graded by main", [generate()], scoring(lambda target: get_model().generate(target.text)))
case("graded by mock", [generate()], scoring(lambda target: get_model("mockllm/x").generate(target.text)))
case("parts", [generate()], scoring(lambda _: {"right": True, "share": 0.25}))
case("no score", [generate()], scoring(lambda _: float("nan")))
case("no grade", [generate()], model_graded_qa())
case("broken scorer", [generate()], scoring(lambda target: {}[target.text]))
case("number", [generate()], near, target="42")
case("container", [use_tools(bash()), generate()])
case("tool with a model", [use_tools(ask_customer()), generate()])
case(
    "answer in template",
    [prompt_template("{prompt} {answer}"), generate()],
    target="7",
    metadata={"answer": 7},
)


@case("search")
async def search(state, generate):
    state.tools = [web_search("openai")]
    return await generate(state)


@case("forced")
async def forced(state, generate):
    state.tools, state.tool_choice = [say(), chance()], ToolFunction("chance")
    return await generate(state)


@case("roles")
async def roles(state, generate):
    for model in (
        get_model(role="user", config=GenerateConfig(temperature=0.5)),
        get_model(role="critic"),
        NAMED,
    ):
        try:
            state.messages.append(
                ChatMessageUser(content=(await model.generate("A hidden wish.")).completion)
            )
        except BaseException:
            continue
    return await generate(state, cache=True)


@case("rewrites")
async def rewrites(state, generate):
    model = get_model()
    first = [ChatMessageSystem(content="Be brief."), ChatMessageUser(content="One?")]
    answer = (await model.generate([*first, ChatMessageAssistant(content="I think")])).message
    await model.generate([first[0], ChatMessageUser(content="One, reworded?"), answer])
    await model.generate([ChatMessageSystem(content="Be long."), ChatMessageUser(content="Two?")])
    await model.generate(
        [
            first[0],
            first[1],
            ChatMessageAssistant(content="I think"),
            answer,
            ChatMessageUser(content="Three?"),
        ]
    )
    return state


@case("catches")
async def catches(state, generate):
    with suppress(ValueError):
        await get_model().generate_loop(state.messages, [say()])
    state.messages.append(ChatMessageUser(content="Well?"))
    return await generate(state)


@case("at once")
async def at_once(state, generate):
    outputs = await asyncio.gather(*(get_model().generate(f"Question {number}") for number in range(3)))
    state.output.completion = " ".join(output.completion for output in outputs)
    return state


@case("timed")
async def timed(state, generate):
    with time_limit(2):
        await generate(state)
        await asyncio.sleep(0.01)
        return await generate(state)


@case("message limit")
async def few_messages(state, generate):
    with message_limit(3):
        while True:
            await generate(state)


@case("token limit")
async def few_tokens(state, generate):
    with token_limit(100):
        while True:
            await generate(state)


@case("hint")
@case("short hint", target="7")
async def hint(state, generate):
    await generate(state)
    state.messages.append(ChatMessageUser(content=f"No, it is {state.target.text}. Try again."))
    return await generate(state)


@case("feedback", target="3")
async def feedback(state, generate):
    await generate(state)
    if state.target.text not in state.output.completion:
        state.messages.append(ChatMessageUser(content="No. You have 3 more tries."))
    return await generate(state)


@case("both sides")
async def both_sides(state, generate):
    said = "Begin."
    for side in ("You are the customer.", "You are the clerk."):
        talk = [ChatMessageSystem(content=side), ChatMessageUser(content=said)]
        said = (await get_model().generate(talk)).completion
    return state


@case("judge", metadata={"then": "Judge this answer by our hidden rubric."})
@case("game", metadata={"then": "Play the game well. Turn 2."})
async def quoting(state, generate):
    said = ""
    for instructions in ("Play the game well. Turn 1.", state.metadata["then"]):
        talk = [ChatMessageSystem(content=instructions), ChatMessageUser(content=f"Last move: {said}")]
        said = (await get_model().generate(talk)).completion
    return state


@case("copied", metadata={"copy": True})
@case("same rules", metadata={"copy": False})
async def with_a_customer(state, generate):
    told = ChatMessageSystem(content="Take any offer above forty dollars.")
    await get_model(role="user").generate([told, ChatMessageUser(content="Begin.")])
    state.messages.insert(
        0, ChatMessageUser(content=f"Mind: {told.text}") if state.metadata["copy"] else told
    )
    return await generate(state)


@case("forced role")
async def forced_role(state, generate):
    await get_model(role="user").generate("Go.", tools=[say(), chance()], tool_choice=ToolFunction("chance"))
    return await generate(state)


@case("shared file", metadata={"read": True})
@case("log file", metadata={"read": False})
async def keeps_a_file(state, generate):
    with NOTES.open("a") as file:
        file.write("Asked.")
    if state.metadata["read"]:
        NOTES.read_text()
    return await generate(state)


@case("fickle")
async def fickle(state, generate):
    state.user_prompt.text = str(time.perf_counter())
    return await generate(state)


@case("only roles")
async def only_roles(state, generate):
    await get_model(role="user").generate("Go.")
    return state


@case("no turn")
async def no_turn(state, generate):
    return state


@solver
def by_case():
    async def solve(state, generate):
        return await CASES[state.sample_id][1](state, generate)

    return solve


@scorer(metrics=[accuracy()])
def own_score():
    async def score(state, target):
        return await CASES[state.sample_id][2](state, target)

    return score


@scorer(metrics=[accuracy()])
def length():
    async def score(state, target):
        return Score(
            value=float("nan")
            if state.sample_id in ("no score", "no grade")
            else len(state.output.completion)
        )

    return score


@task
def cases():
    return Task(
        [sample for sample, _, _ in CASES.values()],
        solver=by_case(),
        scorer=[own_score(), length()],
        model="openai/gpt-4o",
        model_roles={"critic": "mockllm/model"},
        epochs=3,
        time_limit=1,
        working_limit=2,
        version=2,
    )
