"""What a run of an Inspect task ends with, and how a scorer's value is read."""

from collections.abc import Mapping
from contextlib import suppress
from math import isfinite

from pydantic import Field

from humanbase.benchmark.run_data import Grade, Result, Stored
from humanbase.errors import UserError

# Inspect's letters for correct, partly correct, incorrect and no answer, and the words that it also reads.
_MARKS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


class InspectResult(Result):
    correct: bool | None = Field(
        default=None, description="the scorer's verdict. Empty where it gives only a number."
    )
    reward: float | None = Field(
        default=None, description="the scorer's number. Correct is 1, partly correct 0.5 and incorrect 0."
    )
    scores: dict[str, float] | None = Field(
        default=None, description="every scorer's number, by its name and any key."
    )
    unscored: bool = False
    role_calls: int | None = Field(default=None, description="calls to the models that play other roles.")
    role_cost: float | None = Field(
        default=None, description="what those cost in dollars, apart from the player's own cost."
    )

    @property
    def verdict(self) -> Grade | None:
        if self.unscored:
            return "error"
        return None if self.correct is None else "pass" if self.correct else "fail"


class UnreadableScoreError(UserError):
    """The protocol does not say how to read what the scorer gave."""


class Scoring(Stored):
    """Which value grades a run. A number passes from `at_least`, or up to `at_most`."""

    scorer: str
    key: str | None = None
    at_least: float | None = None
    at_most: float | None = None

    @property
    def has_mark(self) -> bool:
        return self.at_least is not None or self.at_most is not None

    def result(self, scores: Mapping[str, object]) -> InspectResult:
        """From each scorer's value. One that cannot be read leaves the run ungraded, and loses nothing."""
        numbers = _numbers(scores)
        try:
            value = self._value(scores)
        except UnreadableScoreError as error:
            return InspectResult(unscored=True, reason=str(error), scores=numbers)
        if (reward := _number(value)) is None:
            return InspectResult(unscored=True, reason=f"{self.scorer} gave no score.", scores=numbers)
        return InspectResult(correct=self._passes(value, reward), reward=reward, scores=numbers)

    def require_readable(self, scores: Mapping[str, object]) -> None:
        self._value(scores)

    def _value(self, scores: Mapping[str, object]) -> object:
        value = scores.get(self.scorer)
        if isinstance(value, dict):
            if (key := self.key or (next(iter(value)) if len(value) == 1 else None)) not in value:
                lacks = f"has no value {self.key!r}" if self.key else "gives several values"
                raise UnreadableScoreError(
                    f"The scorer {self.scorer} {lacks}; under [inspect], set score_key to one of "
                    f"{', '.join(value)}."
                )
            value = value[key]
        elif self.key and _number(value) is not None:
            raise UnreadableScoreError(f"The scorer {self.scorer} gives only one value; remove score_key.")
        if isinstance(value, list | dict | str) and _number(value) is None:
            # The text itself might be the target.
            raise UnreadableScoreError(
                f"The scorer {self.scorer} gives {'text' if isinstance(value, str) else 'a list'} that is "
                "neither C, P or I, nor a number; under [inspect], name another scorer or score_key."
            )
        return value

    def _passes(self, value: object, reward: float) -> bool | None:
        if self.at_least is not None:
            return reward >= self.at_least
        if self.at_most is not None:
            return reward <= self.at_most
        return reward == 1 if isinstance(value, bool) or _mark(value) is not None else None


def _mark(value: object) -> float | None:
    return _MARKS.get(value, _WORDS.get(value.lower())) if isinstance(value, str) else None


def _number(value: object) -> float | None:
    if (mark := _mark(value)) is not None:
        return mark
    with suppress(ValueError, OverflowError):
        if isinstance(value, int | float | str) and isfinite(number := float(value)):
            return number
    return None


def _numbers(scores: Mapping[str, object]) -> dict[str, float]:
    flat: dict[str, object] = {}
    for scorer, value in scores.items():
        flat |= (
            {f"{scorer}.{key}": each for key, each in value.items()}
            if isinstance(value, dict)
            else {scorer: value}
        )
    return {name: number for name, value in flat.items() if (number := _number(value)) is not None}
