"""The fields that a command's schema asks for."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from humanbase.tui.turns.forms.fields import ChoiceField, Field, TextField
from humanbase.tui.turns.forms.groups import EitherField, GroupField, JsonTextField, ListField, PairField
from humanbase.tui.turns.forms.schemas import (
    KINDS,
    count_at,
    dict_at,
    help_for,
    in_words,
    kind_label,
    kinds_of,
    list_at,
    resolve,
    text_at,
)
from humanbase.turns.reading.lines import plain_name
from sessions.record.values import Json

_LONG_NAMES = {"body", "code", "content", "message", "script", "summary", "text"}
_SAYS_JSON = re.compile(r"\bJSON[- ](string|encoded|object)", re.IGNORECASE)
_QUOTED = re.compile(r"(?<!\w)['\"]([^'\"\s]{1,60})['\"]")
# Deeper groups and rows are made only when the person asks, since a schema may refer to itself.
_OPEN_DEPTH = 4
_MOST_FIRST_ROWS = 5


def form_for(schema: Json) -> Field:
    maker = _Maker(schema)
    # A command's arguments are always named, and only those that it lists are allowed.
    return maker.field({"additionalProperties": False, **schema, "type": "object", "description": ""})


@dataclass(frozen=True)
class _Maker:
    root: Json
    depth: int = 0
    # The properties of the groups around this field.
    within: tuple[Json, ...] = ()

    def field(self, schema: object, name: str = "", *, required: bool = True, as_row: bool = False) -> Field:
        resolved = resolve(self.root, schema)
        kinds = kinds_of(self.root, resolved)
        nullable = any(kind.get("type") == "null" for kind in kinds)
        # Left empty, the field must mean nothing, or else nothing must be one of its choices.
        if len(kinds) < len(KINDS) and not as_row and (required or resolved.get("default") is None):
            kinds = [kind for kind in kinds if kind.get("type") != "null"] or kinds
        else:
            nullable = False
        is_open = required and not nullable and self.depth <= _OPEN_DEPTH
        made = self._single(kinds[0], name, is_open) if len(kinds) == 1 else self._either(kinds, name)
        made.name, made.required, made.nullable = name, required, nullable
        title = text_at(resolved, "title")
        made.label = title if " " in title and name else plain_name(name)
        made.help = help_for(kinds[0] | resolved if len(kinds) == 1 else resolved)
        if isinstance(made, JsonTextField):
            made.help = f"{made.help}\nGive a name and a value in each row. No brackets are needed.".strip()
        return made

    def _either(self, kinds: list[Json], name: str, made: Callable[..., Field] = EitherField) -> Field:
        types = [kind.get("type") for kind in kinds]
        return made(
            labels=[kind_label(kind) for kind in kinds],
            make_kind=lambda at: self._kind(kinds[at], name),
            is_ambiguous=types[0] == "string" and any(t in types for t in ("number", "integer", "boolean")),
        )

    def _kind(self, kind: Json, name: str) -> Field:
        made = self._single(kind, name, is_open=self.depth <= _OPEN_DEPTH)
        made.name = name
        made.help = text_at(kind, "description") if len(dict_at(kind, "properties")) else ""
        return made

    def _single(self, schema: Json, name: str, is_open: bool) -> Field:
        kind, inner = schema.get("type"), replace(self, depth=self.depth + 1)
        if options := list_at(schema, "enum"):
            return ChoiceField(options=options, labels=[in_words(option) for option in options])
        match kind:
            case "boolean":
                return ChoiceField(options=[True, False], labels=["Yes", "No"])
            case "null":
                return ChoiceField(options=[None], labels=[in_words(None)], chosen=0)
            case "array":
                return inner._list_field(schema, name, is_open)
            case "object":
                named = dict_at(schema, "properties")
                is_again = bool(named) and named in self.within
                return replace(inner, within=(*self.within, named))._group(schema, is_open and not is_again)
            case "number" | "integer":
                return TextField(kind=kind)
        if _holds_json(schema):
            content = resolve(self.root, schema.get("contentSchema")) | {"type": "object"}
            return self._either([content, {"type": "array"}, {"type": "string"}], name, JsonTextField)
        examples = _QUOTED.findall(text_at(schema, "description"))
        return TextField(is_long=name in _LONG_NAMES, examples=examples)

    def _list_field(self, schema: Json, name: str, is_open: bool) -> ListField:
        first = list_at(schema, "prefixItems") or list_at(schema, "items")
        rest = schema.get("items")
        # The list's own help often gives examples of a row.
        examples = _QUOTED.findall(text_at(schema, "description"))

        def make_row(at: int) -> Field:
            row = self.field(first[at] if at < len(first) else rest, name, as_row=True)
            row.label = ""
            if isinstance(row, TextField):
                row.examples = row.examples or examples
            return row

        most = len(first) if rest is False else count_at(schema, "maxItems")
        made = ListField(make_row=make_row, least=count_at(schema, "minItems") or 0, most=most)
        for _ in range(min(max(1, made.least), _MOST_FIRST_ROWS) if is_open and most != 0 else 0):
            made.add()
        return made

    def _group(self, schema: Json, is_open: bool) -> GroupField:
        required = [name for name in list_at(schema, "required") if isinstance(name, str)]
        conditional = [schema.get("then"), schema.get("else"), *dict_at(schema, "dependentSchemas").values()]
        properties = dict(dict_at(schema, "properties"))
        for source in (
            dict.fromkeys(required),
            *(dict_at(resolve(self.root, c), "properties") for c in conditional),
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
        if others is not False or dict_at(schema, "patternProperties"):
            made.more = ListField(make_row=partial(self._pair, others), required=False)
            if not properties and is_open:
                made.more.add()
        if is_open:
            made.open()
        return made

    def _pair(self, schema: object, _: int) -> Field:
        value = replace(self, depth=self.depth + 1).field(schema, "value", as_row=True)
        return PairField(value=value)


def _holds_json(schema: Json) -> bool:
    said = schema.get("contentMediaType") == "application/json" or schema.get("default") == "{}"
    return said or bool(_SAYS_JSON.search(text_at(schema, "description")))
