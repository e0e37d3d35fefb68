"""Playing an Inspect sample with no study around it."""

from contextlib import closing, contextmanager
from typing import Any

from humanbase.benchmark.run_data import Result
from humanbase.inspect.environment import InspectEnvironment
from humanbase.models.events import ModelReply


class Scores(Result):
    values: dict[str, Any]


def no_role(request):
    raise AssertionError(f"The role {request.role} was asked.")


def answering(text, requests):
    """An `ask` that notes each request."""

    def ask(request):
        requests.append(request)
        return ModelReply(text=text)

    return ask


@contextmanager
def playing(spec, item, ask=no_role, **options):
    """A started environment, with its first reply as `opening`."""
    environment = InspectEnvironment(spec, item, ask, lambda values: Scores(values=values), **options)
    with closing(environment):
        environment.opening = environment.start()
        yield environment


def words(environment, text):
    return environment.step({"command": environment.text_command, "text": text})


def heard(reply):
    return [(said.speaker, said.text) for said in reply.messages]
