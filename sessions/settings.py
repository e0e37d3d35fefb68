"""What the tables of `study.toml` have in common."""

import re
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

MAX_ITEMS = 10_000
_RANGE = re.compile(r"\s*([0-9]{1,18})\s*(?:[-–]\s*([0-9]{1,18})\s*)?")


class Settings(BaseModel):
    """Strict, so that `"no"` is never taken for true, nor a misspelt key passed over."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)


def _numbers(value: object) -> list[int]:
    parts = value if isinstance(value, list) else str(value).split(",")
    numbers: dict[int, None] = {}
    for part in parts:
        match = _RANGE.fullmatch(str(part))
        if match is None or int(match[2] or match[1]) < int(match[1]):
            raise ValueError('must be whole numbers from 0, written as [3, 7, 12] or "1-20"')
        first, last = int(match[1]), int(match[2] or match[1])
        if len(numbers) + last - first >= MAX_ITEMS:
            raise ValueError(f"must be at most {MAX_ITEMS:,} numbers")
        numbers.update(dict.fromkeys(range(first, last + 1)))
    if not numbers:
        raise ValueError("must hold at least one number")
    return list(numbers)


Numbers = Annotated[list[int], BeforeValidator(_numbers)]
Count = Annotated[int, Field(ge=1, le=MAX_ITEMS)]
Minutes = Annotated[float, Field(gt=0, le=100_000)]
Seconds = Annotated[float, Field(ge=5, le=86_400)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=5_000)]
