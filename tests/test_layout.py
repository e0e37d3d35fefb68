"""What import-linter cannot see: a benchmark's name in a string."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
MAY_NAME_ONE = ("humanbase/cfo", "humanbase/web", "humanbase/cli", "humanbase/demo")
# The first step of the schema is released, and it makes a view for each of the first two benchmarks.
RELEASED = "sessions/schema.py"


def test_shared_code_names_no_benchmark():
    files = [
        path.relative_to(ROOT).as_posix()
        for top in ("humanbase", "sessions")
        for path in (ROOT / top).rglob("*.py")
    ]
    shared = [name for name in files if not name.startswith((*MAY_NAME_ONE, RELEASED))]
    assert len(shared) > 50
    naming = [
        f"{name}:{node.lineno}"
        for name in shared
        for node in ast.walk(ast.parse((ROOT / name).read_text(encoding="utf-8")))
        if getattr(node, "value", None) in ("cfo", "web")
        or (isinstance(node, ast.Attribute) and node.attr in ("cfo", "web"))
    ]
    assert naming == []
