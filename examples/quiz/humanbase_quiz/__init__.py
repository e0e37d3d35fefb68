"""A benchmark of questions with short answers."""

from typing import Self

from pydantic import Field, model_validator

from humanbase import Benchmark, BenchmarkSettings, Grade, Metric, Question, Result, Settings, Training
from sessions import Conditions, Pool, Study


class QuizQuestion(Settings):
    text: str = Field(min_length=1)
    answers: list[str] = Field(min_length=1)

    def mark(self, answer: str) -> "QuizResult":
        return QuizResult(answer=answer, correct=_plain(answer) in map(_plain, self.answers))


def _plain(answer: str) -> str:
    """Capitals, extra spaces and a final full stop make no difference."""
    return " ".join(answer.casefold().split()).removesuffix(".")


_QUESTIONS = {
    "gold": QuizQuestion(text="What is the chemical symbol for gold?", answers=["Au"]),
    "hexagon": QuizQuestion(text="How many sides does a hexagon have?", answers=["6", "six"]),
    "planet": QuizQuestion(text="Which planet is nearest to the Sun?", answers=["Mercury"]),
    "prime": QuizQuestion(text="What is the smallest prime number above 90?", answers=["97"]),
}


class QuizSettings(BenchmarkSettings):
    """The [quiz] table of study.toml. Each question's key is its item id."""

    questions: dict[str, QuizQuestion] = _QUESTIONS
    questions_per_person: int = Field(default=3, ge=1)
    people_per_question: int = Field(default=2, ge=1)

    @model_validator(mode="after")
    def _enough_questions(self) -> Self:
        if self.questions_per_person > len(self.questions):
            raise ValueError(
                f"must have questions_per_person no higher than its {len(self.questions)} questions"
            )
        return self


class QuizResult(Result):
    """A run that ran out of time has the defaults."""

    answer: str | None = Field(default=None, description="the answer given.")
    correct: bool = Field(default=False, description="the answer is one of those accepted.")

    @property
    def verdict(self) -> Grade:
        return "pass" if self.correct else "fail"


class Quiz(Benchmark):
    title = "Quiz"
    short_title = "quiz"
    item_name = run_name = "question"
    settings = QuizSettings
    result = QuizResult
    outcomes = (Metric("accuracy", "accuracy", "answered {} of questions correctly"),)
    screens = "humanbase_quiz.people:QuizScreens"
    model_loop = "humanbase_quiz.models:QuizLoop"

    def pool(self, study: Study) -> Pool:
        table = QuizSettings.of(study)
        return Pool(
            self.name,
            "study.toml",
            list(table.questions),
            table.questions_per_person,
            table.people_per_question,
        )

    def conditions(self, study: Study) -> Conditions:
        questions = {item: one.model_dump() for item, one in QuizSettings.of(study).questions.items()}
        return Conditions.of(self.name, "short answers", questions)

    def training(self) -> Training:
        check = Question(
            id="quiz_length",
            text="How long should an answer be?",
            choices=["A word or a number", "A full sentence"],
            accept=["A word or a number"],
        )
        return Training(
            "A short quiz", "Answer each question with **a word or a number**, and nothing else.", [check]
        )


def question_in(conditions: Conditions, item: str) -> QuizQuestion:
    """As it was when the run began, whatever has changed in study.toml since."""
    return QuizQuestion.model_validate(conditions.data[item])
