"""The protocol and the consent text that a new study starts with."""

import json
from collections.abc import Collection, Sequence
from importlib import resources
from pathlib import Path
from string import Template

from sessions.protocol import benchmarks
from sessions.protocol.protocol import CONSENT_FILE, WIN_SHARE
from sessions.record.values import fingerprint


def _text(name: str) -> str:
    return (resources.files("sessions.protocol") / "starter" / name).read_text(encoding="utf-8")


def starter_consent(names: Collection[str]) -> str:
    """For a study of these benchmarks."""
    return _text(CONSENT_FILE if benchmarks.any_built_in(names) else "plain-consent.md")


def starter_consent_versions() -> set[str]:
    return {fingerprint(starter_consent(names).split()) for names in (benchmarks.built_in(), ())}


def write_starter_files(folder: Path, names: Sequence[str] = ()) -> None:
    """Write a protocol that works as it stands, with its consent text, unless there is a protocol.

    It is for the built-in benchmarks, unless `names` has only others.
    """
    if (folder / "study.toml").exists():
        return
    is_usual = not names or benchmarks.any_built_in(names)
    names = list(benchmarks.built_in()) if is_usual else names
    found = [benchmarks.load(name) for name in names]
    first, *others = [*(outcome.name for each in found for outcome in each.outcomes), WIN_SHARE]
    values = {
        "benchmarks": json.dumps(list(names)),
        # Another benchmark's first outcome may depend on its table.
        "primary_outcome": "primary_outcome" if is_usual else "# primary_outcome",
        "first_outcome": first,
        "other_outcomes": ", ".join(others),
        "tables": "\n".join(each.settings.starter for each in found).strip(),
    }
    if not (folder / CONSENT_FILE).exists():
        (folder / CONSENT_FILE).write_text(starter_consent(names), encoding="utf-8")
    (folder / "study.toml").write_text(
        Template(_text("study.toml")).safe_substitute(values), encoding="utf-8"
    )
