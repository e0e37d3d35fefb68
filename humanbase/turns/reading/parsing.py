"""Finding the data in a tool's text, which is often JSON, or what Python prints for an object."""

import ast
import json
import re
import warnings
from dataclasses import dataclass
from typing import TypeAlias


@dataclass
class Group:
    """Unlike a dict, it keeps a name that is given twice. `kind` is the class that Python printed."""

    entries: list[tuple[str, "Data"]]
    kind: str = ""


# A number is kept as it was written.
Data: TypeAlias = "str | bool | Group | list[Data] | None"
_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_PYTHON_START = re.compile(r"[\[{(]|[A-Za-z_]\w*[(=]")
_ENUM = re.compile(rf"{_STRING}|<[\w.]+: ({_STRING}|-?\d+)>")
# Pydantic prints `a=1 b='x'`.
_GAP_BEFORE_NAME = re.compile(rf"{_STRING}|(?<![,(]) (?=[A-Za-z_]\w*=)")
_COMMENT = re.compile(rf"{_STRING}|(#)")
_LONGEST_PYTHON = 200_000


def from_json(value: object) -> Data:
    if isinstance(value, dict):
        return Group([(str(name), from_json(part)) for name, part in value.items()])
    if isinstance(value, list | tuple):
        return [from_json(part) for part in value]
    return value if value is None or isinstance(value, bool) else str(value)


def data_in(text: str) -> Group | list[Data] | None:
    """None unless the whole text is a list or a group."""
    text = text.strip()
    if not _PYTHON_START.match(text):
        return None
    for read in (_from_json_text, _from_python):
        try:
            data = read(text)
        except (ValueError, SyntaxError, RecursionError, MemoryError):
            continue
        return data if isinstance(data, Group | list) else None
    return None


def _from_json_text(text: str) -> Data:
    data: Data = json.loads(text, object_pairs_hook=Group, parse_float=str, parse_int=str, parse_constant=str)
    return data


def _from_python(text: str) -> Data:
    if len(text) > _LONGEST_PYTHON or any(found[2] for found in _COMMENT.finditer(text)):
        raise ValueError
    text = _ENUM.sub(lambda found: found[1] or found[2], text)
    if re.match(r"\w+=", text):
        text = "dict({})".format(_GAP_BEFORE_NAME.sub(lambda found: found[1] or ", ", text))
    with warnings.catch_warnings(action="ignore"):
        return _from_node(ast.parse(text, mode="eval").body)


def _from_node(node: ast.expr | None) -> Data:
    match node:
        case ast.Constant(value):
            return from_json(value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float())):
            return ast.unparse(node)
        case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
            return [_from_node(part) for part in parts]
        case ast.Dict(names, parts):
            return Group([(_name(name), _from_node(part)) for name, part in zip(names, parts, strict=True)])
        case ast.Call(ast.Name(kind), [], [_, *_] as named):
            entries = [(each.arg or "", _from_node(each.value)) for each in named]
            return Group(entries, "" if kind == "dict" else kind)
        case ast.Call():
            return _date(node) or ast.unparse(node)
    raise ValueError


def _name(node: ast.expr | None) -> str:
    if node is None:
        raise ValueError
    return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)


def _date(call: ast.Call) -> str | None:
    numbers = [part.value for part in call.args if isinstance(part, ast.Constant)]
    is_plain = not call.keywords and all(isinstance(number, int) for number in numbers)
    if ast.unparse(call.func) not in ("datetime.date", "datetime.datetime") or not is_plain:
        return None
    if len(numbers) != len(call.args) or len(numbers) not in (3, 5, 6):
        return None
    digits = [f"{number!s:0>2}" for number in numbers]
    return f"{'-'.join(digits[:3])} {':'.join(digits[3:])}".strip()
