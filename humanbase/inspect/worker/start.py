"""Run by its path. The folder becomes a package with a name that no module of a task has."""

import importlib
import os
import sys
import types

if __name__ == "__main__":
    package = sys.modules["humanbase_worker"] = types.ModuleType("humanbase_worker")
    package.__path__ = [sys.path.pop(0)]
    control, lifeline, scratch = sys.argv[1:]
    del sys.argv[1:]
    # The keeper is forked before anything large is imported.
    importlib.import_module("humanbase_worker.keeper").go_on_as_child(int(lifeline), scratch, [int(control)])
    try:
        importlib.import_module("humanbase_worker.server").serve(int(control), scratch)
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
    os._exit(0)
