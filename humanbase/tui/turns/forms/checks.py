"""Reading a form, and saying at each field what is wrong with it."""

from collections.abc import Iterator
from contextlib import suppress

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from referencing import Registry

from humanbase.tui.turns.forms.fields import EMPTY, Field
from sessions.record.values import Json

_PROBLEMS = {
    "minimum": "Write {} or more.",
    "maximum": "Write {} or less.",
    "exclusiveMinimum": "Write more than {}.",
    "exclusiveMaximum": "Write less than {}.",
    "multipleOf": "Write a multiple of {}.",
    "minLength": "This is too short: the least number of characters is {}.",
    "maxLength": "This is too long: the greatest number of characters is {}.",
    "pattern": "This is not written in the form that is asked for.",
    "minItems": "Fill in more rows: the least number is {}.",
    "maxItems": "Remove some rows: the greatest number is {}.",
    "uniqueItems": "Two rows are the same. Remove one.",
    "minProperties": "Fill in more of this: the least number of values is {}.",
    "maxProperties": "Leave some of this empty: the greatest number of values is {}.",
    "additionalProperties": "One of these names is not allowed here.",
    "required": "Something that is needed here is still empty.",
    "dependentRequired": "Something that is needed here is still empty.",
    "type": "This kind of value is not allowed here.",
}
_OTHERWISE = "This is not allowed here. Check it against its description."


def read_form(form: Field, schema: Json, *, may_be_empty: bool = False) -> Json | None:
    """The command's arguments, or None if any field now has a `problem`."""
    arguments: Json = form.read()
    for part in form.walk():
        if may_be_empty and part.problem == EMPTY:
            part.problem = ""
    if not _has_problem(form):
        for error in _errors(arguments, schema):
            _note(form, error)
    return None if _has_problem(form) else arguments


def _has_problem(form: Field) -> bool:
    return any(part.problem for part in form.walk())


def _errors(arguments: Json, schema: Json) -> Iterator[ValidationError]:
    # The empty registry fetches nothing. What a broken schema allows is for the run to decide.
    with suppress(Exception):
        for error in Draft202012Validator(schema, registry=Registry()).iter_errors(arguments):
            yield best_match([error]) or error


def _note(form: Field, error: ValidationError) -> None:
    at = form
    for key in error.absolute_path:
        if (part := at.part_for(key)) is None:
            break
        at = part
    if (
        error.validator == "required"
        and isinstance(error.validator_value, list)
        and isinstance(error.instance, dict)
    ):
        absent = (name for name in error.validator_value if name not in error.instance)
        if empty := next(filter(None, map(at.part_for, absent)), None):
            empty.problem = "Fill this in."
            return
    at.problem = at.problem or _PROBLEMS.get(str(error.validator), _OTHERWISE).format(error.validator_value)
