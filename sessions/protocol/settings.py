"""What the tables of `study.toml` have in common."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Protocol, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

MAX_ITEMS = 10_000
_Value = TypeVar("_Value")


_RANGE = re.compile(r"\s*([0-9]{1,18})\s*(?:[-–]\s*([0-9]{1,18})\s*)?")


def parse_ranges(value: object, limit: int) -> list[int]:
    """Text such as `3,7,10-12`, or a list, in order and without repeats. Errors say what is allowed."""
    parts = value if isinstance(value, list) else str(value).split(",")
    numbers: dict[int, None] = {}
    for part in parts:
        match = _RANGE.fullmatch(str(part))
        if match is None or int(match[2] or match[1]) < int(match[1]):
            raise ValueError('must be whole numbers from 0, or rising ranges, written as "3, 7, 10-20"')
        first, last = int(match[1]), int(match[2] or match[1])
        if len(numbers) + last - first >= limit:
            raise ValueError(f"must be at most {limit:,} numbers")
        numbers.update(dict.fromkeys(range(first, last + 1)))
    if not numbers:
        raise ValueError("must hold at least one number")
    return list(numbers)


class Settings(BaseModel):
    """Strict, so that `"no"` is never taken for true, nor a misspelt key passed over."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)


Numbers = Annotated[list[int], BeforeValidator(lambda value: parse_ranges(value, MAX_ITEMS))]
Count = Annotated[int, Field(ge=1, le=MAX_ITEMS)]
Minutes = Annotated[float, Field(gt=0, le=100_000)]
Seconds = Annotated[float, Field(ge=5, le=86_400)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=5_000)]


def added(default: _Value, **limits: Any) -> _Value:
    """A key that is newer than the first release. With its default, it changes no protocol version."""
    field: _Value = Field(default=default, exclude_if=lambda value: value == default, **limits)
    return field


KEEPS_ITEMS = "Those already invited keep their items; runs still pool"
WORTH_REPORTING = "Runs still pool; say so in the paper"


class HasTables(Protocol):
    @property
    def tables(self) -> Mapping[str, Settings]: ...


class HasProtocol(Protocol):
    """What a table needs of a study."""

    @property
    def protocol(self) -> HasTables: ...


class PlayerSettings(Settings):
    """A model's settings that only one benchmark reads. Each field is also a key under [[models]]."""

    def name_parts(self, reasoning: str) -> list[str]:
        """The words for what is not the default, around those for the model's reasoning."""
        return [
            reasoning,
            *(f"{key} {value}" for key, value in self.model_dump(exclude_defaults=True).items()),
        ]


class BenchmarkSettings(Settings):
    """A benchmark's table. `consequences` says, by key, what a change during a study means for the data."""

    starter: ClassVar[str] = ""
    consequences: ClassVar[dict[str, str]] = {}
    # Keys that stay out of the record, in the form of pydantic's `exclude`.
    unrecorded: ClassVar[dict[str, Any]] = {}
    # More tables at the top of the protocol, each with its type. They may hold secrets, and are not recorded.
    private_tables: ClassVar[dict[str, Any]] = {}
    # Those of them whose keys are pseudonyms. A pack holds only its own participant's part.
    personal_tables: ClassVar[tuple[str, ...]] = ()
    # Dotted keys that a pack's protocol leaves out. A star stands for every table at its place.
    kept_from_packs: ClassVar[tuple[str, ...]] = ()
    player_settings: ClassVar[type[PlayerSettings]] = PlayerSettings

    time_limit_minutes: Minutes | None = None
    idle_after_seconds: Seconds = 120
    fast_below_seconds: Annotated[float, Field(ge=0)] = 0
    tutorial: bool = False

    @classmethod
    def of(cls, study: HasProtocol) -> Self:
        """This table in the study's protocol."""
        return (
            next((table for table in study.protocol.tables.values() if isinstance(table, cls)), None) or cls()
        )

    @property
    def time_limit_seconds(self) -> float | None:
        return self.time_limit_minutes and self.time_limit_minutes * 60
