"""What the tables of `study.toml` have in common."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from sessions.ranges import parse_ranges

MAX_ITEMS = 10_000


class Settings(BaseModel):
    """Strict, so that `"no"` is never taken for true, nor a misspelt key passed over."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)


Numbers = Annotated[list[int], BeforeValidator(lambda value: parse_ranges(value, MAX_ITEMS))]
Count = Annotated[int, Field(ge=1, le=MAX_ITEMS)]
Minutes = Annotated[float, Field(gt=0, le=100_000)]
Seconds = Annotated[float, Field(ge=5, le=86_400)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=5_000)]
