"""Where a participant stands. The next step follows from the record alone, so they can stop anywhere."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from humanbase.benchmark.interface import MissingBenchmark, find_benchmark
from sessions import Player, Run, Study, StudyError
from sessions.people.answers import Form, is_settled, record_answer, tries
from sessions.people.assignment import Part, assignment_of
from sessions.people.consent import ConsentText, agreed_version, consent_text, record_consent
from sessions.people.coverage import assigned_runs, ends_item, items_left
from sessions.people.places import take_place_again
from sessions.people.rulings import is_released, is_screened_out, set_released
from sessions.protocol.questions import Question
from sessions.protocol.settings import BenchmarkSettings

MILESTONE = "milestone"
WITHDRAWN = "You have been withdrawn from this study, and your data has been erased."
_COMPLETED = "completed"

Stage = Literal[
    "consent",
    "background",
    "tutorial",
    "check",
    "runs",
    "debrief",
    "exit",
    "complete",
    "elsewhere",
    "released",
    "screened_out",
]


@dataclass(frozen=True)
class Step:
    """`part` is set for tutorial, check, runs and elsewhere, and `run` for debrief."""

    stage: Stage
    part: Part | None = None
    run: Run | None = None

    @property
    def subject(self) -> str:
        """The run's id, or else the benchmark's name."""
        return self.run.id if self.run else self.part.benchmark if self.part else ""


class Journey:
    """One participant's way through the study. `here` says whether this window can show a benchmark."""

    def __init__(self, study: Study, player: Player, here: Callable[[str], bool] | None = None) -> None:
        assignment = assignment_of(study, player)
        if assignment is None:
            raise StudyError(
                f"{player.name} was never invited to this study; ask its coordinator for a code."
            )
        self.study = study
        self.player = player
        self.parts = assignment.parts
        self._here = here

    @property
    def installed_parts(self) -> list[Part]:
        return [one for one in self.parts if not isinstance(find_benchmark(one.benchmark), MissingBenchmark)]

    @property
    def parts_here(self) -> list[Part]:
        return [part for part in self.installed_parts if self._here is None or self._here(part.benchmark)]

    def settings(self, part: Part) -> BenchmarkSettings:
        return find_benchmark(part.benchmark).table(self.study)

    def next_step(self) -> Step:
        self.refuse_if_withdrawn()
        return next(self._steps_left())

    def refuse_if_withdrawn(self) -> None:
        """The coordinator may erase someone whose window is still open."""
        if self.study.players.find(self.player.id) is None:
            raise StudyError(WITHDRAWN)

    def _steps_left(self) -> Iterator[Step]:
        study, player = self.study, self.player
        if self.is_complete:
            yield Step("complete")
        if is_released(study, player):
            yield Step("screened_out" if is_screened_out(study, player) else "released")
        if agreed_version(study, player) != consent_text(study).version:
            yield Step("consent")
        if self.unanswered("background"):
            yield Step("background")
        for part in self.parts_here:
            yield from self._steps_of(part)
        yield from (Step("elsewhere", part) for part in self.parts if items_left(study, player, part))
        for part in self.parts:
            yield from self._debriefs(part, "at_end")
        if self.unanswered("exit"):
            yield Step("exit")
        yield Step("complete")

    def _steps_of(self, part: Part) -> Iterator[Step]:
        yield from self._debriefs(part, "after_each")
        if not items_left(self.study, self.player, part):
            return
        if not self.has_reached(f"tutorial/{part.benchmark}"):
            yield Step("tutorial", part)
        # A question added later must not interrupt someone who has begun.
        if self.unanswered("check", part) and not assigned_runs(self.study, self.player, part.benchmark):
            yield Step("check", part)
        yield Step("runs", part)

    def _debriefs(self, part: Part, when: str) -> Iterator[Step]:
        if find_benchmark(part.benchmark).debrief(self.study) != when:
            return
        for run in assigned_runs(self.study, self.player, part.benchmark):
            if ends_item(self.study, run) and not self.has_reached(f"debrief/{run.id}"):
                yield Step("debrief", run=run)

    def finish(self, step: Step) -> None:
        """Mark a step as done that leaves no other trace: a tutorial, a debrief or the end."""
        if step.run:
            self.reach(f"debrief/{step.run.id}")
        else:
            self.reach(f"tutorial/{step.part.benchmark}" if step.part else _COMPLETED)

    @property
    def is_complete(self) -> bool:
        return self.has_reached(_COMPLETED)

    @property
    def is_trained(self) -> bool:
        """Whether they have passed a tutorial and its check."""
        return any(
            self.has_reached(f"tutorial/{part.benchmark}")
            and (assigned_runs(self.study, self.player, part.benchmark) or not self.unanswered("check", part))
            for part in self.parts
        )

    def has_reached(self, milestone: str) -> bool:
        return self.study.records.latest(MILESTONE, f"{self.player.id}/{milestone}") is not None

    def decide(self, shown: ConsentText, *, agreed: bool) -> None:
        """Agreement is not recorded if the person has given their place back and none is free."""
        with self.study.database.write():
            self.refuse_if_withdrawn()
            if not agreed or take_place_again(self.study, self.player):
                record_consent(self.study, self.player, shown, agreed=agreed)

    def reach(self, milestone: str) -> None:
        self.refuse_if_withdrawn()
        if not self.has_reached(milestone):
            self.study.records.add(MILESTONE, f"{self.player.id}/{milestone}", {}, player_id=self.player.id)

    def questions(self, form: Form, part: Part | None = None) -> list[Question]:
        forms = self.study.protocol.questions
        theirs = {one.benchmark: one.source for one in ([part] if part else self.parts)}
        trainings = (
            find_benchmark(name).training_for(theirs[name]) for name in sorted(theirs) if form == "check"
        )
        own = [question for training in trainings for question in training.questions]
        check = own if forms.check is None else forms.check
        asked = {"background": forms.background, "check": check, "exit": forms.exit}[form]
        names = [each.known_as for each in map(find_benchmark, sorted(theirs)) if each.known_as]
        return [question.naming(names) for question in asked if question.benchmark in {None, *theirs}]

    def unanswered(self, form: Form, part: Part | None = None) -> list[Question]:
        return [
            one for one in self.questions(form, part) if not is_settled(self.study, self.player, form, one)
        ]

    def answer(self, form: Form, question: Question, given: str) -> bool:
        """Store an answer and say whether it is accepted. One that is not may screen the person out."""
        with self.study.database.write():
            self.refuse_if_withdrawn()
            accepted = record_answer(self.study, self.player, form, question, given)
            if not accepted and (reason := self._reason_to_screen_out(form, question)):
                set_released(self.study, self.player, True, reason, screened_out=True)
        return accepted

    def _reason_to_screen_out(self, form: Form, question: Question) -> str | None:
        if form == "background":
            return f"The answer to the background question {question.id} is not accepted."
        allowed = self.study.protocol.questions.allowed_mistakes
        given = (
            one for asked in self.questions(form) for one in tries(self.study, self.player, form, asked.id)
        )
        mistakes = sum(one.accepted is False for one in given)
        if allowed is not None and mistakes > allowed:
            return f"Mistakes in the comprehension check: {mistakes}, where {allowed} are allowed."
        return None
