"""Reading a JSON schema: what it refers to, the kinds of value that it allows, and its words.

A part that makes no sense allows any value.
"""

import json
import re
from typing import Any
from urllib.parse import unquote

from humanbase.turns.reading.lines import plain_name
from sessions.record.values import Json

KINDS = {
    "string": "Text",
    "number": "Number",
    "boolean": "Yes or no",
    "array": "List",
    "object": "Names and values",
    "null": "Nothing",
}
_LABELS = KINDS | {"integer": "Whole number"}
_IMPLIED = {"properties": "object", "items": "array", "prefixItems": "array", "pattern": "string"}
_MOST_REFERENCES = 12


def resolve(root: Json, schema: object, budget: int = _MOST_REFERENCES) -> Json:
    """With what it refers to, and with all that it must also fit."""
    if not isinstance(schema, dict) or budget <= 0:
        return {}
    own = {key: value for key, value in schema.items() if key not in ("$ref", "allOf")}
    merged: Json = {}
    if isinstance(reference := schema.get("$ref"), str):
        merged = resolve(root, _target(root, reference), budget - 1)
    for part in list_at(schema, "allOf"):
        merged = _merged(merged, resolve(root, part, budget // 2))
    return _merged(merged, own)


def _target(root: Json, reference: str) -> object:
    found: Any = root if reference == "#" or reference.startswith("#/") else None
    for step in unquote(reference).split("/")[1:]:
        if isinstance(found, list):
            found = {str(at): part for at, part in enumerate(found)}
        found = found.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(found, dict) else None
    return found


def kinds_of(root: Json, schema: Json, budget: int = 3) -> list[Json]:
    """The schemas of which the value must fit one. Each has a single type, or lists its values."""
    own = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf")}
    if budget and (options := list_at(schema, "anyOf") or list_at(schema, "oneOf")):
        shared = {key: value for key, value in own.items() if key not in ("title", "description")}
        merged = [_merged(shared, resolve(root, option)) for option in options]
        return _simplified(
            _unique([kind for option in _unique(merged) for kind in kinds_of(root, option, budget - 1)])
        )
    if "const" in own:
        return [own | {"enum": [own["const"]]}]
    if list_at(own, "enum"):
        return [own]
    named = list_at(own, "type") or [own.get("type")]
    types = [name for name in named if isinstance(name, str) and name in _LABELS]
    types = types or [name for key, name in _IMPLIED.items() if key in own][:1] or list(KINDS)
    return [own | {"type": name} for name in types]


def _merged(first: Json, second: Json) -> Json:
    merged = first | second
    if "properties" in first and "properties" in second:
        ours, theirs = dict_at(first, "properties"), dict_at(second, "properties")
        both = {name: {"allOf": [ours[name], theirs[name]]} for name in ours.keys() & theirs.keys()}
        merged["properties"] = ours | theirs | both
    if "required" in merged:
        merged["required"] = list_at(first, "required") + list_at(second, "required")
    return merged


def _unique(schemas: list[Json]) -> list[Json]:
    return [schema for at, schema in enumerate(schemas) if schema not in schemas[:at]]


def _simplified(kinds: list[Json]) -> list[Json]:
    """Lists of values become one choice. Beside named fields, a group with no names adds nothing."""
    if len(kinds) > 1 and all(list_at(kind, "enum") for kind in kinds):
        about = [f"{in_words(kind['enum'][0])}: {words}" for kind in kinds if (words := _about(kind))]
        return [
            {"enum": [value for kind in kinds for value in kind["enum"]], "description": "\n".join(about)}
        ]
    if any(dict_at(kind, "properties") for kind in kinds):
        return [kind for kind in kinds if kind.get("type") != "object" or dict_at(kind, "properties")]
    return kinds


def _about(schema: Json) -> str:
    return text_at(schema, "description") or text_at(schema, "title")


def kind_label(kind: Json) -> str:
    if title := text_at(kind, "title") if dict_at(kind, "properties") else "":
        return plain_name(title)
    if names := list_at(kind, "required") or list(dict_at(kind, "properties")):
        return ", ".join(plain_name(str(name)) for name in names)
    if options := list_at(kind, "enum"):
        return " / ".join(map(in_words, options))
    return _LABELS[kind["type"]]


def help_for(schema: Json) -> str:
    notes = [_flowing(text_at(schema, "description"))]
    limits = {
        "minimum": "At least {}.",
        "exclusiveMinimum": "More than {}.",
        "maximum": "At most {}.",
        "exclusiveMaximum": "Less than {}.",
        "minLength": "At least {} characters.",
        "maxLength": "At most {} characters.",
        "minItems": "At least {} rows.",
        "maxItems": "At most {} rows.",
        "format": "Format: {}.",
        "pattern": "Pattern: {}",
        "default": "If left empty: {}.",
    }
    given = {key: schema[key] for key in limits if schema.get(key) not in (None, "", "{}", [], {})}
    notes += [limits[key].format(in_words(value)) for key, value in given.items()]
    if examples := list_at(schema, "examples"):
        notes.append(f"For example: {', '.join(map(in_words, examples))}.")
    return " ".join(filter(None, notes))


def _flowing(description: str) -> str:
    """Without the line breaks that only kept a docstring narrow."""
    return re.sub(r"(?<=[^\n:])\n[ \t]*(?![\s*-]|\d+\.)", " ", description.strip())


def description_of(schema: Json) -> str:
    return _flowing(text_at(schema, "description"))


def in_words(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if value is None or value == "":
        return "Nothing" if value is None else "(empty)"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def text_at(schema: Json, key: str) -> str:
    return value if isinstance(value := schema.get(key), str) else ""


def list_at(schema: Json, key: str) -> list[Any]:
    return value if isinstance(value := schema.get(key), list) else []


def dict_at(schema: Json, key: str) -> Json:
    return value if isinstance(value := schema.get(key), dict) else {}


def count_at(schema: Json, key: str) -> int | None:
    return value if isinstance(value := schema.get(key), int) else None
