"""The study's protocol, as `study.toml` states it."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, create_model, model_validator

from sessions.files.toml import mistake, read_settings
from sessions.protocol import benchmarks
from sessions.protocol.enrolment_settings import PROLIFIC, BonusRule, Enrolment
from sessions.protocol.prolific import LEAST_HOURLY_PAY
from sessions.protocol.questions import Questionnaires
from sessions.protocol.settings import BenchmarkSettings, Name, Settings, Text, added
from sessions.record.records import Records
from sessions.record.values import Json, fingerprint

PROTOCOL = "protocol"
# The primary outcome that any benchmark has: who wins more of the shared items.
WIN_SHARE = "win_share"
MOST_TRIALS = 100
CONSENT_FILE = "consent.md"


class ListedModel(Settings):
    """A model that `humanbase run all` plays. `read_protocol` adds each benchmark's own keys."""

    model: Name
    provider: Name | None = None
    base_url: Name | None = None
    api_key_variable: Name | None = None
    mode: Literal["tools", "text"] = "tools"
    reasoning: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    temperature: Annotated[float, Field(ge=0)] | None = None
    max_output_tokens: Annotated[int, Field(ge=1)] | None = None
    extra: dict[str, JsonValue] = Field(default_factory=dict)
    input_price: Annotated[float, Field(ge=0)] | None = None
    output_price: Annotated[float, Field(ge=0)] | None = None
    trials: Annotated[int, Field(ge=1, le=MOST_TRIALS)] = 1

    @model_validator(mode="after")
    def _both_prices(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("must have both input_price and output_price, or neither")
        return self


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


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


class Protocol(Settings):
    """`read_protocol` adds a field for each benchmark's table, and the choices of benchmarks and outcomes."""

    title: Name = "Human baseline study"
    contact: Text = ""
    benchmarks: list[str]
    primary_outcome: str
    wins_on: Name | None = added(None)
    compare_with: Annotated[list[Name], BeforeValidator(_as_list)] = added([])
    equivalence_margin: dict[str, Annotated[float, Field(gt=0)]] = added({})
    compare_by: Annotated[list[Name], BeforeValidator(_as_list)] = added([])
    smallest_group: int = added(3, ge=2, le=1000)
    reviewers: int = added(1, ge=1, le=2)
    hourly_pay: Annotated[float, Field(ge=0, le=1e9)] | None = None
    currency: Name = "USD"
    # It only sets pay beside models' costs, so no version has it.
    usd_rate: Annotated[float, Field(gt=0, le=1e9)] | None = Field(default=None, exclude=True)
    bonus: dict[str, BonusRule] = added({})
    # It holds the endings' codes, and adding places changes nobody's task, so no version has it.
    enrolment: Enrolment | None = Field(default=None, exclude=True)
    consent: Name = CONSENT_FILE
    assignment_seed: Annotated[int, Field(ge=0)] = 1
    questions: Questionnaires = Field(default_factory=Questionnaires)
    declarations: Declarations = Field(default_factory=Declarations)
    # Each run records its model's settings, so listing one makes no new version of the protocol.
    models: list[ListedModel] = Field(default_factory=list, exclude=True)

    @property
    def tables(self) -> dict[str, BenchmarkSettings]:
        return {name: value for name, value in self if isinstance(value, BenchmarkSettings)}

    @property
    def pays_least_for_waiting(self) -> bool:
        """A reward on Prolific pays only for the work, so without `hourly_pay` a wait gets its least rate."""
        is_prolific = self.enrolment is not None and self.enrolment.platform == PROLIFIC
        return is_prolific and self.hourly_pay is None and self.currency in LEAST_HOURLY_PAY

    def recorded(self) -> Json:
        """What a version holds."""
        return self.model_dump(
            mode="json", exclude={name: table.unrecorded for name, table in self.tables.items()}
        )

    def record_version(self, records: Records) -> str:
        """The protocol's version, added to the record if it is new."""
        data = self.recorded()
        version = fingerprint(data)
        if records.latest(PROTOCOL, version) is None:
            records.add(PROTOCOL, version, data)
        return version


class UnreadTable(BenchmarkSettings, extra="allow"):
    """The table of a benchmark that the study has used, but that is not installed here."""


def read_protocol(path: Path, on_record: Callable[[], Collection[str]] = tuple) -> Protocol:
    """`on_record` names the benchmarks that the study has used, which need not be installed."""

    def model_for(data: Json) -> type[Protocol]:
        listed = data["benchmarks"] if isinstance(data.get("benchmarks"), list) else []
        named = {name for name in [*listed, *data] if isinstance(name, str)}
        # Any other key may be a benchmark's table. Installing a benchmark alone changes no protocol.
        others = named - _protocol_model(*benchmarks.built_in()).model_fields.keys()
        known = others and others & {*benchmarks.installed(), *on_record()}
        if unknown := [name for name in listed if isinstance(name, str) and name in others - known]:
            problem = f"the benchmark {unknown[0]!r} is not installed; install its package, or name one of"
            raise mistake(path, "benchmarks", f"{problem} {', '.join(benchmarks.installed())}.")
        return _protocol_model(*benchmarks.built_in(), *sorted(known))

    protocol = read_settings(path, model_for)
    for form in ("background", "check", "exit"):
        for question in getattr(protocol.questions, form) or ():
            if question.benchmark not in (None, *protocol.tables):
                problem = f"{question.id!r} is for the benchmark {question.benchmark!r}"
                raise mistake(
                    path, f"questions.{form}", f"{problem}; name one of {', '.join(protocol.tables)}."
                )
    _check_outcomes(path, protocol)
    return protocol


def _check_outcomes(path: Path, protocol: Protocol) -> None:
    # Where two benchmarks use one name, it means what it does in the one that is played.
    found = [benchmarks.load(name) for name in sorted(protocol.tables, key=protocol.benchmarks.__contains__)]
    kinds: dict[str, str] = {}
    for outcomes in (each.outcomes for each in found if each):
        _, *not_rates = [one.name for one in outcomes if one.kind == "rate"] or [""]
        kinds |= {one.name: "amount" if one.name in not_rates else one.kind for one in outcomes}
    named = {
        "equivalence_margin": list(protocol.equivalence_margin),
        "bonus": list(protocol.bonus),
        "wins_on": [protocol.wins_on] if protocol.wins_on else [],
    }
    for key, names in named.items():
        for name in names:
            if name not in kinds and all(found):
                raise mistake(path, key, f"{name!r} is no outcome; use {', '.join(kinds)}.")
    for name, rule in protocol.bonus.items():
        if kinds.get(name) == "rate" and rule.per != 1:
            raise mistake(path, f"bonus.{name}.per", "the amount is for each run that succeeds; remove per.")
        if kinds.get(name) == "score" and "per" not in rule.model_fields_set:
            problem = "say how many dollars earn the amount, as in per = 10_000_000."
            raise mistake(path, f"bonus.{name}", problem)
    for name, margin in protocol.equivalence_margin.items():
        if kinds.get(name) == "rate" and not 1 <= margin < 100:
            problem = f"the margin for {name} is in percentage points, from 1 to 99; write 10 for 10 points."
            raise mistake(path, "equivalence_margin", problem)


@cache
def _protocol_model(*names: str) -> type[Protocol]:
    found = {name: benchmarks.load(name) for name in names}
    outcomes = [outcome.name for each in found.values() if each for outcome in each.outcomes]
    tables = {name: each.settings if each else UnreadTable for name, each in found.items()}
    one_of: Any = Literal
    fields: dict[str, Any] = {
        "benchmarks": (list[one_of[names]], Field(default=list(benchmarks.built_in()), min_length=1)),
        "primary_outcome": (one_of[WIN_SHARE, *outcomes] if all(found.values()) else Name, outcomes[0]),
        **{name: (table, Field(default_factory=table)) for name, table in tables.items()},
    }
    own_keys: dict[str, Any] = {
        key: (field.annotation, field)
        for table in tables.values()
        for key, field in table.player_settings.model_fields.items()
    }
    listed: Any = create_model("ListedModel", __base__=ListedModel, **own_keys)
    fields["models"] = (list[listed], Protocol.model_fields["models"])
    for table in tables.values():
        fields |= {
            name: (kind, Field(default_factory=dict, exclude=True))
            for name, kind in table.private_tables.items()
        }
    return create_model("Protocol", __base__=Protocol, **fields)


def keep_out_of_git(folder: Path) -> None:
    """A study inside a repository would otherwise publish its codes with the next `git add`."""
    with suppress(FileExistsError), (folder / ".gitignore").open("x", encoding="utf-8") as rules:
        rules.write(f"# Only the protocol is safe to share.\n*\n!.gitignore\n!*.toml\n!{CONSENT_FILE}\n")
