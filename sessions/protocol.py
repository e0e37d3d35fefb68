"""The study's protocol, as `study.toml` states it."""

import tomllib
from pathlib import Path

from pydantic import BaseModel

from sessions.files import read_text
from sessions.records import Records
from sessions.values import fingerprint


class CfoProtocol(BaseModel):
    scenario: str = "standard"
    time_limit_minutes: float | None = None
    idle_after_seconds: float = 600


class SiteProtocol(BaseModel):
    address: str | None = None
    username: str | None = None
    password: str | None = None
    reset_command: list[str] | None = None
    reset_url: str | None = None


class JudgeProtocol(BaseModel):
    model: str
    base_url: str | None = None
    api_key_variable: str = "OPENAI_API_KEY"


class WebProtocol(BaseModel):
    suite: str = "practice"
    time_limit_minutes: float | None = None
    idle_after_seconds: float = 120
    show_grades: bool = False
    sites: dict[str, SiteProtocol] = {}
    # Pseudonym, then site name, to an address of that participant's own.
    own_sites: dict[str, dict[str, str]] = {}
    judge: JudgeProtocol | None = None


class Protocol(BaseModel):
    title: str = "Human baseline study"
    primary_outcome: str = "survival"
    hourly_pay: float | None = None
    declarations: dict[str, str] = {}
    cfo: CfoProtocol = CfoProtocol()
    web: WebProtocol = WebProtocol()


def read_protocol(path: Path) -> Protocol:
    return Protocol.model_validate(tomllib.loads(read_text(path)))


def write_starter_files(folder: Path) -> None:
    """Write those of a new study's editable files that are missing."""
    if not (folder / "study.toml").exists():
        (folder / "study.toml").write_text('title = "Human baseline study"\n', encoding="utf-8")


def record_version(records: Records, protocol: Protocol) -> str:
    """The protocol's version, added to the record if it is new."""
    data = protocol.model_dump(mode="json")
    version = fingerprint(data)
    if records.latest("protocol", version) is None:
        records.add("protocol", version, data)
    return version
