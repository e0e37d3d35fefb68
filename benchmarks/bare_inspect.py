"""A tau2 retail sample with nothing of humanbase, for `turns` to subtract. It runs in Inspect's Python.

Its argument is the sample's id. It writes a line when the agent's turn comes, and then reads a command.
"""

import json
import os
import sys
import tempfile

import inspect_ai
from inspect_ai.log import _transcript
from inspect_ai.model import ModelAPI, ModelOutput, ModelUsage, get_model, modelapi
from inspect_evals.tau2 import tau2_retail


@modelapi(name="script")
class Script(ModelAPI):
    def __init__(self, model_name, **_):
        super().__init__(model_name)

    async def generate(self, input, tools, tool_choice, config):  # noqa: A002
        if self.model_name == "customer":
            output = ModelOutput.from_content("customer", input[-1].text.upper()[:100])
        else:
            output = self._next_command()
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    def _next_command(self):
        print("turn", flush=True)
        if not (command := json.loads(sys.stdin.readline() or "{}")):
            os._exit(0)
        if (name := command.pop("command")) == "say":
            return ModelOutput.from_content("agent", command["text"])
        return ModelOutput.for_tool_call("agent", name, command)


if __name__ == "__main__":
    # humanbase spares Inspect this work too, and must not get the saving as a credit.
    _transcript.store_events_suspended = lambda: True
    inspect_ai.eval(
        tau2_retail(),
        model=get_model("script/agent"),
        model_roles={"user": get_model("script/customer")},
        sample_id=sys.argv[1],
        display="none",
        ctl_server=False,
        log_dir=tempfile.gettempdir(),
        log_format="json",
        log_samples=False,
        log_realtime=False,
    )
