"""What import-linter does not check: circles, a benchmark's name, untyped data, and rules made of wording."""

import ast
import re
from graphlib import TopologicalSorter

import grimp

from tests.support import ROOT

MAY_NAME_ONE = ("humanbase/cfo", "humanbase/web", "humanbase/cli", "humanbase/demo")
# Stored studies have a view and a table of the protocol for each of the first two benchmarks.
RELEASED = ("sessions/record/schema.py", "sessions/protocol/benchmarks.py")
# Other programs' words: providers' errors, and the logs of WebArena's own harness.
READ_OTHERS_WORDS = ("humanbase/models/errors.py", "humanbase/web/imports")
WORDING = re.compile(r"[A-Za-z]{2} [A-Za-z]{2}|^[A-Z][a-z]{2,}:? ?$")


def places(matches, tops=("humanbase",), apart_from=()):
    names = [path.relative_to(ROOT).as_posix() for top in tops for path in (ROOT / top).rglob("*.py")]
    searched = [name for name in names if not name.startswith(apart_from)]
    assert len(searched) > 50
    return [
        f"{name}:{node.lineno}"
        for name in searched
        for node in ast.walk(ast.parse((ROOT / name).read_text(encoding="utf-8")))
        if matches(node)
    ]


def texts(*nodes):
    """The literal texts among these, and in the tuples and sets among them."""
    parts = [part for node in nodes for part in getattr(node, "elts", [node])]
    return [part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)]


def names_a_benchmark(node):
    return getattr(node, "value", None) in ("cfo", "web") or getattr(node, "attr", None) in ("cfo", "web")


def reads_stored_json_by_key(node):
    match node:
        case ast.Subscript(ast.Attribute(attr=holder), key) | ast.Call(
            ast.Attribute(ast.Attribute(attr=holder), "get"), [key, *_]
        ):
            return holder in ("data", "reply", "result", "provenance") and bool(texts(key))
    return False


def goes_by_wording(node):
    match node:
        case ast.Compare(left, _, others):
            return any(map(WORDING.search, texts(left, *others)))
        case ast.MatchValue(text) | ast.Call(
            ast.Attribute(attr="startswith" | "endswith" | "removeprefix" | "partition" | "replace"),
            [text, *_],
        ):
            return any(map(WORDING.search, texts(text)))
    return False


def test_shared_code_names_no_benchmark():
    assert places(names_a_benchmark, ("humanbase", "sessions"), (*MAY_NAME_ONE, *RELEASED)) == []


def test_the_application_reads_results_provenance_and_events_through_typed_models():
    assert reads_stored_json_by_key(ast.parse('run.result.get("grade")', mode="eval").body)
    assert places(reads_stored_json_by_key) == []


def test_the_application_never_goes_by_its_own_wording():
    assert goes_by_wording(ast.parse('stage in ("released", "screened out")', mode="eval").body)
    assert places(goes_by_wording, apart_from=READ_OTHERS_WORDS) == []


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("humanbase", "sessions", "sim_core", "web_tasks", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}
    # A circle raises an error that names its files.
    assert len(list(TopologicalSorter(imports).static_order())) > 300
