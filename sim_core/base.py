"""What the simulation's models share: immutability, and errors in plain words."""

from collections.abc import Collection, Iterable
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

_Model = TypeVar("_Model", bound=BaseModel)
_set_values, _set_given, _set_extra, _set_private = (
    vars(BaseModel)[slot].__set__
    for slot in ("__dict__", "__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__")
)


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def unchecked(model: type[_Model], values: dict[str, object]) -> _Model:
    """A model from every one of its fields, in order, for values that the engine has just made itself.

    Replies are built twice a command, and both validating and `model_construct` would double their cost.
    """
    made = object.__new__(model)
    _set_values(made, values)
    _set_given(made, set(values))
    _set_extra(made, None)
    _set_private(made, None)
    return made


def quoted(text: object) -> str:
    """Outside text, short and printable enough to stand in a message."""
    plain = str(text)
    return repr(plain if len(plain) <= 60 else plain[:60] + "…")


def suggestion(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word[:60], list(choices), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""


def no_such(kind: str, name: str, choices: Collection[str]) -> str:
    """The sentence for a name that is not among the choices, without its full stop."""
    return f"There is no {kind} {quoted(name)}{suggestion(name, choices)}; choose one of {', '.join(choices)}"


def first_problem(error: ValidationError) -> str:
    """A validation error as a clause that names the key. A misspelt key comes first, as the likely cause."""
    problem = min(error.errors(include_url=False), key=lambda each: each["type"] != "extra_forbidden")
    key = quoted(".".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"{key} is not a known key"
    if problem["type"] == "missing":
        return f"{key} is missing"
    if problem["type"] == "model_type":
        return f"{key} should be a table of keys"
    message = problem["msg"].removeprefix("Value error, ")
    for subject in ("Input ", "String ", "Tuple ", "List "):
        message = message.removeprefix(subject)
    message = message.replace(" after validation", "").replace("a valid tuple", "a list")
    if not problem["loc"]:
        return message
    return f"{key} {message}" if message.startswith("should") else f"{key} is not usable: {message}"
