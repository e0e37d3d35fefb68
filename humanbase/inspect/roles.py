"""The models that play a task's other roles: what of them defines the task, and where they are served."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from humanbase.errors import UserError
from humanbase.inspect.notes import notes_folder
from humanbase.inspect.settings import InspectSettings
from sessions import Study
from sessions.copies.pack_mark import is_pack
from sessions.files.text import write_whole
from sessions.protocol.protocol import ListedModel
from sessions.record.values import Json, fingerprint

_DEFINING = {"model", "reasoning", "temperature", "max_output_tokens"}


def defining(listed: ListedModel) -> Json:
    """All that changes how the model plays its role. Its further request fields may hold a secret."""
    extra = {"extra": fingerprint(listed.extra)} if listed.extra else {}
    return listed.model_dump(include=_DEFINING, exclude_none=True) | extra


def role_models(study: Study, wanted: Mapping[str, Json]) -> dict[str, ListedModel]:
    """For each role, the model that a run's conditions name, even if the protocol has moved on since."""
    return {role: _model(study, role, settings) for role, settings in wanted.items()}


def earlier_models(study: Study) -> list[ListedModel]:
    """All with which a run was begun on this machine."""
    return list(filter(None, map(_read, notes_folder(study).glob("role-*.json"))))


def table_for_role(role: str) -> str:
    """What to write into study.toml."""
    name = role if role.isidentifier() and role.isascii() else json.dumps(role)
    return f'[inspect.roles.{name}]\nprovider = "openai"    # or base_url = "URL"\nmodel = "NAME"'


def _model(study: Study, role: str, settings: Json) -> ListedModel:
    today = InspectSettings.of(study).roles.get(role)
    note = notes_folder(study) / f"role-{fingerprint([role, settings])}.json"
    if today and not today.provider and is_pack(study):
        raise UserError(
            f"This task needs a model for the role {role}, and a pack does not say where it is served; "
            "ask the coordinator for a link instead."
        )
    if today and defining(today) == settings:
        if _read(note) != today:
            with suppress(OSError):
                write_whole(note, today.model_dump_json(), durable=False)
        return today
    if earlier := _read(note):
        return earlier
    if today and defining(today).get("extra") == settings.get("extra"):
        return today.model_copy(
            update={key: settings.get(key) for key in _DEFINING} | {"input_price": None, "output_price": None}
        )
    raise UserError(
        f"The role {role} was played by {settings['model']} with settings that study.toml no longer has; "
        "put them back to carry on with those runs."
    )


def _read(note: Path) -> ListedModel | None:
    try:
        return ListedModel.model_validate_json(note.read_bytes())
    except (OSError, ValueError):
        return None
