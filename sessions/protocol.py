"""The study's protocol, as `study.toml` states it."""

from importlib import resources
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sessions.questions import Questionnaires
from sessions.records import Records
from sessions.runs import Benchmark
from sessions.settings import Count, Minutes, Name, Numbers, Seconds, Settings, Text
from sessions.toml_files import read_settings
from sessions.values import Json, fingerprint

PROTOCOL = "protocol"
_CONSENT_FILE = "consent.md"


class CfoProtocol(Settings):
    scenario: Name = "standard"
    seeds: Numbers = Field(default=list(range(1, 9)))
    runs_per_person: Count = 1
    people_per_seed: Count = 1
    time_limit_minutes: Minutes | None = None
    idle_after_seconds: Seconds = 600
    fast_below_seconds: Annotated[float, Field(ge=0)] = 2
    tutorial: bool = True
    debrief: Literal["at_end", "after_each", "never"] = "at_end"

    @model_validator(mode="after")
    def _enough_seeds(self) -> Self:
        if self.runs_per_person > len(self.seeds):
            raise ValueError(f"must have at least as many seeds as runs_per_person ({self.runs_per_person})")
        return self


class JudgeProtocol(Settings):
    model: Name
    base_url: Name | None = None
    api_key_variable: Name = "OPENAI_API_KEY"


class WebProtocol(Settings):
    """The scored tasks are `tasks` if given, else a `sample` of those that pass the filters."""

    suite: Name = "practice"
    tasks: Numbers | None = None
    sample: Count = 12
    sample_seed: Annotated[int, Field(ge=0)] = 1
    only_sites: list[Name] = Field(default_factory=list)
    only_kinds: list[Literal["retrieve", "navigate", "mutate"]] = Field(default_factory=list)
    one_per_template: bool = False
    tasks_per_person: Count = 6
    people_per_task: Count = 2
    time_limit_minutes: Minutes | None = None
    idle_after_seconds: Seconds = 120
    fast_below_seconds: Annotated[float, Field(ge=0)] = 5
    tutorial: bool = True
    show_grades: bool = False
    judge: JudgeProtocol | None = None

    @model_validator(mode="after")
    def _enough_tasks(self) -> Self:
        count = len(self.tasks) if self.tasks else self.sample
        if self.tasks_per_person > count:
            raise ValueError(
                f"must have tasks_per_person ({self.tasks_per_person}) no higher than its {count} tasks"
            )
        return self


class SiteSettings(Settings):
    url: Name | None = None
    username: Name | None = None
    password_env: Name | None = None
    login: Literal["auto", "header", "form", "none"] | None = None
    login_path: Name | None = None
    reset_command: Text | list[str] | None = None
    reset_url: Name | None = None
    extra_hosts: list[Name] | None = None


class Declarations(Settings):
    """What a report needs and the record cannot know. An empty one is unanswered."""

    population: Text = ""
    criteria: Text = ""
    recruitment: Text = ""
    compensation: Text = ""
    piloting: Text = ""
    effort_limits: Text = ""
    ethics_review: Text = ""
    preregistration: Text = ""
    interface_differences: Text = ""
    allowed_aids: Text = ""
    data_availability: Text = ""


class Protocol(Settings):
    title: Name = "Human baseline study"
    contact: Text = ""
    benchmarks: list[Benchmark] = Field(default=["cfo", "web"], min_length=1)
    primary_outcome: Literal["survival", "months_survived", "score", "net_score", "success"] = "survival"
    hourly_pay: Annotated[float, Field(ge=0, le=1e9)] | None = None
    currency: Name = "USD"
    consent: Name = _CONSENT_FILE
    assignment_seed: Annotated[int, Field(ge=0)] = 1
    cfo: CfoProtocol = Field(default_factory=CfoProtocol)
    web: WebProtocol = Field(default_factory=WebProtocol)
    questions: Questionnaires = Field(default_factory=Questionnaires)
    declarations: Declarations = Field(default_factory=Declarations)
    sites: dict[str, SiteSettings] = Field(default_factory=dict)
    participant_sites: dict[str, dict[str, SiteSettings]] = Field(default_factory=dict)

    def recorded(self) -> Json:
        """What a version holds. Sites and the judge's address may carry secrets or name a participant."""
        return self.model_dump(
            mode="json", exclude={"sites": True, "participant_sites": True, "web": {"judge": {"base_url"}}}
        )


def read_protocol(path: Path) -> Protocol:
    return read_settings(path, Protocol)


def write_starter_files(folder: Path) -> None:
    """Write a protocol that works as it stands, with its consent text, unless there is a protocol."""
    if (folder / "study.toml").exists():
        return
    for name in (_CONSENT_FILE, "study.toml"):
        if not (folder / name).exists():
            (folder / name).write_bytes((resources.files("sessions") / "starter" / name).read_bytes())


def record_version(records: Records, protocol: Protocol) -> str:
    """The protocol's version, added to the record if it is new."""
    data = protocol.recorded()
    version = fingerprint(data)
    if records.latest(PROTOCOL, version) is None:
        records.add(PROTOCOL, version, data)
    return version
