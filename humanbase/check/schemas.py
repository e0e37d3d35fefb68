"""The schemas of an environment's commands: what is wrong with them, and random commands that fit them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import ceil, floor
from random import Random
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from humanbase.turns.commands import checked_command
from humanbase.turns.environment import RefusedError
from sessions.record.values import Json

# What models' providers allow as a tool's name.
_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_DEEPEST, _TRIES, _USUAL_SPAN = 6, 20, 100


def schema_problems(commands: object) -> Iterator[str]:
    if not isinstance(commands, Mapping):
        yield "`commands` is no dict; give each command's JSON schema under its name."
        return
    for name, schema in commands.items():
        if not (isinstance(name, str) and _NAME.fullmatch(name)):
            yield f"No model can call {name!r}; name it with up to 64 letters, digits, _ and -."
        yield from (f"The command {name!r} {problem}." for problem in _problems(schema))


def text_command_problems(name: str | None, commands: Mapping[str, Json]) -> Iterator[str]:
    if name is not None and set(commands.get(name, {}).get("properties", ())) != {"text"}:
        yield f"`text_command` is {name!r}; make that a command whose one argument is `text`."


def _problems(schema: Any) -> Iterator[str]:
    try:
        json.dumps(schema, allow_nan=False)
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        yield f"has no valid JSON schema ({error.message[:200]}); correct it at {error.json_path}"
        return
    except (TypeError, ValueError) as error:
        yield f"has a schema that is not JSON ({error}); use only dicts, lists, texts and numbers"
        return
    if not isinstance(schema, dict) or schema.get("type") != "object":
        yield 'must take named arguments; give it "type": "object", with each under "properties"'
        return
    properties = schema.get("properties", {})
    if not schema.get("description"):
        yield 'does not tell players what it does; give it a "description"'
    if "command" in properties:
        yield "has an argument named `command`, which is the key of its own name; rename the argument"
    for name in sorted(set(schema.get("required", ())) - set(properties)):
        yield f'requires {name!r}, for which a form would have no field; add it to "properties"'
    for reference in _references(schema):
        if _target(schema, reference) is None:
            yield f'refers to {reference!r}, which is not in its schema; put that under its own "$defs"'


def _references(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        yield from filter(None, [schema.get("$ref")])
        for part in DRAFT202012.subresources_of(schema):
            yield from _references(part)


def _target(root: Json, reference: str) -> Any:
    with suppress(Unresolvable):
        return Registry().resolver_with_root(DRAFT202012.create_resource(root)).lookup(reference).contents
    return None


def random_command(commands: Mapping[str, Json], words: Sequence[str], random: Random) -> Json | None:
    """One that fits its schema, if a few tries find one. Its texts are taken from `words`."""
    for _ in range(_TRIES if commands else 0):
        name = random.choice(list(commands))
        arguments = _Guesser(commands[name], words, random).value(commands[name], 0)
        with suppress(RefusedError):
            return checked_command(
                {"command": name, **arguments} if isinstance(arguments, dict) else None, commands
            )
    return None


class _Guesser:
    def __init__(self, root: Json, words: Sequence[str], random: Random) -> None:
        self._root, self._words, self._random = root, words, random

    def value(self, schema: Any, depth: int) -> Any:
        if not isinstance(schema, dict) or depth > _DEEPEST:
            return None
        choose = self._random.choice
        if "$ref" in schema:
            return self.value(_target(self._root, schema["$ref"]), depth + 1)
        if "const" in schema:
            return schema["const"]
        if listed := schema.get("enum") or schema.get("examples"):
            return choose(listed)
        options = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
        if options and "properties" not in schema:
            return self.value(choose(options), depth + 1)
        kinds = schema.get("type", "object" if "properties" in schema else "string")
        return self._of_kind(choose(kinds) if isinstance(kinds, list) else kinds, schema, depth + 1)

    def _of_kind(self, kind: str, schema: Json, depth: int) -> Any:
        random = self._random
        match kind:
            case "object":
                parts, required = schema.get("properties", {}), schema.get("required", ())
                chosen = [name for name in parts if name in required or random.random() < 0.5]
                return {name: self.value(parts[name], depth) for name in chosen}
            case "array":
                first, size = schema.get("prefixItems", []), schema.get("minItems", 0) + random.randrange(3)
                rows = [*first, *[schema.get("items", {})] * (size - len(first))]
                return [self.value(row, depth) for row in rows[: schema.get("maxItems")]]
            case "integer" | "number":
                high = schema.get("maximum", schema.get("exclusiveMaximum"))
                low = schema.get("minimum", schema.get("exclusiveMinimum", min(0, (high or 0) - 1)))
                # Small numbers are the likeliest to be accepted, and the ends to show a fault.
                ends = [low, *([] if high is None else [high])]
                anywhere = random.uniform(low, low + _USUAL_SPAN if high is None else high)
                value = random.choice([*ends, ceil(low) + random.randrange(3), anywhere])
                return floor(value) if kind == "integer" else value
            case "boolean":
                return random.random() < 0.5
            case "string":
                return random.choice(self._words)
        return None
