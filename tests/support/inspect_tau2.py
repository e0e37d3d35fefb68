"""A scripted customer for tau2, and the reference actions of its tasks. It is no model."""

import gzip
import json
from functools import cache

from humanbase.models.events import ModelReply, ToolCall
from tests.support.inspect_environment import PYTHON

GREETING = "Hello, I need some help."
GOODBYE = "Goodbye"
_DO = "Please do this: "


def customer(request):
    """A script for `ModelServer`. It uses a tool of its own when told to, and leaves at a goodbye."""
    last = request["messages"][-1]
    if last["role"] == "tool":
        return f"It says: {last['content']}"
    if len(request["messages"]) <= 2:
        return GREETING
    if last["content"].startswith(_DO):
        return json.loads(last["content"].removeprefix(_DO))
    return "Thank you. ###STOP###" if GOODBYE.lower() in last["content"].lower() else "Yes, go on."


def ask_customer(request):
    """The same customer as an environment's `ask`."""
    answer = customer({"messages": request.messages})
    if isinstance(answer, str):
        return ModelReply(text=answer)
    name = answer.pop("command")
    return ModelReply(tool_calls=[ToolCall(id="", name=name, arguments=json.dumps(answer))])


@cache
def tasks(domain):
    data = next(PYTHON.parents[1].glob("lib/*/site-packages/inspect_evals/tau2/data/domains"))
    path = next(data.glob(f"{domain}*/tasks.json*"))
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return {task["id"]: task["evaluation_criteria"] for task in json.loads(content)}


def reference_commands(domain, item):
    """They end with a goodbye that holds all that the customer has to be told."""
    criteria, commands = tasks(domain)[item], []
    prefix = "banking_" if domain == "banking" else ""
    for action in criteria["actions"]:
        command = {"command": prefix + action["name"], **action["arguments"]}
        if action.get("requestor") == "user":
            command = {"command": "say", "text": _DO + json.dumps(command)}
        commands.append(command)
    words = " ".join([*(criteria.get("communicate_info") or []), GOODBYE])
    return [*commands, {"command": "say", "text": words}]
