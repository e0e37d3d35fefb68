"""The [inspect] table of a new study, from the console's questions or from `study init`."""

from collections.abc import Mapping
from pathlib import Path

from humanbase.benchmark.interface import Blank, Variant
from humanbase.errors import UserError
from humanbase.inspect.tau2 import PREFIX
from humanbase.models.providers import PROVIDERS
from sessions.record.values import Json

_USUAL_CUSTOMER = "openai/gpt-4.1"
_CUSTOMER = Blank("user", f"The customer's model (default: {_USUAL_CUSTOMER})", "provider/model")
_PYTHON = Blank("python", "A Python that has Inspect (default: one is made, of 700 MB)", ".venv/bin/python")
_DOMAINS = {
    "retail": "Serve the customers of a web shop. tau2-bench, 114 tasks.",
    "airline": "Book, change and cancel flights. tau2-bench, 50 tasks.",
    "telecom": "Talk customers through faults of their phones. tau2-bench, 114 tasks.",
    "banking": "Serve a bank's customers from its knowledge base. tau2-bench, 97 tasks.",
}
VARIANTS = (
    *(
        Variant(domain.title(), about, {"task": PREFIX + domain}, (_CUSTOMER, _PYTHON))
        for domain, about in _DOMAINS.items()
    ),
    Variant(
        "Another task",
        "Any that needs no container, pictures or sound.",
        {},
        (
            Blank("task", "Its registered name, or its file", "inspect_evals/NAME or task.py"),
            Blank("grader", "The model that grades, if it needs one", "provider/model"),
            _PYTHON,
        ),
    ),
)


def table_from(typed: Mapping[str, str]) -> Json:
    """Files stay where they are, beside their data, so their paths are written in full."""
    table: Json = {}
    if "task" in typed:
        file, at, function = typed["task"].strip("\"'").partition("@")
        if not file:
            raise UserError("Type the task's name, or drag its file into this window.")
        table["task"] = (_in_full(file) if file.endswith(".py") else file) + at + function
    if python := typed.get("python", "").strip("\"'"):
        table["python"] = _in_full(python) if Path(python).name != python or Path(python).exists() else python
    models = {"user": "user" in typed and (typed["user"] or _USUAL_CUSTOMER), "grader": typed.get("grader")}
    roles = {role: _model(name) for role, name in models.items() if name}
    return table | ({"roles": roles} if roles else {})


def table_for_task(task: str, python: str | None) -> Json:
    """tau2's tasks may go by their short names, and get the usual customer."""
    domain = task.removeprefix("inspect_evals/").removeprefix("tau2_")
    if task.endswith(f"tau2_{domain}") and domain.isalpha() and domain not in _DOMAINS:
        raise UserError(f"tau2 has no domain {domain!r}; choose tau2_{', tau2_'.join(_DOMAINS)}.")
    typed = {"task": PREFIX + domain, "user": ""} if domain in _DOMAINS else {"task": task}
    return table_from(typed | {"python": python or ""})


def _in_full(name: str) -> str:
    # Not resolved: the Python of a virtual environment is a link to one that lacks its packages.
    if not (path := Path(name).expanduser().absolute()).exists():
        raise UserError(f"There is no {path}; check the name.")
    return str(path)


def _model(name: str) -> Json:
    provider, _, model = map(str.strip, name.partition("/"))
    if provider not in PROVIDERS or not model:
        raise UserError(f"Write {name!r} as provider/model. The providers are {', '.join(PROVIDERS)}.")
    return {"provider": provider, "model": model}
