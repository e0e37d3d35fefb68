"""The fields that a JSON schema asks for. A part that makes no sense takes any value."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import unquote

from humanbase.tui.turns.forms.fields import (
    ChoiceField,
    EitherField,
    Field,
    GroupField,
    JsonTextField,
    ListField,
    PairField,
    TextField,
)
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
_LONG_NAMES = {"body", "code", "content", "message", "script", "summary", "text"}
_SAYS_JSON = re.compile(r"\bJSON[- ](string|encoded|object)", re.IGNORECASE)
_QUOTED = re.compile(r"(?<!\w)['\"]([^'\"\s]{1,60})['\"]")
# Deeper groups and rows are made only when the person asks, since a schema may refer to itself.
_OPEN_DEPTH = 4
_MOST_REFERENCES = 12
_MOST_FIRST_ROWS = 5


def form_for(schema: Json) -> Field:
    maker = _Maker(schema)
    # A command's arguments are always named, and only those that it lists are allowed.
    return maker.field({"additionalProperties": False, **schema, "type": "object", "description": ""})


@dataclass(frozen=True)
class _Maker:
    root: Json
    depth: int = 0

    def field(self, schema: object, name: str = "", *, required: bool = True, as_row: bool = False) -> Field:
        resolved = self._resolved(schema)
        kinds = self._kinds(resolved)
        nullable = any(kind.get("type") == "null" for kind in kinds)
        # Left empty, the field must mean nothing, or else nothing must be one of its choices.
        if len(kinds) < len(KINDS) and not as_row and (required or resolved.get("default") is None):
            kinds = [kind for kind in kinds if kind.get("type") != "null"] or kinds
        else:
            nullable = False
        is_open = required and not nullable and self.depth <= _OPEN_DEPTH
        made = self._single(kinds[0], name, is_open) if len(kinds) == 1 else self._either(kinds, name)
        made.name, made.required, made.nullable = name, required, nullable
        title = _text(resolved, "title")
        made.label = title if " " in title and name else plain_name(name)
        made.help = _help(kinds[0] | resolved if len(kinds) == 1 else resolved)
        return made

    def _resolved(self, schema: object, budget: int = _MOST_REFERENCES) -> Json:
        """With what it refers to, and with all that it must also fit."""
        if not isinstance(schema, dict) or budget <= 0:
            return {}
        own = {key: value for key, value in schema.items() if key not in ("$ref", "allOf")}
        merged: Json = {}
        if isinstance(reference := schema.get("$ref"), str):
            merged = self._resolved(self._target(reference), budget - 1)
        for part in _list(schema, "allOf"):
            merged = _merged(merged, self._resolved(part, budget // 2))
        return _merged(merged, own)

    def _target(self, reference: str) -> object:
        found: Any = self.root if reference == "#" or reference.startswith("#/") else None
        for step in unquote(reference).split("/")[1:]:
            if isinstance(found, list):
                found = {str(at): part for at, part in enumerate(found)}
            found = found.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(found, dict) else None
        return found

    def _kinds(self, schema: Json, budget: int = 3) -> list[Json]:
        """The schemas of which the value must fit one. Each has a single type, or lists its values."""
        own = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf")}
        if budget and (options := _list(schema, "anyOf") or _list(schema, "oneOf")):
            shared = {key: value for key, value in own.items() if key not in ("title", "description")}
            merged = [_merged(shared, self._resolved(option)) for option in options]
            return _simplified([kind for option in merged for kind in self._kinds(option, budget - 1)])
        if "const" in own:
            return [own | {"enum": [own["const"]]}]
        if _list(own, "enum"):
            return [own]
        named = _list(own, "type") or [own.get("type")]
        types = [name for name in named if isinstance(name, str) and name in _LABELS]
        types = types or [name for key, name in _IMPLIED.items() if key in own][:1] or list(KINDS)
        return [own | {"type": name} for name in types]

    def _either(self, kinds: list[Json], name: str, made: Callable[..., Field] = EitherField) -> Field:
        types = [kind.get("type") for kind in kinds]
        return made(
            labels=[_kind_label(kind) for kind in kinds],
            make_kind=lambda at: self._kind(kinds[at], name),
            is_ambiguous=types[0] == "string" and any(t in types for t in ("number", "integer", "boolean")),
        )

    def _kind(self, kind: Json, name: str) -> Field:
        made = self._single(kind, name, is_open=self.depth <= _OPEN_DEPTH)
        made.name = name
        made.help = _text(kind, "description") if len(_dict(kind, "properties")) else ""
        return made

    def _single(self, schema: Json, name: str, is_open: bool) -> Field:
        kind, inner = schema.get("type"), replace(self, depth=self.depth + 1)
        if options := _list(schema, "enum"):
            return ChoiceField(options=options, labels=[_words(option) for option in options])
        match kind:
            case "boolean":
                return ChoiceField(options=[True, False], labels=["Yes", "No"])
            case "null":
                return ChoiceField(options=[None], labels=[_words(None)], chosen=0)
            case "array":
                return inner._list_field(schema, name, is_open)
            case "object":
                return inner._group(schema, is_open)
            case "number" | "integer":
                return TextField(kind=kind)
        if _holds_json(schema):
            content = self._resolved(schema.get("contentSchema")) | {"type": "object"}
            return self._either([content, {"type": "array"}, {"type": "string"}], name, JsonTextField)
        examples = _QUOTED.findall(_text(schema, "description"))
        return TextField(is_long=name in _LONG_NAMES, examples=examples)

    def _list_field(self, schema: Json, name: str, is_open: bool) -> ListField:
        first = _list(schema, "prefixItems") or _list(schema, "items")
        rest = schema.get("items")
        # The list's own help often gives examples of a row.
        examples = _QUOTED.findall(_text(schema, "description"))

        def make_row(at: int) -> Field:
            row = self.field(first[at] if at < len(first) else rest, name, as_row=True)
            row.label = ""
            if isinstance(row, TextField):
                row.examples = row.examples or examples
            return row

        most = len(first) if rest is False else _count(schema, "maxItems")
        made = ListField(make_row=make_row, least=_count(schema, "minItems") or 0, most=most)
        for _ in range(min(max(1, made.least), _MOST_FIRST_ROWS) if is_open and most != 0 else 0):
            made.add()
        return made

    def _group(self, schema: Json, is_open: bool) -> GroupField:
        required = [name for name in _list(schema, "required") if isinstance(name, str)]
        conditional = [schema.get("then"), schema.get("else"), *_dict(schema, "dependentSchemas").values()]
        properties = dict(_dict(schema, "properties"))
        for source in (
            dict.fromkeys(required),
            *(_dict(self._resolved(c), "properties") for c in conditional),
        ):
            properties |= {name: part for name, part in source.items() if name not in properties}
        made = GroupField(
            make_fields=lambda: [
                self.field(part, name, required=name in required)
                for name, part in properties.items()
                if part is not False
            ]
        )
        others = schema.get("additionalProperties", not properties)
        if others is not False or _dict(schema, "patternProperties"):
            made.more = ListField(make_row=partial(self._pair, others), required=False)
            if not properties and is_open:
                made.more.add()
        if is_open:
            made.open()
        return made

    def _pair(self, schema: object, _: int) -> Field:
        value = replace(self, depth=self.depth + 1).field(schema, "value", as_row=True)
        return PairField(value=value)


def _merged(first: Json, second: Json) -> Json:
    merged = first | second
    if "properties" in first and "properties" in second:
        ours, theirs = _dict(first, "properties"), _dict(second, "properties")
        both = {name: {"allOf": [ours[name], theirs[name]]} for name in ours.keys() & theirs.keys()}
        merged["properties"] = ours | theirs | both
    if "required" in merged:
        merged["required"] = _list(first, "required") + _list(second, "required")
    return merged


def _simplified(kinds: list[Json]) -> list[Json]:
    """Lists of values become one choice. Beside named fields, a group with no names adds nothing."""
    if len(kinds) > 1 and all(_list(kind, "enum") for kind in kinds):
        about = [f"{_words(kind['enum'][0])}: {words}" for kind in kinds if (words := _about(kind))]
        return [
            {"enum": [value for kind in kinds for value in kind["enum"]], "description": "\n".join(about)}
        ]
    if any(_dict(kind, "properties") for kind in kinds):
        return [kind for kind in kinds if kind.get("type") != "object" or _dict(kind, "properties")]
    return kinds


def _about(schema: Json) -> str:
    return _text(schema, "description") or _text(schema, "title")


def _kind_label(kind: Json) -> str:
    if title := _text(kind, "title") if _dict(kind, "properties") else "":
        return plain_name(title)
    if names := _list(kind, "required") or list(_dict(kind, "properties")):
        return ", ".join(plain_name(str(name)) for name in names)
    if options := _list(kind, "enum"):
        return " / ".join(map(_words, options))
    return _LABELS[kind["type"]]


def _holds_json(schema: Json) -> bool:
    said = schema.get("contentMediaType") == "application/json" or schema.get("default") == "{}"
    return said or bool(_SAYS_JSON.search(_text(schema, "description")))


def _help(schema: Json) -> str:
    notes = [flowing(_text(schema, "description"))]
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
    notes += [limits[key].format(_words(value)) for key, value in given.items()]
    if examples := _list(schema, "examples"):
        notes.append(f"For example: {', '.join(map(_words, examples))}.")
    return " ".join(filter(None, notes))


def flowing(description: str) -> str:
    """Without the line breaks that only kept a docstring narrow."""
    return re.sub(r"(?<=[^\n:])\n[ \t]*(?![\s*-]|\d+\.)", " ", description.strip())


def description_of(schema: Json) -> str:
    return flowing(_text(schema, "description"))


def _words(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if value is None or value == "":
        return "Nothing" if value is None else "(empty)"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _text(schema: Json, key: str) -> str:
    return value if isinstance(value := schema.get(key), str) else ""


def _list(schema: Json, key: str) -> list[Any]:
    return value if isinstance(value := schema.get(key), list) else []


def _dict(schema: Json, key: str) -> Json:
    return value if isinstance(value := schema.get(key), dict) else {}


def _count(schema: Json, key: str) -> int | None:
    return value if isinstance(value := schema.get(key), int) else None
