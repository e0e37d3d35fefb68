"""Say what differs between two sets of conditions, which is why their runs do not pool."""

import json
from collections.abc import Iterator

from humanbase.formats import listed
from sessions.runs import Conditions

_WHOLE = {
    "market": "the market series",
    "briefing": "the briefing",
    "tasks": "the task data",
    "ledger": "the practice site's ledger",
    "scenario.growth.surges": "the surges",
    "scenario.crash": "the crash",
}
# The terms repeat values of the scenario.
_DERIVED = "terms"


def what_differs(these: Conditions, those: Conditions) -> str:
    return listed(list(_differences("", these.data, those.data)), most=6)


def _differences(path: str, here: object, there: object) -> Iterator[str]:
    if here == there or path == _DERIVED:
        return
    if path in _WHOLE:
        yield _WHOLE[path]
    elif isinstance(here, dict) and isinstance(there, dict):
        for key in here | there:
            yield from _differences(f"{path}.{key}" if path else key, here.get(key), there.get(key))
    elif isinstance(here, dict | list) or isinstance(there, dict | list):
        yield path
    else:
        yield f"{path} ({json.dumps(here, ensure_ascii=False)}, not {json.dumps(there, ensure_ascii=False)})"
