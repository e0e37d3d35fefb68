"""Scenarios as TOML: the built-in ones, and a study's own, which changes values in one of them."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

from pydantic import ValidationError

from sim_core.base import first_problem, quoted, suggestion
from sim_core.errors import SimulationError
from sim_core.scenario import Scenario

SCENARIOS = ("standard", "blind", "practice", "shuffled", "crash", "stewardship")
MAX_BYTES = 64_000
# tomllib takes memory by the square of a dotted key's length.
MAX_LINE = 2_000


def load_scenario(name: str | Path) -> Scenario:
    """A built-in scenario by name, or a scenario file in UTF-8."""
    if isinstance(name, str) and name in SCENARIOS:
        return _built_in(name)
    path = Path(name)
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except UnicodeDecodeError:
        raise SimulationError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    except (OSError, ValueError):
        raise unknown_scenario(str(name)) from None
    return parse_scenario(text, path.name)


def unknown_scenario(name: str) -> SimulationError:
    return SimulationError(
        f"There is no scenario {quoted(name)}{suggestion(name, SCENARIOS)}; "
        f"choose one of {', '.join(SCENARIOS)}, or give the path of a scenario file."
    )


def parse_scenario(text: str, file_name: str) -> Scenario:
    """A scenario file's text. It changes `standard`, unless `extends` names another built-in scenario."""
    changes = _read_toml(text, file_name)
    if not changes:
        raise SimulationError(f"{file_name} sets no value; add the ones that should differ from 'standard'.")
    base = changes.pop("extends", "standard")
    if not isinstance(base, str) or base not in SCENARIOS:
        raise SimulationError(f"In {file_name}, 'extends' should be one of {', '.join(SCENARIOS)}.")
    values = _built_in(base).model_dump() | {"name": Path(file_name).stem}
    try:
        return Scenario.model_validate(_merged(values, changes))
    except ValidationError as error:
        raise SimulationError(f"In {file_name}, {first_problem(error)}; correct that key.") from None


@cache
def _built_in(name: str) -> Scenario:
    text = (files("sim_core") / "data" / "scenarios" / f"{name}.toml").read_text(encoding="utf-8")
    if name == "standard":
        return Scenario.model_validate(tomllib.loads(text) | {"name": name})
    return parse_scenario(text, name)


def _read_toml(text: str, file_name: str) -> dict[str, object]:
    if len(text) > MAX_BYTES:
        raise SimulationError(f"{file_name} is over {MAX_BYTES // 1000} kB, too large for a scenario file.")
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for number, line in enumerate(lines, start=1):
        if len(line) > MAX_LINE:
            raise SimulationError(
                f"Line {number} of {file_name} is over {MAX_LINE:,} characters long; shorten it."
            )
    try:
        return tomllib.loads("\n".join(lines))
    except RecursionError:
        raise SimulationError(f"{file_name} is nested too deeply; flatten it.") from None
    except tomllib.TOMLDecodeError as error:
        raise SimulationError(
            f"{file_name} is not valid TOML: {error}; write numbers as 15000000 or 0.5, "
            "and text in straight quotes."
        ) from None


def _merged(base: Mapping[str, object], changes: Mapping[str, object]) -> dict[str, object]:
    merged = dict(base)
    for key, value in changes.items():
        old = merged.get(key)
        merged[key] = _merged(old, value) if isinstance(old, dict) and isinstance(value, dict) else value
    return merged
