"""The practice suite's ledger and tasks."""

import json
from pathlib import Path

PRACTICE_SITE = "practice"

_HERE = Path(__file__).parent


def ledger_text() -> str:
    return (_HERE / "ledger.beancount").read_text(encoding="utf-8")


def task_data() -> object:
    return json.loads((_HERE / "tasks.json").read_bytes())
