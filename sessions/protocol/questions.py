"""The questions that a protocol asks participants, and the default ones."""

import re
from collections.abc import Sequence
from math import inf
from typing import Annotated, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from sessions.protocol.settings import Name, Settings, Text, added

MAX_QUESTIONS = 100
_SEEN = "Have you come across this benchmark{} before?"
# Stored protocols' versions hold this wording. People are shown only the names of their own benchmarks.
_SEEN_AS_STORED = _SEEN.format(" (EnterpriseArena or WebArena)")
SEEN_BEFORE = "seen_before"
NOT_SEEN = "No"
AIDS = "aids"
# Kept out of the default question, whose text is part of every protocol's version.
_YEARS, _YEARS_BOUNDS = "years", (0, 80)
OUTSIDE_HELP = ("An AI assistant", "Another person")


class Question(Settings):
    """With `choices` one is picked. Otherwise the answer is typed: text, or a number if `number` is set."""

    id: Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
    text: Name
    choices: list[Name] = Field(default=[], max_length=12)
    number: bool = False
    minimum: float | None = added(None)
    maximum: float | None = added(None)
    optional: bool = False
    accept: list[Name] = Field(default=[])
    explanation: Text = ""
    benchmark: Name | None = None

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = _YEARS_BOUNDS if self.id == _YEARS else (-inf, inf)
        return low if self.minimum is None else self.minimum, high if self.maximum is None else self.maximum

    def naming(self, benchmarks: Sequence[str]) -> Self:
        """As it is put to someone whose benchmarks are known by these names."""
        if self.text != _SEEN_AS_STORED:
            return self
        return self.model_copy(
            update={"text": _SEEN.format(f" ({' or '.join(benchmarks)})" if benchmarks else "")}
        )

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if not self.number and (self.minimum, self.maximum) != (None, None):
            raise ValueError("takes a minimum or a maximum only with number = true")
        if self.bounds[0] > self.bounds[1]:
            raise ValueError("needs a maximum that is not below its minimum")
        if len(self.choices) == 1 or len(set(self.choices)) < len(self.choices):
            raise ValueError("needs two or more different choices, or none")
        if self.choices and self.number:
            raise ValueError("takes either choices or number = true, not both")
        if not set(self.accept) <= set(self.choices):
            raise ValueError("may accept only answers that are among its choices")
        if self.accept and self.optional:
            raise ValueError("takes either accept or optional = true, not both")
        return self


def without_names(text: str) -> str:
    """A question's wording, such that the default one is the same whichever benchmarks it named."""
    return _SEEN.format("") if re.fullmatch(re.escape(_SEEN).replace(r"\{\}", r" \(.*\)"), text) else text


# Not validated, which would build a second schema at every start.
_BACKGROUND = [
    Question.model_construct(id="role", text="What is your current or most recent job title?"),
    Question.model_construct(id=_YEARS, text="How many years have you worked in that field?", number=True),
    Question.model_construct(
        id="source",
        text="How did you hear about this study?",
        choices=[
            "From the research team",
            "From a colleague or friend",
            "Through my employer or university",
            "On a recruiting platform",
            "Some other way",
        ],
    ),
    Question.model_construct(
        id="ai_use",
        text="How often do you use AI assistants in your work?",
        choices=["Never", "Less than weekly", "Weekly", "Daily"],
    ),
    Question.model_construct(
        id=SEEN_BEFORE,
        text=_SEEN_AS_STORED,
        choices=[NOT_SEEN, "I have read about it", "I have played it or seen it played"],
    ),
]
_EXIT = [
    Question.model_construct(
        id="clarity",
        text="How clear were the instructions?",
        choices=["Very unclear", "Unclear", "Neither", "Clear", "Very clear"],
    ),
    Question.model_construct(
        id=AIDS,
        text="Did you use any outside help? Your answer does not change your pay.",
        choices=["None", "A calculator, spreadsheet or paper", *OUTSIDE_HELP],
    ),
    Question.model_construct(
        id="comments", text="Is there anything else that we should know?", optional=True
    ),
]

_Form = Annotated[list[Question], Field(max_length=MAX_QUESTIONS)]


class Questionnaires(Settings):
    """`check` is None for each benchmark's own comprehension questions, which the application holds."""

    background: _Form = _BACKGROUND
    check: _Form | None = None
    exit: _Form = _EXIT
    allowed_mistakes: Annotated[int, Field(ge=0, le=1000)] | None = None

    @field_validator("background", "check", "exit")
    @classmethod
    def _ids_differ(cls, questions: list[Question]) -> list[Question]:
        ids = [question.id for question in questions]
        if repeated := next((one for one in ids if ids.count(one) > 1), None):
            raise ValueError(f"must give each question its own id, and has {repeated!r} twice")
        return questions

    @field_validator("check")
    @classmethod
    def _have_right_answers(cls, questions: list[Question]) -> list[Question]:
        if lacking := next((question for question in questions if not question.accept), None):
            raise ValueError(f"must give {lacking.id!r} choices, and the right ones under accept")
        return questions

    @field_validator("exit")
    @classmethod
    def _have_no_right_answers(cls, questions: list[Question]) -> list[Question]:
        if any(question.accept for question in questions):
            raise ValueError("cannot use accept, which is for background and check questions")
        return questions
