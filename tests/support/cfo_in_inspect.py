"""Run in Inspect's environment: a script in a model's place plays the example task, and prints the scores."""

import json
import sys

from inspect_ai import eval as evaluate
from inspect_ai.model import ModelOutput, ModelUsage, get_model

STEPS = {
    1: ("review_financial_records", {"document": "no_such_paper"}),
    3: ("fund_raising_request", {"type": "equity", "amount": 2e7}),
}


def script(messages, tools, tool_choice, config):
    name, arguments = STEPS.get(len(messages), ("pass", {}))
    output = ModelOutput.for_tool_call("script", name, arguments)
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output


def play(message_limit=None, **more):
    model = get_model("mockllm/script", custom_outputs=script)
    options = {"message_limit": message_limit, "log_dir": logs, "display": "none", "ctl_server": False}
    (log,) = evaluate(task, model=model, task_args=json.loads(arguments) | more, **options)
    if log.error:
        return log.error.message
    return [{"seed": one.id} | one.scores["company"].model_dump() for one in log.samples]


task, logs, arguments = sys.argv[1:]
print(json.dumps([play(seeds=2), play(seeds="3-3", trials=2, message_limit=9), play(seeds=[2])]))
