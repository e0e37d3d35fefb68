"""The tests' own environment with Inspect. `scripts/test` runs this to make it."""

import sys
from pathlib import Path

from humanbase.inspect.python import made_environment

FOLDER = Path(sys.prefix) / "inspect"
PYTHON = FOLDER / "bin" / "python"
TASKS = Path(__file__).with_name("inspect_tasks")

if __name__ == "__main__":
    made_environment(FOLDER)
