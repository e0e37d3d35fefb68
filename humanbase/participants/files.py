"""What a participant's own copy of a study needs besides the record."""

import tomllib
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit

from humanbase.benchmark.interface import find_benchmark, installed_benchmarks
from humanbase.participants.journey import Journey
from sessions import Player, Study, StudyError
from sessions.files.text import read_text
from sessions.people.assignment import assignment_of, parts_of
from sessions.people.consent import has_declined
from sessions.people.person import participants
from sessions.people.places import lacks_place
from sessions.record.values import Json
from sessions.study import PROTOCOL_FILE


def protocol_files(study: Study) -> list[Path]:
    """The protocol and the files that it names, or named when someone was invited, relative to the study."""
    own = [file for benchmark in installed_benchmarks(study) for file in benchmark.files(study)]
    return [Path(PROTOCOL_FILE), Path(study.protocol.consent), *own]


def still_playing(study: Study) -> list[Player]:
    return [
        player
        for player in participants(study)
        if assignment_of(study, player)
        and not has_declined(study, player)
        and not lacks_place(study, player)
        and Journey(study, player).next_step().stage not in ("complete", "released", "screened_out")
    ]


def pack_warnings(study: Study, player: Player) -> list[str]:
    return [
        warning
        for part in parts_of(study, player)
        for warning in find_benchmark(part.benchmark).pack_warnings(study, player, part)
    ]


def packed_protocol(study: Study, player: Player) -> str:
    """The protocol's text, without the endings' codes, other participants' tables and what must stay here."""
    path = study.folder / PROTOCOL_FILE
    text = read_text(path)
    personal = [name for table in study.protocol.tables.values() for name in table.personal_tables]

    def of_others(data: Json) -> list[str]:
        return [name for name in personal if set(data.get(name, ())) - {player.name}]

    kept, keeping = [], True
    for line in text.splitlines(keepends=True):
        if (table := _heading(line)) is not None:
            keeping = "enrolment" not in table and not of_others(table)
        if keeping:
            kept.append(line)
    packed = "".join(kept)
    left = tomllib.loads(packed)
    if "enrolment" in left:
        raise StudyError(
            f"{path} has enrolment in a form that cannot be left out of a pack; write [enrolment]."
        )
    if names := of_others(left):
        raise StudyError(
            f"{path} gives other participants' {names[0]} in a form that cannot be left out of a pack; "
            f"put each under a heading of its own, such as [{names[0]}.{player.name}.NAME]."
        )
    home = [f"{name}.{key}" for name, table in study.protocol.tables.items() for key in table.kept_from_packs]
    if not home:
        return packed
    document = tomlkit.parse(packed)
    for key in home:
        _remove(document, *key.split("."))
    return tomlkit.dumps(document)


def _remove(table: MutableMapping[str, Any], key: str, *deeper: str) -> None:
    for name in [name for name in table if key in (name, "*")]:
        if deeper:
            _remove(table[name], *deeper)
        else:
            del table[name]


def _heading(line: str) -> Json | None:
    try:
        return tomllib.loads(line) if line.lstrip().startswith("[") else None
    except tomllib.TOMLDecodeError:
        return None
