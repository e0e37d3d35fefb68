"""The [inspect] table of study.toml."""

from typing import Annotated, ClassVar, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from sessions.protocol.protocol import ListedModel
from sessions.protocol.settings import KEEPS_ITEMS, WORTH_REPORTING, BenchmarkSettings, Count, Name
from sessions.record.values import Json

_STARTER = """\
[inspect]                     # docs/inspect.md lists every key
task = "inspect_evals/tau2_retail"
items_per_person = 5
# sample = 30                 # score a seeded draw of the samples; or name them: items = [3, 7, 12]
# people_per_item = 2
"""
_APART = "Earlier runs no longer pool with later ones"
_KEPT_IF_LISTED = "Those already invited keep their items, which must stay among the scored ones"
# What says where a role's model is served. It is no part of the task, and may be a secret.
_ADDRESS_KEYS = ("base_url", "api_key_variable")


def _as_ids(value: object) -> object:
    """Inspect's ids are numbers or text."""
    if isinstance(value, list):
        return [str(each) if type(each) is int else each for each in value]
    return value


class InspectSettings(BenchmarkSettings):
    """The scored samples are `items` if given, else a seeded `sample`, else all."""

    starter = _STARTER
    unrecorded: ClassVar[Json] = {
        "python": True,
        "files": True,
        "roles": {"__all__": {*_ADDRESS_KEYS, "extra"}},
    }
    kept_from_packs = ("python", *(f"roles.*.{key}" for key in _ADDRESS_KEYS))
    consequences: ClassVar[dict[str, str]] = {
        **dict.fromkeys(("items", "sample", "sample_seed"), _KEPT_IF_LISTED),
        **dict.fromkeys(("scorer", "score_key", "pass_mark", "speaker"), _APART),
        **dict.fromkeys(("worst", "lower_is_better", "max_steps"), WORTH_REPORTING),
        "items_per_person": KEEPS_ITEMS,
    }

    task: Name | None = None
    python: Name | None = None
    arguments: dict[str, JsonValue] = Field(default_factory=dict)
    files: list[Name] = Field(default_factory=list)
    items: Annotated[list[Name], BeforeValidator(_as_ids), Field(min_length=1)] | None = None
    sample: Count | None = None
    sample_seed: Annotated[int, Field(ge=0)] = 1
    items_per_person: Count = 5
    people_per_item: Count = 1
    scorer: Name | None = None
    score_key: Name | None = None
    pass_mark: float | None = None
    unit: Name | None = None
    worst: float | None = None
    highest: Annotated[float, Field(gt=0)] | None = None
    lower_is_better: bool = False
    speaker: Name | None = None
    roles: dict[str, ListedModel] = Field(default_factory=dict)
    max_steps: Count = 200
    fast_below_seconds: Annotated[float, Field(ge=0)] = 2
    tutorial: bool = True

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.items and self.sample:
            raise ValueError("must have items or sample, not both, since each says which samples are scored")
        if self.lower_is_better and self.worst is None:
            raise ValueError("must have worst with lower_is_better: the number that giving up counts as")
        return self
